package match

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
)

// DefaultTimeLimit is long enough that only a hang reaches it, even on a busy machine.
const DefaultTimeLimit = 10 * time.Second

// CommandConfig sets up a [Command]. The zero value is usable.
type CommandConfig struct {
	// TimeLimit is how long one answer may take, by default [DefaultTimeLimit]. The first may take
	// three times as long, since the program has to start. A bot that takes longer forfeits.
	TimeLimit time.Duration
}

// Command returns a bot in any language. Each player of this kind runs the program argv[0], with no
// shell, and talks to it in the JSON lines that docs/bots.md describes.
//
// On [Sim], and on a client that is stepped by hand, each tick waits for the answer. On a real network a slow
// program misses ticks. One that fails leaves the match with a [*Forfeit] as its [Player.Err].
// The program and its children end when the player does.
func Command(name string, argv []string, c CommandConfig) Bot {
	argv = slices.Clone(argv)
	return Bot{Name: name, Setup: func(client *tickwire.Client) error {
		startProgram(client, argv, cmp.Or(c.TimeLimit, DefaultTimeLimit))
		return nil
	}}
}

// Forfeit is why a bot left the match. The program of a [Command] crashed, hung, flooded or talked
// nonsense, or a bot in Go passed [Config.TimeLimit].
type Forfeit struct {
	// Tick is the client's tick when the failure was found.
	Tick components.Tick
	// Cause is one line for the bot's author.
	Cause string
	// Stderr is the last 2 KiB of the program's standard error. It may hold control characters.
	Stderr string
}

// Error returns the cause and the end of the standard error.
func (f *Forfeit) Error() string {
	if f.Stderr == "" {
		return "forfeit: " + f.Cause
	}
	return "forfeit: " + f.Cause + "; its standard error ended with:\n" + f.Stderr
}

// Forfeit returns Err if that is a forfeit, and otherwise nil.
func (p Player) Forfeit() *Forfeit {
	f, _ := errors.AsType[*Forfeit](p.Err)
	return f
}

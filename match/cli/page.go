package cli

import (
	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire/match/internal/live"
)

// Control lets a player on the page of "serve --http" give an input or make a call.
type Control struct {
	// Label says in a word or two what it does.
	Label string
	// Kind is that of the player's entity that it acts on. By default it acts on the first that the player has.
	Kind string
	// Input names an input, which is given in every tick. Method instead names a server method, a
	// relay or a message, which is called when Key goes down.
	Input, Method string
	// Key is MouseLeft, MouseMiddle, MouseRight, or a key by its place, such as KeyE, Digit1, Space or ShiftLeft.
	Key string
	// Value is the input or the arguments as JSON, in which these strings stand for what the player does:
	//
	//	"$x", "$z"    -1, 0 or 1, from WASD and the arrows
	//	"$pointer"    the point of the world under the pointer
	//	"$down"       whether Key is down; a method is then also called when it goes up
	//	"$down:KeyE"  whether another key is down
	Value string
}

// Controls says how the game is played on the live page. Without any, it can only be watched there.
func Controls(controls ...Control) Option {
	return func(a *app) {
		for _, c := range controls {
			a.controls = append(a.controls, live.Control(c))
		}
	}
}

func webOriginFlag(f *pflag.FlagSet, p *[]string) {
	f.StringSliceVar(p, "web-origin", nil, "let pages of this `ORIGIN` join too, such as https://play.example.com; may be repeated")
}

package player

import (
	"sync/atomic"

	"github.com/tickwire/tickwire/match/internal/watchdog"
)

// External is the world resource that a player shares with a bot in another process. A world that is
// stepped by hand has the zero value, which lets the bot take its time.
type External struct {
	// RealTime is set if ticks come by the clock, so that the bot must not hold them up.
	RealTime bool
	// Stop is closed when nobody should wait for the bot any longer.
	Stop <-chan struct{}
	// Release, if the bot sets it, runs when a player in real time will not resume again.
	Release func()
	// Forfeit, if the bot sets it, becomes [Player.Err].
	Forfeit error
	// Talk, if set before the bot's program starts, replaces the lines of package botline.
	Talk Talk
	// Watchdog times the client's Go code, and may be nil. The bot exempts its waits for the process.
	Watchdog *watchdog.Watchdog

	// kill is read while the client's goroutine may be running.
	kill *atomic.Pointer[func()]
}

// Talk makes the lines that a bot's program is sent, and acts on the answers.
type Talk interface {
	Hello() ([]byte, error)
	CheckGreeting(line []byte) error
	// View returns nil in a tick that has no line.
	View() ([]byte, error)
	Act(line []byte) error
}

func newExternal() *External { return &External{kill: new(atomic.Pointer[func()])} }

// OnAbandon sets what ends the process if the client hangs. Another goroutine calls it.
func (e *External) OnAbandon(kill func()) {
	if e.kill != nil {
		e.kill.Store(&kill)
	}
}

func (p *Player) release() {
	if p.External.Release != nil {
		p.External.Release()
	}
}

package player

import (
	"fmt"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/match/internal/watchdog"
	"github.com/tickwire/tickwire/netsys"
)

// StartFactor is how many time limits a bot may take to start.
const StartFactor = 3

// Hang is the [Player.Err] of a player whose Go code did not return.
type Hang struct {
	// Tick is the last tick that the client finished.
	Tick  components.Tick
	Limit time.Duration
}

func (h *Hang) Error() string { return fmt.Sprintf("its Go code did not return within %v", h.Limit) }

// Watch has a watchdog time the player's steps from now on.
func (p *Player) Watch(w *watchdog.Watchdog) { p.watchdog, p.External.Watchdog = w, w }

// call runs what may enter the bot's code. It may outlive the player, so f must not use p.
func (p *Player) call(f func()) {
	limit := p.TimeLimit
	if !p.joined {
		limit *= StartFactor
	}
	p.watchdog.Call(limit, f)
	p.id, p.tick, p.Resumes = p.Client.ID(), p.Client.World.Tick(), p.events.resumes
	if p.events.joined && !p.joined {
		p.joined = true
		if p.OnJoin != nil {
			p.OnJoin()
		}
	}
}

// Revoke cuts the client off from its connection, which it returns unclosed. It needs a TimeLimit.
func (p *Player) Revoke() netsys.Conn { return p.conn.revoke() }

// Abandon leaves the client to the goroutine that hangs in it. The caller closes the connection
// that it returns.
func (p *Player) Abandon(limit time.Duration) netsys.Conn {
	if kill := p.External.kill.Load(); kill != nil {
		(*kill)()
	}
	p.Client, p.External, p.Err = nil, newExternal(), &Hang{Tick: p.tick, Limit: limit}
	p.config.Logger.Warn("the bot hangs, and forfeits", "tick", p.tick, "limit", limit)
	return p.Revoke()
}

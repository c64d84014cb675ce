package rooms

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"math"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/server"
	"github.com/tickwire/tickwire/netsys"
)

// noTransport is a room's: its connections come from its host.
type noTransport struct{}

func (noTransport) Accept() (netsys.Conn, bool) { return nil, false }

func (noTransport) Close() error { return nil }

func (h *Host) serverConfig(seats int, settings json.RawMessage, seed uint64) tickwire.ServerConfig {
	c := h.config.Server
	c.Seed, c.Settings, c.Limits.Peers, c.WaitFor = seed, settings, seats, min(cmp.Or(c.WaitFor, seats), seats)
	if c.Auth != nil {
		// Logins are checked at the lobby, so only the game's own local connections get here.
		c.Auth = func(context.Context, tickwire.JoinRequest) (string, error) { return "", nil }
	}
	return c
}

// run is the room's goroutine, from its set-up to its outcome.
func (r *Room) run() {
	r.setUpErr = core.Try(r.setUp)
	close(r.ready)
	var outcome tickwire.Outcome
	err := r.setUpErr
	if err == nil {
		r.awaitTurn()
		err = core.Try(func() (err error) {
			outcome, err = r.server.Run(r.host.running)
			return err
		})
	}
	if r.server != nil {
		err = cmp.Or(err, core.Try(r.finish))
	}
	if givenUp := r.over.Swap(true); !givenUp {
		r.report(Result{Outcome: outcome, Err: err})
	}
}

func (r *Room) setUp() (err error) {
	h, game := r.host, r.host.game
	game.Shared = func(w *ecs.World) error {
		*ecs.Resource[*Room](w) = r
		r.engine = engine.Of(w).Server
		r.engine.ResumePrefix = r.id + resumeSeparator
		r.engine.DescribeHost = r.describe
		w.AddSystem("rooms.Upkeep", func(*ecs.World) error { return r.engine.AsHost(r.upkeep) }, ecs.In(ecs.Receive))
		if h.game.Shared == nil {
			return nil
		}
		return h.game.Shared(w)
	}
	config := h.serverConfig(r.seats, r.settings, r.seed)
	config.Logger = h.log.With(slog.String("room", r.id))
	r.server, err = tickwire.NewServer(game, noTransport{}, config)
	if err != nil {
		return err
	}
	close(r.built)
	r.watch()
	if h.config.Setup == nil {
		return nil
	}
	return h.config.Setup(r)
}

// awaitTurn spreads the rooms' ticks over the tick period. Steps of the golden ratio do that evenly for any number of rooms.
func (r *Room) awaitTurn() {
	period := time.Second / time.Duration(r.host.config.Server.TickRate)
	_, share := math.Modf(float64(r.number) * math.Phi)
	now := time.Duration(time.Now().UnixNano())
	time.Sleep((time.Duration(share*float64(period)) - now%period + period) % period)
}

// census is who is in a room's match.
type census struct {
	seated, people int
	state          State
}

func (r *Room) count() census {
	c := census{state: Waiting}
	for p := range r.engine.Peers() {
		if !p.Spectator {
			c.seated++
		}
		if !p.Spectator && p.Identity != "" {
			c.people++
		}
	}
	c.seated = max(c.seated, c.people+int(r.botsRunning.Load())) // a bot has its seat while it joins
	if r.engine.Ending() {
		c.state = Ending
	} else if r.engine.Started() {
		c.state = Playing
	}
	return c
}

// upkeep is the room's side of its host, in each tick. It takes the host's lock only when there is news.
func (r *Room) upkeep() error {
	age := time.Since(r.openedAt)
	r.tickedAt.Store(int64(age))
	var arrivals []arrival
	if r.called.Swap(false) {
		arrivals = r.takeArrivals()
	}
	for _, a := range arrivals {
		r.admit(a)
	}
	if now := r.count(); now != r.census || len(arrivals) > 0 {
		r.census = now
		r.publishCensus(arrivals)
	}
	startAfter := r.host.config.StartAfter
	if r.census.state == Waiting && (r.startAsked.Load() || startAfter > 0 && age >= startAfter) {
		return r.startEarly()
	}
	return nil
}

// takeArrivals also ends a match that the host has found empty.
func (r *Room) takeArrivals() []arrival {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	if r.state == Ending {
		r.engine.End("the room was empty")
	}
	arrivals := r.arrivals
	r.arrivals = nil
	return arrivals
}

func (r *Room) admit(a arrival) {
	if a.seat == nil {
		r.engine.Admit(a.conn)
		return
	}
	r.engine.AdmitAs(a.conn, new(server.Login(a.seat.Player)))
}

// publishCensus counts admitted players as seated and no longer as promised in one step, so that their seats never look free.
func (r *Room) publishCensus(admitted []arrival) {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	for _, a := range admitted {
		r.unpromise(a.seat)
	}
	r.seated, r.people = r.census.seated, r.census.people
	if r.state != Ending {
		r.state = r.census.state
	}
}

// finish closes the server, also after a panic, and runs what the game has left for the end.
func (r *Room) finish() error {
	err := core.Try(r.server.Close)
	r.flushTally()
	for _, f := range r.atEnd {
		if err := core.Try(f); err != nil {
			r.host.log.Error("a room's last work failed", slog.String("room", r.id), slog.Any("error", err))
		}
	}
	return err
}

package match

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/internal/player"
	"github.com/tickwire/tickwire/match/replay"
	"github.com/tickwire/tickwire/netsys"
)

// maxJoinSeconds is how long, in the game's time, a match waits for its bots to load. Then it fails.
const maxJoinSeconds = 60

// Run plays one match. It starts when all the bots are in. If ctx ends first, so does the match, in
// good order and with the results so far.
//
// The error is for a match that could not be played: a bad Config, a bot that could not join, or
// a server that failed or hung. A match that did not converge has none: see [Result.Converged].
func Run(ctx context.Context, game tickwire.Game, c Config) (Result, error) {
	if err := c.applyDefaults(); err != nil {
		return Result{}, err
	}
	m, start := newMatch(game, c), time.Now()
	play := m.playLoopback
	if c.Net == Sim {
		play = m.playSim
	}
	err := play(ctx)
	if m.serverHung.Load() {
		return Result{}, err
	}
	recordErr := m.stopRecording()
	if err != nil {
		return Result{}, err
	}
	result := m.result()
	result.Wall, result.Interrupted, result.RecordErr = time.Since(start), m.interrupted, recordErr
	return result, nil
}

// match is the state of one [Run], on any network.
type match struct {
	game   tickwire.Game
	config Config
	seats  []seat
	server *tickwire.Server
	// recorder is nil unless the match is recorded.
	recorder *replay.Recorder
	// serverHung is set once the server has been left to a goroutine that hangs in it. That goroutine
	// keeps server, recorder and the counts of play.
	serverHung atomic.Bool

	played      int
	interrupted bool
	// firstTick is the tick in which play began, and joinTraffic the server's traffic until then.
	firstTick   components.Tick
	joinTraffic netsys.Stats
}

type seat struct {
	*player.Player
	kind string
	link Link
}

func newMatch(game tickwire.Game, c Config) *match {
	m := &match{game: game, config: c}
	for i := range c.Players {
		kind := c.Bots[i%len(c.Bots)]
		m.seats = append(m.seats, seat{
			Player: player.New(game, kind.Name, i, tickwire.ClientConfig{Seed: c.Seed, Setup: kind.Setup, Logger: c.Logger}),
			kind:   kind.Name,
			link:   c.Links[i%len(c.Links)],
		})
		m.seats[i].TimeLimit = c.TimeLimit
	}
	return m
}

func (m *match) startServer(t netsys.Transport) (err error) {
	c := m.config
	m.server, err = tickwire.NewServer(m.game, t, tickwire.ServerConfig{
		Seed: c.Seed, TickRate: c.TickRate, SendRate: c.SendRate, Settings: c.Settings, WaitFor: c.Players, Ticks: c.Ticks,
		Limits: tickwire.Limits{Peers: c.Players}, Logger: c.Logger,
	})
	if err != nil {
		return err
	}
	m.server.World.AddSystem("match.Wait", m.awaitBots, ecs.In(ecs.Receive))
	m.server.World.AddSystem("match.Count", m.countTick, ecs.In(ecs.AfterUpdate))
	return m.startRecording()
}

func (m *match) awaitBots(w *ecs.World) error {
	if m.played == 0 && int(w.Tick()) > maxJoinSeconds*w.TickRate() {
		return fmt.Errorf("only %d of %d bots had loaded after %d s", len(m.server.Peers()), len(m.seats), maxJoinSeconds)
	}
	return nil
}

func (m *match) countTick(w *ecs.World) error {
	m.played++
	if m.played == 1 {
		m.firstTick, m.joinTraffic = w.Tick(), m.server.Stats().Traffic
	}
	if m.config.Progress != nil && !m.serverHung.Load() {
		m.config.Progress(m.played)
	}
	return nil
}

// result may be called only once the server and every player have stopped.
func (m *match) result() Result {
	r := Result{Server: m.server.Stats()}
	r.Outcome, _ = m.server.Outcome()
	for _, s := range m.seats {
		p := Player{Name: s.Name(), Kind: s.kind, Peer: s.ID(), Converged: s.Converged(), Err: s.Err}
		if s.Client != nil {
			p.Stats = s.Client.Stats()
		}
		if hang, ok := errors.AsType[*player.Hang](s.Err); ok {
			p.Err = &Forfeit{Tick: hang.Tick, Cause: hang.Error()}
		}
		r.Players = append(r.Players, p)
	}
	r.sum()
	if w := m.server.World; m.played > 0 {
		playerSeconds := float64(len(m.seats)) * float64(w.Tick()-m.firstTick+1) / float64(w.TickRate())
		r.BytesDown = float64(r.Server.Traffic.BytesSent-m.joinTraffic.BytesSent) / playerSeconds
		r.BytesUp = float64(r.Server.Traffic.BytesReceived-m.joinTraffic.BytesReceived) / playerSeconds
	}
	return r
}

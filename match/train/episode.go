package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/panics"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/netsys"
)

// episode is one match of a batch, from its reset to its end.
//
// It is match.Run in a coroutine, so that training and playing cannot differ. The coroutine pauses in
// the server's tick, after the game's rules. The clients are then between two of their ticks.
type episode struct {
	batch *Batch
	index int
	seed  uint64
	seats []*seat
	// server is nil until the match has been set up.
	server *tickwire.Server
	// firstFault is the cause of the first fault that the server or a client has logged.
	firstFault atomic.Pointer[string]

	resume func() (struct{}, bool)
	stop   func()
	cancel context.CancelFunc
	// nextPause is the count of ticks at which the next step ends. It is 0 until the first pause.
	nextPause int
	// err is the first failure, until advance has returned it.
	err error
}

func (b *Batch) newEpisode(index int, seed uint64) *episode {
	e := &episode{batch: b, index: index, seed: seed}
	observed, acted := b.env.Observations, b.env.actionSize()
	for n := range b.config.Agents {
		i := index*b.config.Agents + n
		s := &seat{episode: e, observation: b.Observations[i*observed:][:observed:observed], action: b.actions[i*acted:][:acted:acted], result: &b.Results[i]}
		clear(s.observation)
		*s.result = Result{}
		e.seats = append(e.seats, s)
	}
	var ctx context.Context
	ctx, e.cancel = context.WithCancel(context.Background())
	e.resume, e.stop = iter.Pull(func(yield func(struct{}) bool) {
		err := e.play(ctx, func() { yield(struct{}{}) })
		e.fail(err)
		for _, s := range e.seats {
			s.result.Terminated = !s.result.Truncated
		}
	})
	return e
}

// advance plays up to the next pause, or to the end.
func (e *episode) advance() error {
	for _, s := range e.seats {
		s.result.Reward = 0
	}
	e.resume()
	err := e.err
	if err == nil {
		return nil
	}
	e.err = nil
	return fmt.Errorf("train: match %d, with the seed %d: %w", e.index, e.seed, err)
}

// close may be called on nil.
func (e *episode) close() {
	if e != nil {
		e.cancel()
		e.stop()
	}
}

// fail ends the match, unless err is nil.
func (e *episode) fail(err error) {
	if err != nil {
		e.err = cmp.Or(e.err, err)
		e.cancel()
	}
}

func (e *episode) play(ctx context.Context, pause func()) (err error) {
	defer panics.Catch[ecs.PanicError](&err)
	c := e.batch.config
	var bots []match.Bot
	for _, s := range e.seats {
		bots = append(bots, match.Bot{Name: "agent", Setup: s.setUp})
	}
	game := e.batch.game
	game.Server = e.setUpServer
	played, err := match.Run(ctx, game, match.Config{
		Net: match.Sim, Bots: append(bots, c.Bots...), Seed: e.seed, Ticks: c.Ticks,
		TickRate: c.TickRate, SendRate: c.SendRate, Settings: c.Settings, Links: c.Links,
		Logger: slog.New(faultLog{cmp.Or(c.Logger, slog.Default()).Handler(), &e.firstFault}),
		Progress: func(ticks int) {
			if ctx.Err() == nil && e.endTick(ticks) {
				pause()
			}
		},
	})
	if err != nil {
		return err
	}
	return e.conclude(played)
}

func (e *episode) setUpServer(s *tickwire.Server) error {
	e.server = s
	s.OnLeave(func(p tickwire.Peer, _ *netsys.Disconnect) error {
		for _, seat := range e.seats {
			seat.left = seat.left || seat.peer == p.ID
		}
		return nil
	})
	if setUp := e.batch.game.Server; setUp != nil {
		return setUp(s)
	}
	return nil
}

// endTick runs after each of the server's ticks of play. It collects the agents' rewards and, if a
// step ends with this tick, takes their observations and asks for a pause. The last step has no
// pause: it ends with the match, which is when the scores are known.
func (e *episode) endTick(ticks int) (pause bool) {
	// The server's faults cannot wait for conclude, since a learner may reset the match before its end.
	if e.firstFault.Load() != nil {
		e.fail(e.checkFaults(e.server.Stats().Faults))
	}
	// The first pause waits until every agent has had a tick, and so has something to observe.
	c, begun := &e.batch.config, e.nextPause > 0
	if !begun && slices.ContainsFunc(e.seats, (*seat).joining) {
		return false
	}
	last, playing := ticks == c.Ticks, false
	for _, s := range e.seats {
		if s.finished() {
			continue
		}
		playing = true
		e.fail(s.collectReward(begun))
		if last || ticks >= e.nextPause {
			e.fail(s.observe())
		}
		s.result.Truncated = last
	}
	if !playing { // the bots need not play on alone
		e.cancel()
	}
	if !playing || last || e.err != nil || ticks < e.nextPause {
		return false
	}
	e.nextPause = ticks + c.Repeat
	return true
}

// conclude gives the agents their scores. A lost link or a kick is part of the game. A player that
// failed or broke the server's rules is a fault that nobody should go on training with, and so is a
// handler or a step function that failed.
func (e *episode) conclude(played match.Result) error {
	for _, p := range played.Players {
		why, disconnected := errors.AsType[*netsys.Disconnect](p.Err)
		if p.Err != nil && (!disconnected || why.Reason == netsys.OverLimit || why.Reason == netsys.InvalidCall) {
			return fmt.Errorf("%s dropped out: %w", p.Name, p.Err)
		}
	}
	if err := e.checkFaults(played.Faults); err != nil {
		return err
	}
	if e.nextPause == 0 {
		return fmt.Errorf("it ended after %d ticks, before the agents could act: %s", played.Ticks, played.Reason)
	}
	for _, s := range e.seats {
		s.score(played.Standings)
	}
	return nil
}

func (e *episode) checkFaults(count uint64) error {
	if count == 0 {
		return nil
	}
	if cause := e.firstFault.Load(); cause != nil {
		return errors.New(*cause)
	}
	return errors.New("a handler or a step function failed: see the log")
}

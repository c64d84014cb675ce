package tickwire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/pace"
	"github.com/tickwire/tickwire/internal/calls"
	"github.com/tickwire/tickwire/internal/handshake"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/systems"
)

// Server is the authority of one match.
type Server struct {
	World *ecs.World

	st        *netstate.State
	config    ServerConfig
	transport netsys.Transport
	door      *handshake.Door
	mailbox   *mailbox
	course    course
	// afterTick holds the changes of scene that wait for this tick's output to leave.
	afterTick []func()
	stepping  bool
	tickTimes pace.Histogram
	skipped   uint64
}

// NewServer sets up a game's server on a transport. From then on the server closes the transport.
func NewServer(g Game, t netsys.Transport, c ServerConfig) (*Server, error) {
	if g.Schema == nil {
		return nil, errNoSchema
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	w := ecs.NewWorld(ecs.Config{Seed: c.Seed, TickRate: c.TickRate})
	st := netstate.NewServer(w, registry.Of(g.Schema), c.limits(w.TickRate()), cmp.Or(c.Logger, slog.Default()))
	var err error
	if st.Settings, err = st.Registry.EncodeSettings(c.Settings); err != nil {
		return nil, fmt.Errorf("tickwire: %w", err)
	}
	s := &Server{World: w, st: st, config: c, transport: t, door: handshake.NewDoor(st, c.door(w.TickRate())), mailbox: newMailbox()}
	calls.HandleBuiltins(st)

	w.AddSystem("tickwire.Admit", s.admit, ecs.In(ecs.Receive))
	w.AddSystem("tickwire.Receive", systems.Receive, ecs.In(ecs.Receive))
	w.AddSystem("tickwire.Dispatch", systems.Dispatch, ecs.In(ecs.Receive))
	w.AddSystem("tickwire.ApplyInputs", systems.ApplyInputs, ecs.In(ecs.BeforeUpdate))
	w.AddSystem("tickwire.Interest", systems.Interest, ecs.In(ecs.Send))
	w.AddSystem("tickwire.Replicate", systems.Replicate, ecs.In(ecs.Send))
	w.AddSystem("tickwire.RecordColliders", systems.RecordColliders, ecs.In(ecs.Send))
	w.AddSystem("tickwire.FlushRPCs", systems.FlushRPCs, ecs.In(ecs.Send))
	w.AddSystem("tickwire.Send", systems.Send, ecs.In(ecs.Send))

	if err := setUp("Game.Shared", g.Shared, w); err != nil {
		return nil, err
	}
	if err := setUp("Game.Server", g.Server, s); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) admit(*ecs.World) error {
	for conn, ok := s.transport.Accept(); ok; conn, ok = s.transport.Accept() {
		s.door.Knock(conn)
	}
	s.door.Admit()
	return nil
}

// Step does one tick and never waits. Its error is that of one of the game's systems or timers;
// the tick's output has still been sent. Once the match has its [Server.Outcome], Step does nothing.
func (s *Server) Step() error {
	if s.course.outcome != nil {
		return nil
	}
	start := time.Now()
	s.stepping = true
	s.World.Advance(s.st.Server.Now)
	s.mailbox.run(s.World)
	err := s.World.Run(ecs.Receive)
	playing := s.playing()
	if playing && err == nil {
		err = runPhases(s.World, ecs.BeforeUpdate, ecs.AfterUpdate)
		s.played()
	}
	err = errors.Join(err, s.send(start, playing))
	if playing {
		s.tickTimes.Add(time.Since(start))
	}
	s.settle()
	s.stepping = false
	if s.course.closing {
		err = errors.Join(err, s.Close())
	}
	return err
}

func (s *Server) send(start time.Time, played bool) error {
	s.beginEnding()
	err := s.World.Run(ecs.Send)
	if witness := s.st.Server.Witness; witness != nil {
		witness.Ticked(played, time.Since(start))
	}
	s.st.Sweep()
	changes := s.afterTick
	s.afterTick = nil
	for _, change := range changes {
		change()
	}
	return err
}

// Run steps the server on a fixed clock until the match ends, and closes it. If ctx ends first, so
// does the match, in good order and with no error. An error of the game's systems ends it at once.
func (s *Server) Run(ctx context.Context) (Outcome, error) {
	var clock pace.Clock
	var err error
	for s.course.outcome == nil && err == nil {
		skipped, running := clock.Wait(ctx, s.World.TickRate())
		if !running {
			s.stop(netsys.Shutdown, "the server was stopped", shutdownSettle)
			ctx = context.WithoutCancel(ctx)
		}
		s.skipped += uint64(skipped)
		if skipped > 0 {
			s.st.Limited(slog.LevelWarn, "Run", "overload", "the server cannot keep up, and skips ahead", slog.Int("ticks", skipped))
		}
		err = s.Step()
	}
	if err != nil {
		s.stop(netsys.Shutdown, "the server failed", 0)
	}
	err = errors.Join(err, s.Close())
	return *s.course.outcome, err
}

// Do runs f at the start of the next tick and returns its error. It is the one method that other
// goroutines may call, and must not be called from the tick itself. If ctx ends first, or the
// match does, f does not run.
func (s *Server) Do(ctx context.Context, f func(*ecs.World) error) error { return s.mailbox.do(ctx, f) }

// ChangeScene starts a new epoch once this tick's output has left. It despawns every networked
// entity whose kind lacks replica.OutlivesScene, and then runs load, which may be nil, to spawn the
// new ones. Clients are not ready until they have loaded the scene, and what they sent in the old
// one is dropped.
func (s *Server) ChangeScene(name string, load func() error) {
	change := func() {
		if s.st.Ending {
			return
		}
		s.st.ChangeScene(name)
		if load != nil {
			s.st.Guard("Loading a scene", load)
		}
	}
	if s.World.Tick() == 0 {
		change() // nothing has been sent, so this names the first scene
	} else {
		s.afterTick = append(s.afterTick, change)
	}
}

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
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/server"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/systems"
)

// shutdownWait is how long a stopped server lets its clients catch up before it says goodbye anyway.
const shutdownWait = 2 * time.Second

// Server is the authority of one match.
type Server struct {
	World *ecs.World

	engine    *server.Server
	transport netsys.Transport
	rank      func() []Standing
	standings []Standing
	skipped   uint64
	// A Close from inside a tick waits for its end.
	inTick, closeRequested bool
	// closed is nil until Close takes effect, and is closed once the transport is. closeErr is the transport's.
	closed    chan struct{}
	closeErr  error
	simulated bool
}

// NewServer sets up a game's server on a transport. From then on the server closes the transport.
func NewServer(g Game, t netsys.Transport, c ServerConfig) (*Server, error) {
	if g.Schema == nil {
		return nil, errNoSchema
	}
	config, err := c.resolve(t)
	if err != nil {
		return nil, err
	}
	w := ecs.NewWorld(ecs.Config{Seed: c.Seed, TickRate: c.TickRate})
	s := &Server{World: w, transport: t, simulated: config.Simulated, engine: server.New(w, registry.Of(g.Schema), t, config, cmp.Or(c.Logger, slog.Default()))}
	s.engine.Hooks.OnEnding = s.takeStandings
	s.engine.Settings, err = s.engine.Registry.EncodeSettings(c.Settings)
	if err != nil {
		return nil, fmt.Errorf("tickwire: %w", err)
	}
	engine.AttachServer(s.engine)

	w.AddSystem("tickwire.Admit", s.engine.AdmitAll, ecs.In(ecs.Receive))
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

// Step does one tick and never waits. Its error is that of one of the game's systems or timers;
// the tick's output has still been sent. Once the match has its [Server.Outcome], Step does nothing.
func (s *Server) Step() error {
	if s.engine.Over() {
		return nil
	}
	s.inTick = true
	s.engine.BeginTick()
	err := s.World.Run(ecs.Receive)
	if s.engine.BeginPlay() && err == nil {
		err = runPhases(s.World, ecs.BeforeUpdate, ecs.AfterUpdate)
		s.engine.EndPlay()
	}
	err = errors.Join(err, s.send())
	if s.closeRequested {
		err = errors.Join(err, s.beginClose())
	}
	return err
}

// send is the end of a tick.
func (s *Server) send() error {
	s.engine.BeginSend()
	err := s.World.Run(ecs.Send)
	s.engine.EndTick()
	s.inTick = false
	return err
}

// Run steps the server on a fixed clock until the match ends, and closes it. If ctx ends first, so
// does the match, in good order and with no error. An error of the game's systems ends it at once.
func (s *Server) Run(ctx context.Context) (Outcome, error) {
	var clock pace.Clock
	var err error
	for !s.engine.Over() && err == nil {
		skipped, running := clock.Wait(ctx, s.World.TickRate())
		if !running {
			s.engine.Stop(netsys.Shutdown, "the server was stopped", shutdownWait)
			ctx = context.WithoutCancel(ctx)
		}
		s.skipped += uint64(skipped)
		if skipped > 0 {
			s.engine.LogThrottled(slog.LevelWarn, "Run", "overload", "the server cannot keep up, and skips ahead", slog.Int("ticks", skipped))
		}
		err = s.Step()
	}
	if err != nil {
		s.engine.Stop(netsys.Shutdown, "the server failed", 0)
	}
	err = errors.Join(err, s.Close())
	outcome, _ := s.Outcome()
	return outcome, err
}

// Do runs f at the start of the next tick and returns its error. It is the one method that other
// goroutines may call, and must not be called from the tick itself. If ctx ends first, or the
// match does, f does not run.
func (s *Server) Do(ctx context.Context, f func(*ecs.World) error) error { return s.engine.Do(ctx, f) }

// ChangeScene starts a new scene once this tick's output has left. It despawns every networked
// entity whose kind lacks replica.OutlivesScene, and then runs load, which may be nil, to spawn the
// new ones. Clients are not ready until they have loaded the scene, and what they sent in the old
// one is dropped.
func (s *Server) ChangeScene(name string, load func() error) { s.engine.ChangeScene(name, load) }

// Close sends the calls that are still queued, tells every client why it is going, and closes the
// transport, which waits a few seconds at most for them to hear it. It also waits for the work that
// [Go] has started. Called from inside a tick, it takes effect at the end of that tick and waits for
// nothing: call it again afterwards to wait.
func (s *Server) Close() error {
	if s.inTick {
		s.closeRequested = true
		return nil
	}
	err := s.beginClose()
	unfinished := s.engine.FinishJobs()
	<-s.closed
	return errors.Join(cmp.Or(err, s.closeErr), unfinished)
}

// beginClose ends the match at once, and closes the transport in the background.
func (s *Server) beginClose() (err error) {
	if s.closed != nil {
		return nil
	}
	s.closed = make(chan struct{})
	if !s.engine.Over() {
		s.inTick = true
		s.engine.BeginLastTick()
		err = s.send()
	}
	if s.simulated {
		s.closeTransport() // it never waits, and is for one goroutine only
	} else {
		go s.closeTransport()
	}
	return err
}

func (s *Server) closeTransport() {
	s.closeErr = s.transport.Close()
	close(s.closed)
}

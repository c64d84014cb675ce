package systems_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// runners is a game in which each player steers one predicted runner.
type runners struct {
	tickwire.Game
	runner  *replica.Kind
	drone   *replica.Kind
	stamina *replica.Component[stamina]
	steer   *replica.Input[steering]
	shout   *rpc.ServerMethod[struct{}]
}

type steering struct {
	X    float32 `net:"step=0.01,range=1"`
	Jump bool
}

type stamina struct {
	Spent float32 `net:"step=0.1"`
}

// stepLog is every step that a world has run.
type stepLog struct{ steps []loggedStep }

type loggedStep struct {
	replica.Step
	steering
}

func stepsOf(w *ecs.World) []loggedStep { return ecs.Resource[stepLog](w).steps }

func newRunners() *runners {
	s := schema.New("runners")
	g := &runners{stamina: replica.Declare[stamina](s, "Stamina"), steer: replica.DeclareInput[steering](s, "Steer")}
	g.runner = replica.DeclareKind(s, "Runner", replica.Predicted(g.stamina), replica.Interpolated, replica.OutlivesOwner)
	g.drone = replica.DeclareKind(s, "Drone", replica.Interpolated)
	g.shout = rpc.Server[struct{}](s, "Runner.Shout", rpc.Reliable)
	g.Game = tickwire.Game{Schema: s, Shared: g.shared, Server: func(s *tickwire.Server) error {
		s.OnJoin(func(p tickwire.Peer) error {
			g.runner.Spawn(s.World, components.OwnedBy(p.ID), ecs.With(stamina{}))
			return nil
		})
		g.shout.Handle(s.World, func(rpc.Call, struct{}) error { return nil })
		return nil
	}}
	return g
}

func (g *runners) shared(w *ecs.World) error {
	g.steer.Simulate(w, func(step replica.Step, in steering) {
		log := ecs.Resource[stepLog](w)
		log.steps = append(log.steps, loggedStep{step, in})
		// Neither amount is a whole number of steps, so the wire rounds both.
		positionOf(w, step.Entity).X += in.X * 0.337
		if s, ok := ecs.Get[stamina](w, step.Entity); ok {
			s.Spent += in.X * in.X * 0.173
		}
		if in.Jump && !step.Guessed && replica.RoleOf(w, step.Entity) == replica.OwningClient {
			_ = g.shout.Call(w, step.Entity, struct{}{})
		}
	})
	return nil
}

// play makes a client steer its runner every tick.
func (g *runners) play(choose func(*ecs.World) steering) func(*tickwire.Client) error {
	return func(c *tickwire.Client) error {
		c.World.AddSystem("steer", func(w *ecs.World) error {
			for e := range g.runner.Mine(w) {
				if err := g.steer.Set(w, e, choose(w)); err != nil {
					return err
				}
			}
			return nil
		})
		return nil
	}
}

func weave(w *ecs.World) steering { return steering{X: w.Rand().Float32()*2 - 1} }

func (g *runners) runnerOf(t *testing.T, m *matchtest.Match, c *matchtest.Client) ecs.Entity {
	t.Helper()
	for e := range g.runner.All(m.Server.World) {
		if replica.OwnerOf(m.Server.World, e) == components.OwnedBy(c.ID()) {
			return e
		}
	}
	require.FailNow(t, "the client has no runner")
	return ecs.Entity{}
}

func positionOf(w *ecs.World, e ecs.Entity) *components.Vec3 {
	transform, _ := ecs.Get[components.Transform](w, e)
	return &transform.Position
}

package timing_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

const ms = time.Millisecond

// walk is a match in which whatever moves goes one unit along X in a tick.
type walk struct {
	*matchtest.Match
	t      *testing.T
	schema *schema.Schema
	game   tickwire.Game
	// A walker is steered by its owner's inputs, a drone by the server, and a puppet by its owner's writes.
	walker, drone, puppet *replica.Kind
	stride                *replica.Input[stride]
	// onStep, if set, runs in the server's step function.
	onStep func(replica.Step)
}

type stride struct{ Forward bool }

// played counts the ticks in which a client's systems ran.
type played struct{ ticks int }

func newWalk(t *testing.T) *walk {
	s := schema.New("walk")
	g := &walk{t: t, schema: s, stride: replica.DeclareInput[stride](s, "Stride")}
	g.walker = replica.DeclareKind(s, "Walker", replica.Predicted(), replica.Interpolated)
	g.drone = replica.DeclareKind(s, "Drone", replica.Interpolated)
	g.puppet = replica.DeclareKind(s, "Puppet", replica.OwnerMoves, replica.Interpolated, replica.OutlivesOwner, replica.OutlivesScene)
	g.game = fixture.Game(s, func(w *ecs.World) {
		g.stride.Simulate(w, func(step replica.Step, in stride) {
			if in.Forward {
				*g.x(w, step.Entity)++
			}
			if g.onStep != nil && fixture.IsServer(w) {
				g.onStep(step)
			}
		})
		w.AddSystem("move", g.move)
	})
	return g
}

func (g *walk) move(w *ecs.World) error {
	ecs.Resource[played](w).ticks++
	if fixture.IsServer(w) {
		for e := range g.drone.All(w) {
			*g.x(w, e)++
		}
		return nil
	}
	for e := range g.puppet.Mine(w) {
		*g.x(w, e)++
	}
	for e := range g.walker.Mine(w) {
		if err := g.stride.Set(w, e, stride{Forward: true}); err != nil {
			return err
		}
	}
	return nil
}

func (g *walk) start(rate int, link netsys.Conditions) *walk {
	g.Match = matchtest.NewWith(g.t, g.game, matchtest.Config{Link: link, Server: tickwire.ServerConfig{TickRate: rate}})
	return g
}

// join adds a client that owns an entity of a kind, and lets its clocks settle.
func (g *walk) join(kind *replica.Kind, config tickwire.ClientConfig) (*matchtest.Client, ecs.Entity) {
	c := g.Connect(g.game, config)
	g.Await(c)
	e := kind.Spawn(g.Server.World, fixture.Owner(c))
	g.Step(g.ticks(4 * time.Second))
	return c, e
}

func (g *walk) ticks(d time.Duration) int {
	return int(d * time.Duration(g.Server.World.TickRate()) / time.Second)
}

func (g *walk) period() time.Duration { return time.Second / time.Duration(g.Server.World.TickRate()) }

func (g *walk) x(w *ecs.World, e ecs.Entity) *float32 {
	return &fixture.Get[components.Transform](g.t, w, e).Position.X
}

func (g *walk) shown(c *matchtest.Client, e ecs.Entity) float32 { return *g.x(c.World, c.Replica(e)) }

// uneven steps the match, and counts the ticks in which a client shows an entity going at another speed.
func (g *walk) uneven(c *matchtest.Client, e ecs.Entity, ticks int) (n int) {
	for range ticks {
		was := g.shown(c, e)
		g.Step(1)
		if step := g.shown(c, e) - was; step < 0.9 || step > 1.1 {
			n++
		}
	}
	return n
}

func (g *walk) stallServer(ticks int) {
	for range ticks {
		for _, c := range g.Clients {
			require.NoError(g.t, c.Step())
		}
		g.Network.Advance(g.period())
	}
}

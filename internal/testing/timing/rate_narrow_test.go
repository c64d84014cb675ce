package timing_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/systems"
)

// Freight makes a record fill most of a datagram.
type Freight struct{ Noise []byte }

const freighters, freightRate = 8, 4

// narrow carries all the freighters' updates in a second, but only a few of them in one send.
var narrow = netsys.Conditions{Latency: 50 * ms, Bandwidth: 60_000}

// addFreighters spawns entities whose Freight changes in every tick.
func (g *walk) addFreighters(kind *replica.Kind) (all []ecs.Entity) {
	w := g.Server.World
	for range freighters {
		all = append(all, kind.Spawn(w, components.Server(), ecs.With(Freight{make([]byte, 900)}), ecs.With(systems.Sphere(0.05, 1))))
	}
	w.AddSystem("freight", func(*ecs.World) error {
		for _, e := range all {
			noise := fixture.Get[Freight](g.t, w, e).Noise
			for i := range noise {
				noise[i] = byte(w.Rand().Uint32())
			}
		}
		return nil
	})
	return all
}

func TestASlowKindsUpdateThatFindsNoRoomLeavesInTheNextSends(t *testing.T) {
	for _, sendRate := range []int{60, 20} {
		g := newDrones(t, replica.UpdateRate(freightRate))
		replica.Declare[Freight](g.schema, "Freight")
		last := g.startAt(sendRate, narrow).addFreighters(g.drone)[freighters-1]
		watcher, _ := g.join(g.puppet, tickwire.ClientConfig{})
		g.Step(240)
		moves := countMoves(watcher, g.drone)
		assert.Zero(t, g.uneven(watcher, last, 600), "at %d sends a second", sendRate)
		assert.Equal(t, 10*freighters*freightRate, *moves, "at %d sends a second", sendRate)
	}
}

// The targets dart about, so a line to an overdue sample is far from one to the tick that was due.
func TestShotsFollowTheLinesDrawnToOverdueUpdates(t *testing.T) {
	const shots = 400
	// With many bystanders a trace finds the targets through a grid.
	for _, c := range []struct{ sendRate, bystanders int }{{60, 0}, {20, 0}, {60, 300}} {
		g := newWalk(t)
		dart := replica.DeclareKind(g.schema, "Dart", replica.Interpolated, replica.UpdateRate(freightRate))
		replica.Declare[Freight](g.schema, "Freight")
		shoot := rpc.Message[components.Vec3](g.schema, "Shoot", rpc.Reliable)
		targets := g.startAt(c.sendRate, narrow).addFreighters(dart)
		w, random := g.Server.World, rand.New(rand.NewPCG(1, 0))
		for range c.bystanders {
			dart.Spawn(w, components.Server(), ecs.With(components.At(components.Vec3{Y: 100})), ecs.With(systems.Sphere(0.05, 1)))
		}
		g.eachTick(func() {
			for _, e := range targets {
				at := &fixture.Get[components.Transform](t, w, e).Position
				*at = at.Add(components.Vec3{X: 4*random.Float32() - 2, Z: 4*random.Float32() - 2})
			}
		})
		hits, arrived := 0, 0
		shoot.Handle(w, func(call rpc.Call, at components.Vec3) error {
			arrived++
			if _, hit := systems.TraceAs(w, call.From, systems.Line{From: at.Add(components.Vec3{Y: 10}), To: at}); hit {
				hits++
			}
			return nil
		})
		shooter, _ := g.join(g.puppet, tickwire.ClientConfig{})
		g.Step(240)
		for i := range shots {
			require.NoError(t, shoot.Send(shooter.World, fixture.Seen[components.Transform](t, shooter, targets[i%freighters]).Position))
			g.Step(1)
		}
		g.Until(func() bool { return arrived == shots })
		// A trace looks for a body only near the bounds of its path between two due ticks, and a
		// line to an overdue sample can stray further. docs/timing.md has this limit.
		assert.Equal(t, shots, hits, "with %+v", c)
	}
}

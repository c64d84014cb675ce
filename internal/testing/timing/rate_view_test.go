package timing_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/systems"
)

// startAt starts a match of 60 ticks a second.
func (g *walk) startAt(sendRate int, link netsys.Conditions) *walk {
	g.Match = matchtest.NewWith(g.t, g.game, matchtest.Config{Link: link, Server: tickwire.ServerConfig{TickRate: 60, SendRate: sendRate}})
	return g
}

// newDrones is a walk whose drones have these options.
func newDrones(t *testing.T, options ...replica.KindOption) *walk {
	g := newWalk(t)
	g.drone = replica.DeclareKind(g.schema, "SlowDrone", append(options, replica.Interpolated)...)
	return g
}

func (g *walk) eachTick(f func()) {
	g.Server.World.AddSystem("each tick", func(*ecs.World) error { f(); return nil })
}

func TestMotionIsEvenAtLowRates(t *testing.T) {
	for _, c := range []struct{ sends, updates, callEvery int }{{20, 60, 0}, {20, 60, 7}, {10, 60, 0}, {20, 5, 0}, {60, 10, 7}} {
		// One lost send does not show. Two in a row spoil three intervals, and may happen a few times.
		for loss, most := range map[float64]int{0: 0, 0.05: 3 * 3 * 60 / c.sends} {
			g := newDrones(t, replica.UpdateRate(c.updates))
			ping := rpc.Multicast[struct{}](g.schema, "Ping", rpc.Reliable)
			g.startAt(c.sends, netsys.Conditions{Latency: 50 * ms, Jitter: 10 * ms, Loss: loss})
			w := g.Server.World
			drone := g.drone.Spawn(w, components.Server())
			g.eachTick(func() {
				if c.callEvery > 0 && int(w.Tick())%c.callEvery == 0 {
					require.NoError(t, ping.Call(w, drone, struct{}{}))
				}
			})
			watcher, _ := g.join(g.walker, tickwire.ClientConfig{})
			g.Step(240)
			uneven := g.uneven(watcher, drone, 1200)
			t.Logf("%+v at a loss of %v: %d of 1,200 ticks are uneven", c, loss, uneven)
			assert.LessOrEqual(t, uneven, most, "%+v at a loss of %v", c, loss)
		}
	}
}

func TestASlowKindDelaysNoOtherKind(t *testing.T) {
	behind := func(options ...replica.KindOption) float32 {
		g := newWalk(t)
		replica.DeclareKind(g.schema, "Cloud", append(options, replica.Interpolated)...)
		g.startAt(20, netsys.Conditions{Latency: 50 * ms})
		drone := g.drone.Spawn(g.Server.World, components.Server())
		watcher, _ := g.join(g.walker, tickwire.ClientConfig{})
		return *g.x(g.Server.World, drone) - g.shown(watcher, drone)
	}
	assert.InDelta(t, behind(), behind(replica.UpdateRate(1)), 0)
}

// The target darts about, so its path between two samples is far from the line that a client draws.
func TestAShotHitsWhatItsClientDrewFromFewSamples(t *testing.T) {
	for _, c := range []struct{ sends, updates, revision int }{{20, 60, 2}, {20, 60, 1}, {20, 5, 2}, {60, 10, 2}, {60, 10, 1}} {
		for _, riding := range []bool{false, true} {
			t.Run(fmt.Sprintf("%+v riding=%v", c, riding), func(t *testing.T) {
				g := newWalk(t)
				dart := replica.DeclareKind(g.schema, "Dart", replica.Interpolated, replica.Attachable, replica.UpdateRate(c.updates))
				ping := rpc.Multicast[struct{}](g.schema, "Ping", rpc.Reliable)
				shoot := rpc.Message[components.Vec3](g.schema, "Shoot", rpc.Reliable)
				g.startAt(c.sends, netsys.Conditions{Latency: 50 * ms})
				w, random := g.Server.World, rand.New(rand.NewPCG(1, 0))
				hits, shots := 0, 0
				shoot.Handle(w, func(call rpc.Call, at components.Vec3) error {
					shots++
					if _, hit := systems.TraceAs(w, call.From, systems.Line{From: at.Add(components.Vec3{Y: 10}), To: at}); hit {
						hits++
					}
					return nil
				})
				shooter, _ := g.join(g.walker, tickwire.ClientConfig{Revision: c.revision})
				g.Step(1) // so that the spawn is in no send tick
				target := dart.Spawn(w, components.Server(), ecs.With(systems.Sphere(0.05, 1)))
				moving := []ecs.Entity{target}
				if riding {
					moving = append(moving, dart.Spawn(w, components.Server()))
					require.NoError(t, replica.Attach(w, target, moving[1], components.At(components.Vec3{})))
				}
				g.eachTick(func() {
					for _, e := range moving {
						if at := &fixture.Get[components.Transform](t, w, e).Position; random.IntN(3) > 0 {
							*at = at.Add(components.Vec3{X: 4*random.Float32() - 2, Z: 4*random.Float32() - 2})
						}
						if random.IntN(8) == 0 {
							require.NoError(t, ping.Call(w, e, struct{}{}))
						}
					}
				})
				g.Until(func() bool { return shooter.Sees(target) })
				for range 400 {
					require.NoError(t, shoot.Send(shooter.World, fixture.Seen[components.Transform](t, shooter, target).Position))
					g.Step(1)
				}
				g.Until(func() bool { return shots == 400 })
				assert.Equal(t, shots, hits)
			})
		}
	}
}

func TestOnViewTimeASlowKindStartsAtItsSpawnAndReachesItsEnd(t *testing.T) {
	g := newDrones(t, replica.OnViewTime, replica.UpdateRate(5)).startAt(20, netsys.Conditions{Latency: 50 * ms})
	watcher, _ := g.join(g.walker, tickwire.ClientConfig{})
	var path []float32
	for phase := range 12 {
		g.Step(phase)
		path = path[:0]
		drone := g.drone.Spawn(g.Server.World, components.Server())
		for tick := range 120 {
			if tick == 40 {
				g.Server.World.Despawn(drone)
			}
			g.Step(1)
			for e := range g.drone.All(watcher.World) {
				path = append(path, *g.x(watcher.World, e))
			}
		}
		require.Len(t, path, 40)
		for i, x := range path {
			assert.InDelta(t, i+1, x, 1, "phase %d", phase)
		}
	}
}

func TestPredictionAndInputsAreAsGoodAtALowSendRate(t *testing.T) {
	for _, sendRate := range []int{20, 5} {
		g := newWalk(t).startAt(sendRate, netsys.Conditions{Latency: 50 * ms, Jitter: 40 * ms})
		c, walker := g.join(g.walker, tickwire.ClientConfig{})
		guessed, corrections := g.Server.Stats().GuessedInputs, c.Stats().Corrections
		g.Step(600)
		assert.Equal(t, guessed, g.Server.Stats().GuessedInputs)
		assert.Equal(t, corrections, c.Stats().Corrections)
		assert.LessOrEqual(t, g.shown(c, walker)-*g.x(g.Server.World, walker), float32(9), "the wait for a send adds nothing to the lead")

		*g.x(g.Server.World, walker) += 100
		g.Step(60)
		assert.Equal(t, corrections+1, c.Stats().Corrections)
		assert.True(t, g.Finish())
	}
}

func TestAChildStaysOnASlowParentThatOutlastsItsOwn(t *testing.T) {
	g := newDrones(t, replica.OnViewTime)
	trailer := replica.DeclareKind(g.schema, "Trailer", replica.Interpolated, replica.Attachable, replica.UpdateRate(5))
	parcel := replica.DeclareKind(g.schema, "Parcel", replica.Attachable)
	g.startAt(60, netsys.Conditions{Latency: 50 * ms})
	w := g.Server.World
	drone, parent, child := g.drone.Spawn(w, components.Server()), trailer.Spawn(w, components.Server()), parcel.Spawn(w, components.Server())
	require.NoError(t, replica.Attach(w, parent, drone, components.At(components.Vec3{})))
	require.NoError(t, replica.Attach(w, child, parent, components.At(components.Vec3{X: 1})))
	watcher, _ := g.join(g.walker, tickwire.ClientConfig{})
	w.Despawn(drone)
	for range 60 {
		g.Step(1)
		require.InDelta(t, g.shown(watcher, parent)+1, g.shown(watcher, child), 0.01)
	}
}

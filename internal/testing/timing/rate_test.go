package timing_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// countMoves counts the new Transforms that a client gets for a kind.
func countMoves(c *matchtest.Client, kind *replica.Kind) *int {
	n := new(int)
	kind.OnMove(c.World, func(ecs.Entity, components.Transform, components.Transform) { *n++ })
	return n
}

func TestEachClientGetsUpdatesAtTheRateOfItsRevisionAndTheKind(t *testing.T) {
	for asked, want := range map[int]int{1: 1, 5: 5, 7: 10, 11: 20, 100: 20} {
		g := newDrones(t, replica.UpdateRate(asked)).startAt(20, netsys.Conditions{Latency: 50 * ms})
		old, _ := g.join(g.puppet, tickwire.ClientConfig{Revision: 1})
		g.drone.Spawn(g.Server.World, components.Server())
		current, _ := g.join(g.puppet, tickwire.ClientConfig{})
		oldMoves, moves := countMoves(old, g.drone), countMoves(current, g.drone)
		g.Step(120)
		assert.Equal(t, 120, *oldMoves)
		assert.Equal(t, 2*want, *moves, "at an UpdateRate of %d", asked)
		assert.True(t, g.Finish())
	}
}

func TestAKindsRateDoesNotSlowWhatItsOwnerPredicts(t *testing.T) {
	g := newWalk(t)
	g.walker = replica.DeclareKind(g.schema, "SlowWalker", replica.Predicted(), replica.Interpolated, replica.UpdateRate(2))
	g.startAt(20, netsys.Conditions{Latency: 50 * ms})
	watcher, _ := g.join(g.puppet, tickwire.ClientConfig{})
	owner, _ := g.join(g.walker, tickwire.ClientConfig{})
	watched, own := countMoves(watcher, g.walker), countMoves(owner, g.walker)
	g.Step(120)
	assert.Equal(t, 4, *watched)
	assert.Equal(t, 40, *own)
}

func TestAnEntitysLastChangeArrivesInWhateverTickItIsMade(t *testing.T) {
	g := newWalk(t)
	rock := replica.DeclareKind(g.schema, "Rock", replica.Interpolated, replica.UpdateRate(5))
	g.startAt(20, netsys.Conditions{Latency: 50 * ms, Loss: 0.2})
	c, _ := g.join(g.puppet, tickwire.ClientConfig{})
	e := rock.Spawn(g.Server.World, components.Server())
	for x := range 24 {
		*g.x(g.Server.World, e) = float32(x)
		g.Step(121)
		assert.InDelta(t, x, g.shown(c, e), 0.001)
	}
}

// announcer is a walk at 20 sends a second, whose server calls a drone with the number of the tick.
type announcer struct {
	*walk
	reliably, unreliably *rpc.MulticastMethod[components.Tick]
	client               *matchtest.Client
	subject              ecs.Entity
}

func newAnnouncer(t *testing.T) *announcer {
	g := &announcer{walk: newWalk(t)}
	g.reliably = rpc.Multicast[components.Tick](g.schema, "Reliably", rpc.Reliable)
	g.unreliably = rpc.Multicast[components.Tick](g.schema, "Unreliably", rpc.Unreliable)
	g.startAt(20, netsys.Conditions{Latency: 50 * ms})
	g.client, _ = g.join(g.walker, tickwire.ClientConfig{})
	g.subject = g.drone.Spawn(g.Server.World, components.Server())
	g.Step(30)
	g.Until(func() bool { return g.Server.World.Tick()%3 == 0 })
	return g
}

// listen lists the calls of a method that a client runs.
func (g *announcer) listen(c *matchtest.Client, m *rpc.MulticastMethod[components.Tick]) *[]components.Tick {
	heard := new([]components.Tick)
	m.Handle(c.World, func(call rpc.Call, made components.Tick) error {
		assert.Equal(g.t, made, call.Tick)
		*heard = append(*heard, made)
		return nil
	})
	return heard
}

// announce makes calls in the next tick, and returns that tick.
func (g *announcer) announce(methods ...*rpc.MulticastMethod[components.Tick]) components.Tick {
	tick := g.Server.World.Tick() + 1
	for _, m := range methods {
		require.NoError(g.t, m.Call(g.Server.World, g.subject, tick))
	}
	g.Step(1)
	return tick
}

func TestStateAndUnreliableCallsLeaveOnlyInSendTicks(t *testing.T) {
	g := newAnnouncer(t)
	heard := g.listen(g.client, g.unreliably)
	var made []components.Tick
	for range 60 {
		before := g.Server.Stats().Traffic.BytesSent
		tick := g.announce(g.unreliably)
		made = append(made, tick)
		assert.Equal(t, tick%3 == 0, g.Server.Stats().Traffic.BytesSent > before, "tick %d", tick)
	}
	g.Step(10)
	assert.Equal(t, made, *heard)
	assert.EqualValues(t, 60, g.Server.Stats().Calls["Unreliably"].Expected)
}

func TestCallsKeepTheirOrderAndTheirTickForBothRevisions(t *testing.T) {
	g := newAnnouncer(t)
	old, _ := g.join(g.puppet, tickwire.ClientConfig{Revision: 1})
	lists := []*[]components.Tick{g.listen(old, g.reliably), g.listen(old, g.unreliably), g.listen(g.client, g.reliably), g.listen(g.client, g.unreliably)}
	var made []components.Tick
	for range 60 {
		made = append(made, g.announce(g.unreliably, g.reliably))
	}
	g.Step(10)
	for _, heard := range lists {
		assert.Equal(t, made, *heard)
	}
}

func TestAReliableCallBetweenSendsFindsItsEntitysState(t *testing.T) {
	g := newAnnouncer(t)
	var want, found []float32
	g.reliably.Handle(g.client.World, func(call rpc.Call, _ components.Tick) error {
		found = append(found, *g.x(call.World, call.Entity))
		return nil
	})
	for range 6 {
		g.announce(g.reliably)
		want = append(want, *g.x(g.Server.World, g.subject))
		g.Step(9)
	}
	assert.InDeltaSlice(t, want, found, 0.001)
}

func TestACallThatWaitsForASendRunsBeforeWhatEndsItsEntity(t *testing.T) {
	for name, end := range map[string]func(*announcer){
		"despawn": func(g *announcer) { g.Server.World.Despawn(g.subject) },
		"scene":   func(g *announcer) { g.Server.ChangeScene("next", nil) },
		"kick":    func(g *announcer) { g.Server.Kick(g.client.ID(), "enough") },
		"close":   func(g *announcer) { require.NoError(t, g.Server.Close()) },
	} {
		g := newAnnouncer(t)
		heard := g.listen(g.client, g.unreliably)
		made := g.announce(g.unreliably)
		end(g)
		g.Step(10)
		assert.Equal(t, []components.Tick{made}, *heard, name)
	}
}

func TestACallThatWaitsReachesOnlyThoseWhoSawItsEntityThroughout(t *testing.T) {
	g := newAnnouncer(t)
	w, heard := g.Server.World, g.listen(g.client, g.unreliably)
	g.announce(g.unreliably)
	require.NoError(t, replica.Hide(w, g.subject, g.client.ID()))
	g.announce(g.unreliably)
	require.NoError(t, replica.Show(w, g.subject, g.client.ID()))
	shown := g.announce(g.unreliably)
	g.Step(10)
	assert.Equal(t, []components.Tick{shown}, *heard)
}

func TestTooManyCallsDoNotWaitForASend(t *testing.T) {
	g := newAnnouncer(t)
	heard := g.listen(g.client, g.unreliably)
	const calls = 1<<16 + 1
	for range calls {
		require.NoError(t, g.unreliably.Call(g.Server.World, g.subject, g.Server.World.Tick()+1))
	}
	g.Step(1)
	assert.EqualValues(t, calls, g.Server.Stats().Calls["Unreliably"].Expected)
	g.Step(10)
	assert.Len(t, *heard, calls)
}

func TestALowSendRateCarriesAsManyBytesOnANarrowLink(t *testing.T) {
	fixture.SkipIfShort(t)
	sent := func(sendRate int) float64 {
		g := newWalk(t).startAt(sendRate, netsys.Conditions{Latency: 50 * ms, Bandwidth: 200_000})
		g.Connect(g.game, tickwire.ClientConfig{})
		w := g.Server.World
		for range 2000 {
			g.drone.Spawn(w, components.Server())
		}
		g.eachTick(func() {
			for e := range g.drone.All(w) {
				fixture.Get[components.Transform](t, w, e).Position = components.Vec3{X: w.Rand().Float32(), Y: w.Rand().Float32(), Z: w.Rand().Float32()}.Scale(1000)
			}
		})
		g.Step(120)
		before := g.Server.Stats().UpdateBytes
		g.Step(120)
		return float64(g.Server.Stats().UpdateBytes - before)
	}
	assert.InEpsilon(t, sent(60), sent(10), 0.15)
}

func TestRatesAreNoPartOfTheManifest(t *testing.T) {
	plain, slow := newDrones(t), newDrones(t, replica.UpdateRate(5)).startAt(20, netsys.Conditions{})
	// This client's build has no rate, and learns it from the server.
	c := slow.Connect(plain.game, tickwire.ClientConfig{})
	slow.Await(c)
	assert.Equal(t, registry.Of(plain.schema).ManifestJSON, registry.Of(slow.schema).ManifestJSON)
	drone := slow.drone.Spawn(slow.Server.World, components.Server())
	slow.Step(120)
	assert.Zero(t, slow.uneven(c, drone, 120))
}

func TestABadRateIsRefusedByName(t *testing.T) {
	g := newWalk(t)
	for _, rate := range []int{-10, 20, 60} {
		_, err := tickwire.NewServer(g.game, nil, tickwire.ServerConfig{SendRate: rate})
		assert.ErrorContains(t, err, "it must divide the tick rate of 30, so use 1, 2, 3, 5, 6, 10, 15 or 30")
	}
	assert.Contains(t, fixture.Panic(func() { newDrones(t, replica.UpdateRate(0)) }), `kind "SlowDrone": its update rate is 0`)
}

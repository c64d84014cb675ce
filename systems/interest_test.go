package systems_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// plain is a wide world of things to be seen.
type plain struct {
	*matchtest.Match
	thing, sun, urgent *replica.Kind
	ping               *rpc.MulticastMethod[uint16]
	client             *matchtest.Client
	eye                ecs.Entity
}

func newPlain(t *testing.T, distance float32, link netsys.Conditions) *plain {
	t.Helper()
	s := schema.New("plain")
	p := &plain{
		thing:  replica.DeclareKind(s, "Thing"),
		sun:    replica.DeclareKind(s, "Sun", replica.AlwaysVisible),
		urgent: replica.DeclareKind(s, "Urgent", replica.Priority(4)),
		ping:   rpc.Multicast[uint16](s, "Thing.Ping", rpc.Unreliable),
	}
	p.Match = matchtest.NewWith(t, tickwire.Game{Schema: s}, matchtest.Config{Link: link})
	require.NoError(t, replica.SetViewDistance(p.Server.World, distance))
	p.client = p.Join()
	p.eye = p.thing.Spawn(p.Server.World, components.OwnedBy(p.client.ID()))
	return p
}

func (p *plain) put(kind *replica.Kind, x float32) ecs.Entity {
	return kind.Spawn(p.Server.World, components.Nobody(), ecs.With(components.At(components.Vec3{X: x})))
}

func TestAnEntityOnTheBorderOfTheViewDoesNotFlicker(t *testing.T) {
	p := newPlain(t, 100, netsys.Conditions{})
	thing := p.put(p.thing, 105)
	var events []string
	p.thing.OnDespawn(p.client.World, func(_ ecs.Entity, why replica.DespawnReason) { events = append(events, why.String()) })
	p.Step(1)
	p.thing.OnSpawn(p.client.World, func(ecs.Entity) { events = append(events, "spawn") })
	assert.False(t, p.client.Sees(thing))

	for _, x := range []float32{99, 101, 99, 109, 99, 111, 101, 109} {
		positionOf(p.Server.World, thing).X = x
		p.Step(1)
	}

	assert.Equal(t, []string{"spawn", "out of view"}, events)
	assert.False(t, replica.Observes(p.Server.World, p.client.ID(), thing))
}

func TestDistanceCombinesWithGroupsAndTheGamesChoices(t *testing.T) {
	p := newPlain(t, 100, netsys.Conditions{})
	w, peer := p.Server.World, p.client.ID()
	nearInGroup, farInGroup, nearInOtherGroup := p.put(p.thing, 10), p.put(p.thing, 500), p.put(p.thing, 10)
	farShown, nearHidden, sun := p.put(p.thing, 500), p.put(p.thing, 10), p.put(p.sun, 9000)
	high := p.put(p.thing, 0)
	positionOf(w, high).Y = 500
	require.NoError(t, replica.Subscribe(w, peer, 1))
	require.NoError(t, replica.SetGroup(w, nearInGroup, 1))
	require.NoError(t, replica.SetGroup(w, farInGroup, 1))
	require.NoError(t, replica.SetGroup(w, nearInOtherGroup, 2))
	require.NoError(t, replica.Show(w, farShown, peer))
	require.NoError(t, replica.Hide(w, nearHidden, peer))
	p.Step(1)

	all := []ecs.Entity{nearInGroup, farInGroup, nearInOtherGroup, farShown, nearHidden, sun, high}
	seen := slices.DeleteFunc(all, func(e ecs.Entity) bool { return !p.client.Sees(e) })
	assert.Equal(t, []ecs.Entity{nearInGroup, farShown, sun}, seen)
}

func TestAPeerObservesFromAllItOwnsOrFromItsViewpoint(t *testing.T) {
	p := newPlain(t, 100, netsys.Conditions{})
	w, peer := p.Server.World, p.client.ID()
	home, abroad, scout := p.put(p.thing, 10), p.put(p.thing, 1010), p.put(p.thing, 1000)
	require.NoError(t, replica.SetOwner(w, scout, components.OwnedBy(peer)))
	p.Step(1)
	assert.True(t, p.client.Sees(home) && p.client.Sees(abroad))

	require.NoError(t, replica.SetViewpoint(w, peer, scout))
	w.Despawn(scout)
	p.Step(3)
	assert.True(t, p.client.Sees(abroad), "it looks on from where its viewpoint fell")
	assert.False(t, p.client.Sees(home))
	assert.True(t, p.client.Sees(p.eye), "an owner always observes")

	require.NoError(t, replica.SetViewpoint(w, peer, ecs.Entity{}))
	p.Step(1)
	assert.True(t, p.client.Sees(home))
	assert.False(t, p.client.Sees(abroad))
}

func TestAMulticastReachesOnlyThoseInRange(t *testing.T) {
	p := newPlain(t, 100, netsys.Conditions{})
	var heard []uint16
	p.ping.Handle(p.client.World, func(_ rpc.Call, x uint16) error { heard = append(heard, x); return nil })
	for _, x := range []uint16{50, 500, 60} {
		require.NoError(t, p.ping.Call(p.Server.World, p.put(p.thing, float32(x)), x))
	}
	p.Step(1)

	assert.Equal(t, []uint16{50, 60}, heard)
}

func TestAViewDistanceMustBeANumber(t *testing.T) {
	p := newPlain(t, 0, netsys.Conditions{})
	for _, bad := range []float64{-1, math.NaN(), math.Inf(1)} {
		assert.ErrorContains(t, replica.SetViewDistance(p.Server.World, float32(bad)), "must be finite")
	}
}

func TestATightBudgetFavoursTheNearAndTheImportantAndStarvesNothing(t *testing.T) {
	p := newPlain(t, 0, netsys.Conditions{Latency: 20 * time.Millisecond, Bandwidth: 12_000})
	type class struct {
		kind *replica.Kind
		x    float32
	}
	near, far, farButUrgent := class{p.thing, 5}, class{p.thing, 200}, class{p.urgent, 200}
	members := map[class][]ecs.Entity{}
	for range 100 {
		for _, c := range []class{near, far, farButUrgent} {
			members[c] = append(members[c], p.put(c.kind, c.x))
		}
	}
	p.Step(60)
	updates := map[ecs.Entity]int{}
	for _, kind := range []*replica.Kind{p.thing, p.urgent} {
		kind.OnMove(p.client.World, func(e ecs.Entity, _, _ components.Transform) { updates[e]++ })
	}
	p.Server.World.AddSystem("bob", func(w *ecs.World) error {
		for _, transform := range ecs.Each[components.Transform](w) {
			transform.Position.Z = w.Rand().Float32()*4 - 2 // noise, so that every update takes its full size
		}
		return nil
	})
	p.Step(300)

	fewest := map[class]int{}
	for c, entities := range members {
		fewest[c] = math.MaxInt
		for _, e := range entities {
			fewest[c] = min(fewest[c], updates[p.client.Replica(e)])
		}
	}
	t.Logf("fewest updates in 300 ticks: near %d, far but urgent %d, far %d", fewest[near], fewest[farButUrgent], fewest[far])
	assert.Greater(t, fewest[near], fewest[farButUrgent])
	assert.Greater(t, fewest[farButUrgent], 2*fewest[far])
	assert.GreaterOrEqual(t, fewest[far], 10)
	assert.Greater(t, updates[p.client.Replica(p.eye)], fewest[near], "its own entity comes first")
	assert.True(t, p.Finish())
}

package replica_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

type terrain struct{ Heights []int32 }

func flatAt(height int32) terrain { return terrain{slices.Repeat([]int32{height}, 400)} }

func TestAStreamedComponentArrivesBeforeItsEntitysCallsAndDespawn(t *testing.T) {
	proto := schema.New("streamed")
	land, island := replica.Declare[terrain](proto, "Terrain", replica.Streamed), replica.DeclareKind(proto, "Island")
	quake := rpc.Multicast[int32](proto, "Quake", rpc.Reliable)
	var felt, final []int32
	s := fixture.NewWith(t, proto, func(w *ecs.World) {
		if fixture.IsServer(w) {
			return
		}
		land.OnChange(w, func(_ ecs.Entity, was, now terrain) { assert.Greater(t, now.Heights[0], was.Heights[0]) })
		quake.Handle(w, func(c rpc.Call, height int32) error {
			assert.Equal(t, flatAt(height), *fixture.Get[terrain](t, w, c.Entity))
			felt = append(felt, height)
			return nil
		})
		island.OnDespawn(w, func(e ecs.Entity, _ replica.DespawnReason) {
			final = append(final, fixture.Get[terrain](t, w, e).Heights[0])
		})
	}, fixture.Slow())
	s.A.Link.Set(netsys.Conditions{Latency: 60 * time.Millisecond, Jitter: 80 * time.Millisecond, Loss: 0.2})
	e := s.Spawn(island, components.Nobody(), ecs.With(flatAt(0)))
	for height := int32(1); height <= 50; height++ {
		ecs.Set(s.World, e, flatAt(height))
		fixture.Get[components.Transform](t, s.World, e).Position.X++
		if height%7 == 0 {
			require.NoError(t, quake.Call(s.World, e, height))
		}
		s.Step(1)
	}
	s.World.Despawn(e)
	s.Until(func() bool { return len(final) == 3 })
	assert.Len(t, felt, 3*7)
	assert.Equal(t, []int32{50, 50, 50}, final)
}

func TestAStreamedComponentsLastChangeArrivesThoughNothingElseChanges(t *testing.T) {
	proto := schema.New("streamed")
	land, island := replica.Declare[terrain](proto, "Terrain", replica.Streamed), replica.DeclareKind(proto, "Island")
	s := fixture.NewWith(t, proto, nil, fixture.Slow())
	land.Interpolate(s.B.World, func(from, _ terrain, _ float32) terrain { return from })
	e := s.Spawn(island, components.Nobody(), ecs.With(flatAt(0)))
	heights, before := fixture.Get[terrain](t, s.World, e).Heights, s.A.Stats().Traffic.BytesReceived
	for i := range 3 {
		heights[100*i] = 9
		s.Step(1)
	}
	s.Settle()
	assert.Equal(t, heights, fixture.Seen[terrain](t, s.A, e).Heights)
	assert.Equal(t, heights, fixture.Seen[terrain](t, s.B, e).Heights, "interpolated")
	assert.Less(t, s.A.Stats().Traffic.BytesReceived-before, uint64(200), "it gets patches")
}

func TestStreamedIsNotInTheManifest(t *testing.T) {
	plain, streamed := schema.New("streamed"), schema.New("streamed")
	replica.Declare[terrain](plain, "Terrain")
	replica.Declare[terrain](streamed, "Terrain", replica.Streamed)
	assert.Equal(t, plain.Manifest(), streamed.Manifest())
}

func TestAStreamedComponentCannotBePredicted(t *testing.T) {
	proto := schema.New("streamed")
	land := replica.Declare[terrain](proto, "Terrain", replica.Streamed)
	assert.Contains(t, fixture.Panic(func() { replica.DeclareKind(proto, "Island", replica.Predicted(land)) }), `drop Streamed from "Terrain"`)
}

package behaviour_test

import (
	"errors"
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
	"github.com/tickwire/tickwire/netsys/schema"
)

// changeScene sends a match to a new scene, which its clients take two seconds to load.
func changeScene(m *matchtest.Match, load func() error) {
	for _, c := range m.Clients {
		c.OnLoad(func(_ string, done func()) { c.World.After(ecs.Entity{}, 60, done) })
	}
	m.Server.ChangeScene("next", load)
	m.Step(1)
}

func TestInputsEndWithTheirScene(t *testing.T) {
	road := schema.New("road")
	pilgrim, stride := replica.DeclareKind(road, "Pilgrim", replica.OutlivesScene, replica.Predicted()), replica.DeclareInput[int8](road, "Stride")
	m := matchtest.NewWith(t, tickwire.Game{Schema: road, Shared: func(w *ecs.World) error {
		stride.Simulate(w, func(s replica.Step, by int8) { valueOf[components.Transform](w, s.Entity).Position.X += float32(by) })
		return nil
	}}, matchtest.Config{Link: netsys.Conditions{Latency: 100 * time.Millisecond}})
	w := m.Server.World
	c := m.Join()
	e := pilgrim.Spawn(w, components.OwnedBy(c.ID()))
	holding := true
	c.World.AddSystem("hold a key", func(w *ecs.World) (err error) {
		for mine := range pilgrim.Mine(w) {
			if holding {
				err = stride.Set(w, mine, 1)
			}
		}
		return err
	})
	m.Step(30)
	require.Positive(t, valueOf[components.Transform](w, e).Position.X)
	changeScene(m, func() error { return replica.Teleport(w, e, components.At(components.Vec3{})) })
	m.Until(func() bool { return !c.Ready() })
	holding = false
	m.Await(c)
	assert.Zero(t, valueOf[components.Transform](w, e).Position.X)
}

func TestAViewpointEndsWithItsScene(t *testing.T) {
	m, w := openYard(t)
	require.NoError(t, replica.SetViewDistance(w, 10))
	c, far := m.Join(), ecs.With(components.At(components.Vec3{X: 500}))
	require.NoError(t, replica.SetViewpoint(w, c.ID(), crate.Spawn(w, components.OwnedBy(c.ID()))))
	var neighbour ecs.Entity
	changeScene(m, func() error {
		crate.Spawn(w, components.OwnedBy(c.ID()), far)
		neighbour = spawnCrate(w, 1, far)
		return nil
	})
	m.Step(70)
	assert.True(t, c.Sees(neighbour))
}

func TestAHoldEndsWithItsScene(t *testing.T) {
	m, w := openYard(t)
	e, c := lantern.Spawn(w, components.Nobody()), m.Join()
	require.NoError(t, replica.TakeControl(c.World, c.Replica(e), nil))
	m.Step(3)
	_, held := replica.HolderOf(w, e)
	require.True(t, held)
	changeScene(m, nil)
	_, held = replica.HolderOf(w, e)
	assert.False(t, held)
}

func TestRequestsOfTheOldSceneEndAtOnce(t *testing.T) {
	m, w := yardOn(t, tickwire.ServerConfig{}, netsys.Conditions{Latency: 100 * time.Millisecond})
	c := m.Join()
	var reasons []netsys.Drop
	done := func(_ int32, err error) {
		if drop, ok := errors.AsType[*netsys.DropError](err); assert.True(t, ok, "it ended with %v", err) {
			reasons = append(reasons, drop.Reason)
		}
	}
	require.NoError(t, riddle.Ask(c.World, 1, 1000, done))
	require.NoError(t, riddle.AskPeer(w, c.ID(), 1, 1000, done))
	changeScene(m, nil)
	m.Step(5)
	assert.Equal(t, []netsys.Drop{netsys.DropOldEpoch, netsys.DropOldEpoch}, reasons)
}

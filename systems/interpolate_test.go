package systems_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

// flyingDrone starts a match with a drone that moves one unit a tick.
func flyingDrone(t *testing.T, link netsys.Conditions) (*runners, *matchtest.Match, *matchtest.Client, ecs.Entity) {
	t.Helper()
	g := newRunners()
	m := matchtest.NewWith(t, g.Game, matchtest.Config{Link: link})
	drone := g.drone.Spawn(m.Server.World, components.Server())
	m.Server.World.AddSystem("fly", func(w *ecs.World) error {
		for e := range g.drone.All(w) {
			positionOf(w, e).X++
		}
		return nil
	})
	c := m.Join()
	m.Step(150)
	return g, m, c, drone
}

func TestOthersMoveSmoothlyBehindABufferThatAdaptsToJitter(t *testing.T) {
	delays := map[time.Duration]float32{}
	for _, jitter := range []time.Duration{0, 150 * time.Millisecond} {
		_, m, c, drone := flyingDrone(t, netsys.Conditions{Latency: 50 * time.Millisecond, Jitter: jitter, Loss: 0.02})
		shown, uneven := positionOf(c.World, c.Replica(drone)), 0
		for range 1000 {
			was := shown.X
			m.Step(1)
			require.GreaterOrEqual(t, shown.X, was)
			if step := shown.X - was; step < 0.9 || step > 1.1 {
				uneven++
			}
			delays[jitter] += (positionOf(m.Server.World, drone).X - shown.X) / 1000
		}
		assert.LessOrEqual(t, uneven, 10, "at a jitter of %v", jitter)
	}
	t.Log("mean delay in ticks, by jitter:", delays)
	assert.Less(t, delays[0], float32(4.5))
	assert.Greater(t, delays[150*time.Millisecond], delays[0]+2)
}

func TestATeleportIsNeverInterpolatedEvenIfItsFirstPacketIsLost(t *testing.T) {
	_, m, c, drone := flyingDrone(t, hundredMilliseconds)
	from := positionOf(m.Server.World, drone).X
	require.NoError(t, replica.Teleport(m.Server.World, drone, components.At(components.Vec3{X: 5000})))
	c.Link.Down.DropDatagrams(1)

	shown := positionOf(c.World, c.Replica(drone))
	for range 20 {
		m.Step(1)
		require.True(t, shown.X <= from || shown.X >= 5000, "shown at %v", shown.X)
	}
	assert.Greater(t, shown.X, float32(5000))
}

func TestAnEntityThatWakesRestsUntilTheTickOfItsMove(t *testing.T) {
	g := newRunners()
	m := matchtest.NewWith(t, g.Game, matchtest.Config{Link: hundredMilliseconds})
	drone := g.drone.Spawn(m.Server.World, components.Server())
	c := m.Join()
	m.Step(300)
	positionOf(m.Server.World, drone).X = 1

	shown := positionOf(c.World, c.Replica(drone))
	m.Until(func() bool {
		latest, _ := replica.LatestTransform(c.World, c.Replica(drone))
		return latest.Position.X > 0
	})
	assert.Zero(t, shown.X, "the view is a tick behind")
	halfWay, _ := replica.TransformAt(c.World, c.Replica(drone), 0.5)
	assert.EqualValues(t, 0.5, halfWay.Position.X)
	m.Step(1)
	assert.EqualValues(t, 1, shown.X)
}

func TestCallbacksSeeAnInterpolatedEntityWhereTheServerHadIt(t *testing.T) {
	g, m, c, drone := flyingDrone(t, hundredMilliseconds)
	var final components.Vec3
	g.drone.OnDespawn(c.World, func(e ecs.Entity, _ replica.DespawnReason) { final = *positionOf(c.World, e) })
	want := *positionOf(m.Server.World, drone)

	m.Server.World.Despawn(drone)
	m.Step(5)

	assert.Equal(t, want, final)
}

package replica_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

type ore struct{ Left int }

type chalk struct{ Mark int }

// quarry is a match with one rock, which A owns. It fell asleep with 2 ore, and has had 3 since.
type quarry struct {
	*fixture.Stage
	kind  *replica.Kind
	rock  ecs.Entity
	crack *rpc.MulticastMethod[int]
	// atCall and atDespawn are the ore that a client had then.
	atCall, atDespawn int
}

func newQuarry(t *testing.T) *quarry {
	s := schema.New("test")
	q := &quarry{kind: replica.DeclareKind(s, "Rock", replica.Attachable, replica.OutlivesOwner), crack: rpc.Multicast[int](s, "Crack", rpc.Reliable)}
	replica.Declare[ore](s, "Ore")
	replica.Declare[chalk](s, "Chalk", replica.OwnerWrites)
	q.Stage = fixture.New(t, s, func(w *ecs.World) {
		q.crack.Handle(w, func(c rpc.Call, _ int) error {
			q.atCall = fixture.Get[ore](t, w, c.Entity).Left
			return nil
		})
		q.kind.OnDespawn(w, func(e ecs.Entity, _ replica.DespawnReason) { q.atDespawn = fixture.Get[ore](t, w, e).Left })
	})
	q.rock = q.Spawn(q.kind, fixture.Owner(q.A), ecs.With(ore{1}), ecs.With(chalk{}))
	require.NoError(t, replica.Sleep(q.World, q.rock))
	fixture.Get[ore](t, q.World, q.rock).Left = 2
	q.Settle()
	fixture.Get[ore](t, q.World, q.rock).Left = 3
	q.Settle()
	require.Equal(t, 2, fixture.Seen[ore](t, q.B, q.rock).Left)
	return q
}

func TestAWriteToASleeperIsSentAtTheWaking(t *testing.T) {
	q := newQuarry(t)
	assert.True(t, replica.Asleep(q.World, q.rock))
	require.NoError(t, replica.Wake(q.World, q.rock))
	assert.False(t, replica.Asleep(q.World, q.rock))
	for _, left := range []int{3, 4} {
		fixture.Get[ore](t, q.World, q.rock).Left = left
		q.Settle()
		assert.Equal(t, left, fixture.Seen[ore](t, q.B, q.rock).Left)
	}
	assert.ErrorContains(t, replica.Sleep(q.World, ecs.Entity{}), "is not spawned")
}

func TestWhatTheEngineDoesToASleeperSendsItsState(t *testing.T) {
	for name, act := range map[string]func(*quarry) error{
		"owner":    func(q *quarry) error { return replica.SetOwner(q.World, q.rock, fixture.Owner(q.C)) },
		"teleport": func(q *quarry) error { return replica.Teleport(q.World, q.rock, components.At(components.Vec3{X: 1})) },
		"removal":  func(q *quarry) error { ecs.Remove[chalk](q.World, q.rock); return nil },
		"step":     func(q *quarry) error { q.kind.Simulate(q.World, func(replica.Step) {}); return nil },
		"write":    func(q *quarry) error { ecs.Set(q.A.World, q.A.Replica(q.rock), chalk{1}); return nil },
		"end":      func(q *quarry) error { q.Server.End("done"); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			q := newQuarry(t)
			seen := fixture.Seen[ore](t, q.B, q.rock)
			require.NoError(t, act(q))
			q.Settle()
			assert.Equal(t, 3, seen.Left)
			assert.True(t, replica.Asleep(q.World, q.rock))
		})
	}
}

func TestACallAndADespawnFindASleepersPresentState(t *testing.T) {
	q := newQuarry(t)
	require.NoError(t, q.crack.Call(q.World, q.rock, 0))
	q.atCall = 0
	q.Settle()
	assert.Equal(t, 3, q.atCall)

	require.NoError(t, replica.SetOwner(q.World, q.rock, components.Server()))
	q.Settle()
	fixture.Get[ore](t, q.World, q.rock).Left = 4
	require.NoError(t, q.crack.Call(q.World, q.rock, 0))
	q.atCall = 0
	q.Settle()
	assert.Equal(t, 4, q.atCall)

	fixture.Get[ore](t, q.World, q.rock).Left = 5
	q.World.Despawn(q.rock)
	q.atDespawn = 0
	q.Settle()
	assert.Equal(t, 5, q.atDespawn)
}

func TestASleeperFollowsItsParent(t *testing.T) {
	q := newQuarry(t)
	cart := q.Spawn(q.kind, components.Server())
	require.NoError(t, replica.AttachInPlace(q.World, q.rock, cart))
	q.Settle()
	fixture.Get[components.Transform](t, q.World, cart).Position.X = 5
	q.Settle()
	at, _ := replica.LatestTransform(q.B.World, q.B.Replica(q.rock))
	assert.InDelta(t, 5, at.Position.X, 0.01)
}

func TestTheViewDistanceHoldsAsEntitiesSleepWakeAndGo(t *testing.T) {
	const seed = 1
	t.Log("seed", seed)
	random, s := rand.New(rand.NewPCG(seed, 0)), schema.New("test")
	kind := replica.DeclareKind(s, "Rock")
	m := fixture.New(t, s, nil)
	w, eye := m.World, m.Spawn(kind, fixture.Owner(m.A))
	place := func(e ecs.Entity) *float32 { return &fixture.Get[components.Transform](t, w, e).Position.X }
	rocks, sentAt := make([]ecs.Entity, 20), make([]float32, 20)
	for i := range rocks {
		rocks[i] = kind.Spawn(w, components.Server())
		require.NoError(t, replica.Sleep(w, rocks[i]))
	}
	m.Settle()
	for round := range 150 {
		distance := float32(5 + round/50*10)
		require.NoError(t, replica.SetViewDistance(w, distance))
		i, x := random.IntN(len(rocks)), float32(random.IntN(5)*10)
		switch random.IntN(4) {
		case 0:
			w.Despawn(rocks[i])
			rocks[i] = kind.Spawn(w, components.Server())
		case 1:
			require.NoError(t, replica.Wake(w, rocks[i]))
		case 2:
			*place(eye) = float32(random.IntN(5) * 10)
		}
		*place(rocks[i]) = x
		if !replica.Asleep(w, rocks[i]) {
			sentAt[i] = x
		}
		require.NoError(t, replica.Sleep(w, rocks[i]))
		m.Settle()
		for i, rock := range rocks {
			offset := sentAt[i] - *place(eye)
			require.Equal(t, max(offset, -offset) < distance, m.A.Sees(rock), "round %d, rock %d", round, i)
		}
	}
}

func TestAValueAssumedOfASleeperIsConfirmed(t *testing.T) {
	s := schema.New("test")
	kind, ores, mine := replica.DeclareKind(s, "Rock"), replica.Declare[ore](s, "Ore"), rpc.Server[int](s, "Mine", rpc.Reliable)
	m := fixture.NewWith(t, s, nil, fixture.Slow())
	e := m.Spawn(kind, fixture.Owner(m.A), ecs.With(ore{2}))
	mine.Handle(m.World, func(_ rpc.Call, n int) error {
		fixture.Get[ore](t, m.World, e).Left -= n
		return nil
	})
	require.NoError(t, replica.Sleep(m.World, e))
	m.Settle()
	require.NoError(t, mine.Call(m.A.World, m.A.Replica(e), 1))
	require.NoError(t, ores.Assume(m.A.World, m.A.Replica(e), ore{1}))
	for range 40 {
		m.Step(1)
		require.Equal(t, 1, fixture.Seen[ore](t, m.A, e).Left)
	}
}

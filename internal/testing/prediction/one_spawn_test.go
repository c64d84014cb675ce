package prediction_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

type (
	// Trigger has Duck first, so that two late presses act with the input of that one.
	Trigger struct{ Duck, Fire replica.Press }
	// Timer spawns a shard in the step that brings it to 0.
	Timer struct{ Left uint8 }
)

var (
	mortarSchema = schema.New("mortar")
	trigger      = replica.DeclareInput[Trigger](mortarSchema, "Trigger")
	timer        = replica.Declare[Timer](mortarSchema, "Timer")

	gunner = replica.DeclareKind(mortarSchema, "Gunner", replica.Predicted(timer))
	shell  = replica.DeclareKind(mortarSchema, "Shell", replica.PredictedSpawn, replica.Predicted(timer))
	shard  = replica.DeclareKind(mortarSchema, "Shard", replica.PredictedSpawn)
)

// mortar is a match in which a press of Fire spawns a shell, which spawns a shard.
type mortar struct {
	*matchtest.Match
	t      *testing.T
	player *matchtest.Client
	avatar ecs.Entity
	// next is the player's input for its next tick only.
	next Trigger
	// seen is every entity that the player has had, by kind.
	seen map[*replica.Kind][]ecs.Entity
}

func countDown(s replica.Step) {
	if t, ok := ecs.Get[Timer](s.World, s.Entity); ok && t.Left > 0 {
		t.Left--
		if t.Left == 0 {
			shard.Spawn(s.World, replica.OwnerOf(s.World, s.Entity))
		}
	}
}

func newMortar(t *testing.T) *mortar {
	t.Helper()
	game := tickwire.Game{Schema: mortarSchema, Shared: func(w *ecs.World) error {
		shell.Simulate(w, countDown)
		trigger.Simulate(w, func(s replica.Step, in Trigger) {
			at(w, s.Entity).Position.X++ // so the server's state keeps coming while inputs are lost
			countDown(s)
			if in.Fire {
				shell.Spawn(w, replica.OwnerOf(w, s.Entity), ecs.With(Timer{2}))
			}
		})
		return nil
	}}
	m := &mortar{t: t, Match: matchtest.NewWith(t, game, matchtest.Config{Link: clean}), seen: map[*replica.Kind][]ecs.Entity{}}
	m.player = m.Connect(game, tickwire.ClientConfig{Setup: m.setUp})
	m.Await(m.player)
	m.avatar = gunner.Spawn(m.Server.World, fixture.Owner(m.player), ecs.With(Timer{}))
	m.Step(3 * m.Server.World.TickRate())
	return m
}

func (m *mortar) setUp(c *tickwire.Client) error {
	for _, kind := range []*replica.Kind{shell, shard} {
		kind.OnSpawn(c.World, func(e ecs.Entity) { m.seen[kind] = append(m.seen[kind], e) })
	}
	c.World.AddSystem("give", func(w *ecs.World) error {
		in := m.next
		m.next = Trigger{}
		if e, ok := gunner.One(w); ok {
			return trigger.Set(w, e, in)
		}
		return nil
	})
	return nil
}

// play gives an input for one tick, and then none for the rest of so many.
func (m *mortar) play(in Trigger, ticks int) {
	m.next = in
	m.Step(ticks)
}

// holdCommits holds up the stream with a commit in it, which the server's datagrams then overtake.
func (m *mortar) holdCommits() {
	m.player.Link.Down.HoldStream()
	gunner.Spawn(m.Server.World, components.Server())
}

// requireOneEach lets the match settle. The player must have had one entity for each of the server's, and no other.
func (m *mortar) requireOneEach(kind *replica.Kind, spawns int) {
	m.t.Helper()
	m.player.Link.Down.ReleaseStream()
	m.Step(40)
	var confirmed []ecs.Entity
	for e := range kind.All(m.Server.World) {
		confirmed = append(confirmed, m.player.Replica(e))
	}
	require.Len(m.t, confirmed, spawns)
	require.Equal(m.t, confirmed, m.seen[kind])
}

func TestALatePressSpawnsOnceWhileCommitsAreHeldUp(t *testing.T) {
	for lost := 1; lost <= 8; lost++ {
		m := newMortar(t)
		m.holdCommits()
		m.player.Link.Up.DropDatagrams(lost)
		m.play(Trigger{Fire: true}, 15)
		m.requireOneEach(shell, 1)
	}
}

func TestTheSpawnOfALateSpawnExistsOnce(t *testing.T) {
	for lost := 1; lost <= 8; lost++ {
		m := newMortar(t)
		m.holdCommits()
		m.player.Link.Up.DropDatagrams(lost)
		m.next = Trigger{Fire: true}
		for tick := range 40 {
			if tick == 15 {
				m.player.Link.Down.ReleaseStream()
			}
			m.Step(1)
			require.LessOrEqual(t, count(m.player.World, shard), 1, "%d inputs lost", lost)
		}
		assert.Equal(t, 1, count(m.player.World, shard))
	}
}

func TestAPressThatActsWithAnotherButtonsInputSpawnsOnce(t *testing.T) {
	for lost := 3; lost <= 10; lost++ {
		m := newMortar(t)
		m.player.Link.Up.DropDatagrams(lost)
		m.play(Trigger{Duck: true}, 1)
		m.play(Trigger{Fire: true}, 1)
		m.requireOneEach(shell, 1)
	}
}

func TestACorrectionThatDelaysASpawnAndOvertakesACommitMovesIt(t *testing.T) {
	for left := uint8(1); left <= 8; left++ {
		m := newMortar(t)
		w := m.Server.World
		ecs.Set(w, m.avatar, Timer{20})
		m.Until(func() bool { t, _ := ecs.Get[Timer](w, m.avatar); return t.Left == 1 })
		require.Len(t, m.seen[shard], 1)
		m.holdCommits()
		ecs.Set(w, m.avatar, Timer{1 + left})
		m.Step(15)
		assert.Equal(t, 1, count(m.player.World, shard), "%d ticks later", left)
	}
}

// stall has the player miss so many ticks, which leaves its clock behind the server's.
func (m *mortar) stall(ticks int) {
	for range ticks {
		require.NoError(m.t, m.Server.Step())
		m.Network.Advance(time.Second / 30)
	}
}

func TestAPressTooLateToPredictLeavesTheNextItsEntity(t *testing.T) {
	m := newMortar(t)
	m.stall(5)
	m.player.Link.Up.DropDatagrams(8)
	m.player.Link.Down.DropDatagrams(12) // so the player does not learn that the first press is owed
	m.play(Trigger{Fire: true}, 6)
	require.Empty(t, m.seen[shell])
	m.play(Trigger{Fire: true}, 1)
	require.Len(t, m.seen[shell], 1)
	m.Step(40)

	onServer := slices.Collect(shell.All(m.Server.World))
	require.Len(t, onServer, 2)
	assert.Equal(t, []ecs.Entity{m.player.Replica(onServer[1]), m.player.Replica(onServer[0])}, m.seen[shell])
}

func TestASpawnPredictedBehindTheServersStateIsNotWithdrawn(t *testing.T) {
	for stalled := 1; stalled <= 12; stalled++ {
		m := newMortar(t)
		m.holdCommits()
		m.stall(stalled)
		m.player.Link.Up.DropDatagrams(8)
		m.player.Link.Down.DropDatagrams(8)
		m.play(Trigger{Fire: true}, 1)
		m.requireOneEach(shell, 1)
	}
}

func TestSteadyFireKeepsItsEntitiesWhenACorrectionOvertakesTheirCommits(t *testing.T) {
	a := arm(t, clean)
	from := a.world.Tick() + 10
	a.step = func(step replica.Step, _ Steer) {
		if step.Tick >= from && step.Tick < from+20 && step.Tick%2 == 0 {
			rocket.Spawn(step.World, replica.OwnerOf(step.World, step.Entity))
		}
	}
	a.Step(12)
	a.player.Link.Down.HoldStream()
	a.Step(4)
	at(a.world, a.avatar).Position.X = 3
	a.Step(20)
	require.Positive(t, a.corrections())
	assert.Equal(t, 10, count(a.player.World, rocket))
	a.player.Link.Down.ReleaseStream()
	a.Step(20)
	assert.Equal(t, slices.Repeat([]string{"spawn"}, 10), a.journal)
}

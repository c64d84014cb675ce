package replica_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

// yard is a match on a slow link, with one crate that belongs to the server.
type yard struct {
	*fixture.Stage
	t                *testing.T
	crate            ecs.Entity
	kind             *replica.Kind
	answers, holders *fixture.Journal
}

func newYard(t *testing.T, idleTicks int) yard {
	s, holders := schema.New("test"), new(fixture.Journal)
	kind := replica.DeclareKind(s, "Crate", replica.Shared(idleTicks), replica.Precision(1, 0))
	m := fixture.NewWith(t, s, func(w *ecs.World) {
		kind.OnHolderChange(w, func(_ ecs.Entity, _, now components.PeerID) { holders.Note(w, now) })
	}, fixture.Slow())
	return yard{m, t, m.Spawn(kind, components.Server()), kind, new(fixture.Journal), holders}
}

func (y yard) take(c *matchtest.Client) {
	require.NoError(y.t, replica.TakeControl(c.World, c.Replica(y.crate), func(won bool) { y.answers.Note(c.World, won) }))
}

func (y yard) x(c *matchtest.Client) *float32 {
	return &fixture.Seen[components.Transform](y.t, c, y.crate).Position.X
}

func (y yard) holder() components.PeerID {
	holder, _ := replica.HolderOf(y.World, y.crate)
	return holder
}

func (y yard) assertEveryoneAt(x float32) {
	y.t.Helper()
	y.Settle()
	assert.Equal(y.t, x, fixture.Get[components.Transform](y.t, y.World, y.crate).Position.X)
	for _, c := range y.Clients {
		if c.Disconnected() == nil {
			assert.Equal(y.t, x, *y.x(c), fixture.Side(c.World))
		}
	}
}

func TestOfSeveralAskersExactlyOneWinsAndTheLosersSnapBack(t *testing.T) {
	y := newYard(t, 0)
	for _, c := range y.Clients {
		assert.True(t, replica.CanTakeControl(c.World, c.Replica(y.crate)))
		y.take(c)
		*y.x(c) = float32(c.ID()) * 10
	}
	y.Settle()
	winner := y.holder()
	require.NotZero(t, winner)
	assert.Equal(t, fmt.Sprintf("A %v, B %v, C %v", winner == 1, winner == 2, winner == 3), y.answers.Take())
	assert.Equal(t, fmt.Sprintf("server %[1]d, A %[1]d, B %[1]d, C %[1]d", winner), y.holders.Take())
	y.assertEveryoneAt(float32(winner) * 10)
	for _, c := range y.Clients {
		holder, _ := replica.HolderOf(c.World, c.Replica(y.crate))
		assert.Equal(t, winner, holder)
		assert.Equal(t, c.ID() == winner, replica.CanTakeControl(c.World, c.Replica(y.crate)))
		assert.Equal(t, components.Server(), replica.OwnerOf(c.World, c.Replica(y.crate)))
	}
}

func TestAHoldersMovesAreNotEchoedEvenIfItAsksAgain(t *testing.T) {
	y := newYard(t, 0)
	y.take(y.A)
	for tick := range 40 {
		if tick == 20 {
			y.take(y.A)
		}
		require.Equal(t, float32(tick), *y.x(y.A))
		*y.x(y.A)++
		y.Step(1)
	}
	y.assertEveryoneAt(40)
	assert.Equal(t, "A true, A true", y.answers.Take())
	assert.Equal(t, "server 1, A 1, B 1, C 1", y.holders.Take())
}

func TestOnlyTheHolderMovesOrReleases(t *testing.T) {
	y := newYard(t, 0)
	y.take(y.A)
	y.Settle()
	assert.ErrorContains(t, replica.ReleaseControl(y.B.World, y.B.Replica(y.crate)), "does not hold")
	y.take(y.B)
	*y.x(y.B) = 99
	require.NoError(t, replica.ReleaseControl(y.B.World, y.B.Replica(y.crate)), "it has asked, so only the server can say no")
	y.assertEveryoneAt(0)
	assert.Equal(t, y.A.ID(), y.holder())
}

func TestEveryoneEndsWithTheLastPositionBeforeARelease(t *testing.T) {
	y := newYard(t, 0)
	y.take(y.A)
	y.Settle()
	y.A.Link.Up.LoseDatagrams(true)
	*y.x(y.A) = 7
	require.NoError(t, replica.ReleaseControl(y.A.World, y.A.Replica(y.crate)))
	*y.x(y.A) = 8
	y.assertEveryoneAt(7)
	assert.Zero(t, y.holder())
}

func TestControlEndsOnDisconnectOrIdlenessAndTheObjectStays(t *testing.T) {
	y := newYard(t, 20)
	y.take(y.A)
	for range 60 {
		*y.x(y.A)++
		y.Step(1)
	}
	y.Step(15)
	assert.Equal(t, y.A.ID(), y.holder(), "moving keeps it")
	y.assertEveryoneAt(60)
	assert.Equal(t, "server 1, A 1, B 1, C 1, server 0, A 0, B 0, C 0", y.holders.Take())

	y.take(y.B)
	y.Until(func() bool { return y.holder() == y.B.ID() })
	y.B.Close()
	y.Step(8)
	assert.Zero(t, y.holder())
	y.assertEveryoneAt(60)
}

func TestTheServerValidatesAHoldersMovesAndCanEndControl(t *testing.T) {
	y := newYard(t, 0)
	y.kind.ValidateMove(y.World, func(w replica.Write[components.Transform]) error {
		if w.Now.Position.X > 10 {
			return errors.New("through the fence")
		}
		return nil
	})
	y.take(y.A)
	for _, x := range []float32{10, 11} {
		*y.x(y.A) = x
		y.assertEveryoneAt(10)
	}
	require.NoError(t, replica.ReleaseControl(y.World, y.crate))
	*y.x(y.A) = 5
	y.assertEveryoneAt(10)
}

func TestAMoveMadeBeforeTheGrantArrivesSurvivesARelease(t *testing.T) {
	for _, ticksHeld := range []int{0, 2} {
		y := newYard(t, 0)
		y.take(y.A)
		y.Step(ticksHeld)
		*y.x(y.A) = 7
		require.NoError(t, replica.ReleaseControl(y.A.World, y.A.Replica(y.crate)))
		y.assertEveryoneAt(7)
		assert.Zero(t, y.holder())
	}
}

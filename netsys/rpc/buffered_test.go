package rpc_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// wall is an entity that the server paints and any client tags.
type wall struct {
	*fixture.Stage
	*fixture.Journal
	kind  *replica.Kind
	paint *rpc.MulticastMethod[string]
	tag   *rpc.RelayMethod[string]
	e     ecs.Entity
}

func newWall(t *testing.T) wall {
	s, kind, j := newGame()
	paint := rpc.Multicast[string](s, "Paint", rpc.Reliable, rpc.Buffered)
	tag := rpc.Relay[string](s, "Tag", rpc.Reliable, rpc.Buffered, rpc.AnyCaller)
	m := fixture.New(t, s, func(w *ecs.World) {
		kind.OnSpawn(w, func(ecs.Entity) { j.Note(w, "spawn") })
		paint.Handle(w, fixture.Record[string](j))
		tag.Handle(w, func(c rpc.Call, text string) error { j.Note(w, text, "by", c.From); return nil })
	})
	return wall{m, j, kind, paint, tag, m.Spawn(kind, components.Nobody())}
}

// newcomer returns what a client that joins now runs.
func (m wall) newcomer() string {
	m.Settle()
	m.Take()
	m.Join()
	m.Settle()
	return m.Take()
}

func TestBufferedCallsReachLaterObserversOnceAndInOrder(t *testing.T) {
	m := newWall(t)
	second := m.Spawn(m.kind, components.Nobody())
	require.NoError(t, m.paint.Call(m.World, m.e, "red"))
	require.NoError(t, m.tag.Call(m.B.World, m.B.Replica(second), rpc.All, "hi"))
	m.Settle()
	require.NoError(t, m.paint.Call(m.World, m.e, "blue"))
	assert.Equal(t, "D spawn, D spawn, D red, D hi by 2, D blue", m.newcomer())

	require.NoError(t, replica.Hide(m.World, m.e, m.C.ID()))
	m.Settle()
	require.NoError(t, replica.Show(m.World, m.e, m.C.ID()))
	require.NoError(t, m.paint.Call(m.World, m.e, "green"))
	m.Settle()
	assert.Equal(t, "server green, A green, B green, C spawn, C red, C blue, C green, D green", m.Take())
}

func TestABufferedCallLastsUntilClearedOrItsSenderOrEntityGoes(t *testing.T) {
	m := newWall(t)
	require.NoError(t, m.paint.Call(m.World, m.e, "red"))
	for _, c := range []*matchtest.Client{m.A, m.B} {
		require.NoError(t, m.tag.Call(c.World, c.Replica(m.e), rpc.Others, "hi"))
		m.Settle()
	}
	m.A.Close()
	assert.Equal(t, "D spawn, D red, D hi by 2", m.newcomer())
	m.paint.ClearBuffered(m.World, m.e)
	assert.Equal(t, "E spawn, E hi by 2", m.newcomer())
	m.tag.ClearBuffered(m.World, m.e)
	assert.Equal(t, "F spawn", m.newcomer())

	require.NoError(t, m.paint.Call(m.World, m.e, "blue"))
	m.World.Despawn(m.e)
	m.Settle()
	m.Spawn(m.kind, components.Nobody())
	assert.Equal(t, "G spawn", m.newcomer())
}

func TestAFullBufferIsAnErrorAndLosesNothing(t *testing.T) {
	m := newWall(t)
	for range 256 {
		require.NoError(t, m.paint.Call(m.World, m.e, "coat"))
	}
	assert.Contains(t, requireDrop(t, netsys.DropOverLimit, m.paint.Call(m.World, m.e, "extra")), "ClearBuffered")
	assert.Equal(t, "D spawn"+strings.Repeat(", D coat", 256), m.newcomer())
	m.paint.ClearBuffered(m.World, m.e)
	assert.NoError(t, m.paint.Call(m.World, m.e, "fresh"))
}

func TestABufferedRelayRefusesTargetsThatNoNewcomerIsPartOf(t *testing.T) {
	m := newWall(t)
	for _, to := range []rpc.Target{rpc.Owner, rpc.Master, rpc.Peers(1)} {
		assert.ErrorContains(t, m.tag.Call(m.A.World, m.A.Replica(m.e), to, "hi"), "a buffered relay goes to all")
	}
}

package rpc_test

import (
	"errors"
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
)

func TestAMulticastReachesOnlyReadyObservers(t *testing.T) {
	type score struct{ Points int }
	s, tank, j := newGame()
	replica.Declare[score](s, "Score")
	horn, news := rpc.Multicast[string](s, "Horn", rpc.Reliable), rpc.Message[string](s, "News", rpc.Reliable)
	m := fixture.New(t, s, func(w *ecs.World) {
		if !fixture.IsServer(w) {
			horn.Handle(w, fixture.Record[string](j))
			news.Handle(w, fixture.Record[string](j))
		}
	})
	loading, loaded := m.JoinLoading()
	e, gone := m.Spawn(tank, components.Nobody(), ecs.With(score{1})), m.Spawn(tank, components.Nobody())
	require.NoError(t, replica.Hide(m.World, e, m.B.ID()))
	require.NoError(t, errors.Join(horn.Call(m.World, e, "early"), news.Broadcast(m.World, "news")))
	m.Settle()
	assert.Equal(t, "A early, A news, B news, C early, C news", j.Take())
	assert.Zero(t, loading.Stats().Entities)
	assert.Empty(t, m.Server.Stats().Calls["Horn"].Dropped, "a server needs no handler for a multicast")

	ecs.Set(m.World, e, score{2})
	m.World.Despawn(gone)
	loaded()
	m.Await(loading)
	assert.Equal(t, score{2}, *fixture.Seen[score](t, loading, e))
	assert.Equal(t, 1, loading.Stats().Entities)
	require.NoError(t, horn.Call(m.World, e, "late"))
	m.Settle()
	assert.Equal(t, "A late, C late, D late", j.Take())
}

func TestAMulticastSkipsWhoeverOwnedTheEntityAtTheCall(t *testing.T) {
	for _, delivery := range []rpc.Delivery{rpc.Reliable, rpc.Unreliable} {
		s, tank, j := newGame()
		flash := rpc.Multicast[int](s, "Flash", delivery, rpc.SkipOwner)
		m := fixture.New(t, s, func(w *ecs.World) { flash.Handle(w, fixture.Record[int](j)) })
		e := m.Spawn(tank, fixture.Owner(m.A))
		require.NoError(t, flash.Call(m.World, e, 1))
		require.NoError(t, replica.SetOwner(m.World, e, fixture.Owner(m.B)))
		require.NoError(t, flash.Call(m.World, e, 2))
		m.Settle()
		assert.Equal(t, "server 1, server 2, A 2, B 1, C 1, C 2", j.Take())
	}
}

func TestACallOnAnEntityThatIsNotSpawnedIsAnError(t *testing.T) {
	s, tank, j := newGame()
	horn := rpc.Multicast[int](s, "Horn", rpc.Reliable)
	m := fixture.New(t, s, func(w *ecs.World) { horn.Handle(w, fixture.Record[int](j)) })
	despawned := m.Spawn(tank, components.Nobody())
	m.World.Despawn(despawned)
	for _, e := range []ecs.Entity{{}, m.World.Spawn(), despawned} {
		assert.Contains(t, requireDrop(t, netsys.DropUnknownEntity, horn.Call(m.World, e, 1)), "is not spawned")
	}
	m.Settle()
	assert.Empty(t, j.Take())
}

func TestAClientsMulticastRunsOnItselfAndIsLoggedOncePerMethod(t *testing.T) {
	s, tank, j := newGame()
	horn, flash := rpc.Multicast[int](s, "Horn", rpc.Reliable), rpc.Multicast[int](s, "Flash", rpc.Reliable)
	m := fixture.New(t, s, func(w *ecs.World) {
		horn.Handle(w, fixture.Record[int](j))
		flash.Handle(w, fixture.Record[int](j))
	})
	e := m.A.Replica(m.Spawn(tank, fixture.Owner(m.A)))
	for range 2 {
		require.NoError(t, errors.Join(horn.Call(m.A.World, e, 1), flash.Call(m.A.World, e, 2)))
		m.Step(200)
	}
	assert.Equal(t, "A 1, A 2, A 1, A 2", j.Take())
	lines := m.Lines("a client's multicast runs only on that client")
	require.Len(t, lines, 2)
	assert.Contains(t, lines[0], "method=Horn")
	assert.Contains(t, lines[1], "method=Flash")
}

func TestOneCallOnEachPlayerRunsNSquaredTimes(t *testing.T) {
	const players = 12
	s, player, _ := newGame()
	sky := replica.DeclareKind(s, "Sky", replica.AlwaysVisible)
	night, dusk := rpc.Multicast[bool](s, "Night", rpc.Reliable), rpc.Message[bool](s, "Dusk", rpc.Reliable)
	var runs int
	count := each[bool](func(string) { runs++ })
	m := matchtest.New(t, tickwire.Game{Schema: s, Client: func(c *tickwire.Client) error {
		night.Handle(c.World, count)
		dusk.Handle(c.World, count)
		return nil
	}})
	w := m.Server.World
	sky.Spawn(w, components.Server())
	for range players {
		player.Spawn(w, fixture.Owner(m.Join()))
	}
	runsOf := func(err error) int {
		require.NoError(t, err)
		runs = 0
		m.Step(2)
		return runs
	}
	var err error
	for e := range player.All(w) {
		err = errors.Join(err, night.Call(w, e, true))
	}
	assert.Equal(t, players*players, runsOf(err))
	first, _ := player.One(w)
	assert.Equal(t, players, runsOf(night.Call(w, first, true)))
	scene, _ := sky.One(w)
	assert.Equal(t, players, runsOf(night.Call(w, scene, true)))
	assert.Equal(t, players, runsOf(dusk.Broadcast(w, true)))
}

func TestAClientCallGoesToChosenObservers(t *testing.T) {
	s, tank, j := newGame()
	hint := rpc.Client[int](s, "Hint", rpc.Reliable)
	m := fixture.New(t, s, func(w *ecs.World) { hint.Handle(w, fixture.Record[int](j)) })
	e := m.Spawn(tank, fixture.Owner(m.A))
	require.NoError(t, hint.CallOn(m.World, e, 1, m.B.ID(), m.C.ID()))
	m.Settle()
	assert.Equal(t, "B 1, C 1", j.Take())

	require.NoError(t, replica.Hide(m.World, e, m.C.ID()))
	requireDrop(t, netsys.DropNotReady, hint.CallOn(m.World, e, 2, 99, m.B.ID(), m.C.ID()))
	requireDrop(t, netsys.DropWrongSide, hint.CallOn(m.A.World, m.A.Replica(e), 3, m.B.ID()))
	m.Settle()
	assert.Equal(t, "B 2", j.Take())
}

func TestAMessageGoesEitherWayWithoutAnEntity(t *testing.T) {
	for _, delivery := range []rpc.Delivery{rpc.Reliable, rpc.Unreliable} {
		s, _, j := newGame()
		chat := rpc.Message[string](s, "Chat", delivery)
		m := fixture.New(t, s, func(w *ecs.World) {
			chat.Handle(w, func(c rpc.Call, text string) error {
				assert.True(t, c.Entity.IsZero())
				j.Note(w, text, c.From)
				return nil
			})
		})
		after := func(err error) string {
			require.NoError(t, err)
			m.Settle()
			return j.Take()
		}
		require.NoError(t, replica.Subscribe(m.World, m.C.ID(), 5))
		assert.Equal(t, "server up 2", after(chat.Send(m.B.World, "up")))
		assert.Equal(t, "B one 0", after(chat.SendTo(m.World, "one", m.B.ID())))
		assert.Equal(t, "A some 0, C some 0", after(chat.SendTo(m.World, "some", m.C.ID(), m.A.ID())))
		assert.Equal(t, "B once 0", after(chat.SendTo(m.World, "once", m.B.ID(), m.B.ID())))
		assert.Empty(t, after(chat.SendTo(m.World, "none")))
		assert.Equal(t, "C team 0", after(chat.SendToGroup(m.World, "team", 5)))
		assert.Empty(t, after(chat.SendToGroup(m.World, "empty team", 6)))
		assert.Equal(t, "A all 0, B all 0, C all 0", after(chat.Broadcast(m.World, "all")))
		requireDrop(t, netsys.DropWrongSide, chat.Send(m.World, ""))
		requireDrop(t, netsys.DropWrongSide, chat.Broadcast(m.A.World, ""))
	}
}

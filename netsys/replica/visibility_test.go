package replica_test

import (
	"errors"
	"fmt"
	"slices"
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
	"github.com/tickwire/tickwire/netsys/schema"
)

// observersOf settles, and returns the clients that have an entity, such as "AC".
func observersOf(t *testing.T, m *fixture.Stage, e ecs.Entity, errs ...error) (sides string) {
	t.Helper()
	require.NoError(t, errors.Join(errs...))
	m.Settle()
	for _, c := range m.Clients {
		assert.Equal(t, c.Sees(e), replica.Observes(m.World, c.ID(), e))
		if c.Sees(e) {
			sides += fixture.Side(c.World)
		}
	}
	return sides
}

func TestEveryoneObservesUntilGroupsOrTheGameSayOtherwise(t *testing.T) {
	s := schema.New("test")
	flag := replica.DeclareKind(s, "Flag")
	m := fixture.New(t, s, nil)
	w, e := m.World, m.Spawn(flag, components.Nobody())
	assert.Equal(t, "ABC", observersOf(t, m, e))
	assert.Equal(t, "AC", observersOf(t, m, e, replica.Hide(w, e, m.B.ID())))
	assert.Empty(t, observersOf(t, m, e, replica.SetGroup(w, e, 1)))
	assert.Equal(t, "A", observersOf(t, m, e, replica.Subscribe(w, m.A.ID(), 1), replica.Subscribe(w, m.B.ID(), 1)))
	assert.Equal(t, "ABC", observersOf(t, m, e, replica.ResetVisibility(w, e, m.B.ID()), replica.Show(w, e, m.C.ID())))
	assert.Equal(t, "BC", observersOf(t, m, e, replica.Unsubscribe(w, m.A.ID(), 1)))
	assert.Equal(t, "ABC", observersOf(t, m, e, replica.SetGroup(w, e, 0), replica.Unsubscribe(w, m.A.ID(), 0)))
}

func TestTheOwnerAlwaysObservesItsEntities(t *testing.T) {
	s := schema.New("test")
	hand, sky := replica.DeclareKind(s, "Hand", replica.Private), replica.DeclareKind(s, "Sky", replica.AlwaysVisible)
	m := fixture.New(t, s, nil)
	e, above := m.Spawn(hand, fixture.Owner(m.A)), m.Spawn(sky, components.Server())
	assert.Equal(t, "A", observersOf(t, m, e, replica.Hide(m.World, e, m.A.ID()), replica.SetGroup(m.World, e, 4)))
	assert.Equal(t, "B", observersOf(t, m, e, replica.SetOwner(m.World, e, fixture.Owner(m.B))))
	assert.Equal(t, "ABC", observersOf(t, m, above, replica.SetGroup(m.World, above, 4)))
}

func TestAClientJoinsAGroupIfTheServerAllowsAndGetsNoBytesOfOthers(t *testing.T) {
	type plan struct{ Text string }
	s := schema.New("test")
	board := replica.DeclareKind(s, "Board")
	replica.Declare[plan](s, "Plan")
	m := fixture.New(t, s, nil)
	sent := map[string][]byte{}
	for _, c := range m.Clients {
		side := fixture.Side(c.World)
		c.Link.Down.Tap(func(stream []byte, datagrams [][]byte) {
			sent[side] = slices.Concat(sent[side], stream, slices.Concat(datagrams...))
		})
	}
	e := board.Spawn(m.World, components.Nobody(), ecs.With(plan{"attack at dawn"}))
	assert.Empty(t, observersOf(t, m, e, replica.SetGroup(m.World, e, 7), replica.JoinGroup(m.A.World, 7)))
	assert.Len(t, m.Lines("AllowGroups"), 1)

	replica.AllowGroups(m.World, func(peer components.PeerID, g replica.Group) bool { return peer == m.A.ID() && g == 7 })
	assert.Equal(t, "A", observersOf(t, m, e, replica.JoinGroup(m.A.World, 7), replica.JoinGroup(m.B.World, 7)))
	assert.Empty(t, observersOf(t, m, e, replica.LeaveGroup(m.A.World, 7)))
	assert.Contains(t, string(sent["A"]), "attack at dawn")
	assert.NotContains(t, string(sent["B"]), "attack at dawn")
}

func TestAChangeOfSceneMakesClientsLoadAndDropsOldCalls(t *testing.T) {
	s, j := schema.New("test"), new(fixture.Journal)
	prop, hero := replica.DeclareKind(s, "Prop"), replica.DeclareKind(s, "Hero", replica.OutlivesScene)
	jump := rpc.Server[string](s, "Jump", rpc.Reliable)
	m := fixture.NewWith(t, s, nil, fixture.Slow())
	jump.Handle(m.World, fixture.Record[string](j))
	var loaded func()
	m.A.OnLoad(func(scene string, done func()) { j.Note(m.A.World, "loads", scene); loaded = done })
	old, kept := m.Spawn(prop, components.Nobody()), m.Spawn(hero, fixture.Owner(m.A))

	var fresh ecs.Entity
	require.NoError(t, jump.Call(m.A.World, m.A.Replica(kept), "old"))
	m.Server.ChangeScene("cave", func() error { fresh = prop.Spawn(m.World, components.Nobody()); return nil })
	m.Settle()
	assert.Equal(t, "A loads cave", j.Take())
	assert.False(t, m.World.Alive(old))
	assert.False(t, m.A.Ready() || m.Server.Peers()[0].Ready)
	assert.Equal(t, "BC", observersOf(t, m, fresh))
	assert.Equal(t, map[netsys.Drop]uint64{netsys.DropOldEpoch: 1}, m.Server.Stats().Calls["Jump"].Dropped)

	loaded()
	assert.Equal(t, "ABC", observersOf(t, m, fresh))
	require.NoError(t, jump.Call(m.A.World, m.A.Replica(kept), "new"))
	m.Settle()
	assert.Equal(t, "server new", j.Take())
}

func TestTheHostsClientSeesTheSameCallbacksAsARemoteOne(t *testing.T) {
	type fuel struct{ Litres int }
	s := schema.New("test")
	car, tank := replica.DeclareKind(s, "Car"), replica.Declare[fuel](s, "Fuel")
	horn := rpc.Multicast[int](s, "Horn", rpc.Unreliable)
	heard := map[*ecs.World][]string{}
	game := tickwire.Game{Schema: s, Client: func(c *tickwire.Client) error {
		note := func(v ...any) { heard[c.World] = append(heard[c.World], fmt.Sprint(v...)) }
		c.OnJoin(func() error { note("join"); return nil })
		car.OnSpawn(c.World, func(ecs.Entity) { note("spawn") })
		tank.OnChange(c.World, func(_ ecs.Entity, was, now fuel) { note(was, now) })
		horn.Handle(c.World, func(rpc.Call, int) error { note("horn"); return nil })
		car.OnOwnerChange(c.World, func(_ ecs.Entity, _, now components.Owner) { note(now) })
		car.OnDespawn(c.World, func(_ ecs.Entity, why replica.DespawnReason) { note(why) })
		return nil
	}}
	m := matchtest.New(t, game)
	w, remote := m.Server.World, m.Join()
	host, err := tickwire.NewClient(game, m.Server.LocalConn(), tickwire.ClientConfig{})
	require.NoError(t, err)
	var e ecs.Entity
	for _, act := range []func(){
		func() {},
		func() { e = car.Spawn(w, components.Nobody(), ecs.With(fuel{9})) },
		func() { ecs.Set(w, e, fuel{8}); require.NoError(t, horn.Call(w, e, 1)) },
		func() { require.NoError(t, replica.SetOwner(w, e, components.Server())) },
		func() { w.Despawn(e) },
	} {
		act()
		for range 5 {
			m.Step(1)
			require.NoError(t, host.Step())
		}
	}
	assert.Equal(t, []string{"join", "spawn", "{9} {8}", "horn", "the server", "destroyed"}, heard[remote.World])
	assert.Equal(t, heard[remote.World], heard[host.World])
}

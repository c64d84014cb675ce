package replica_test

import (
	"fmt"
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
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestNobodyTheServerAndEachClientAreDistinctOwners(t *testing.T) {
	s := schema.New("test")
	tank := replica.DeclareKind(s, "Tank")
	m := fixture.New(t, s, nil)
	owners := []components.Owner{components.Nobody(), components.Server(), fixture.Owner(m.A), fixture.Owner(m.B)}
	for i, owner := range owners {
		e := m.Spawn(tank, owner)
		assert.Equal(t, i, slices.Index(owners, replica.OwnerOf(m.C.World, m.C.Replica(e))))
		assert.Equal(t, owner, *fixture.Seen[components.Owner](t, m.A, e))
		_, isClient := owner.Peer()
		assert.Equal(t, i >= 2, isClient)
	}
	for _, w := range []*ecs.World{m.World, m.A.World, m.B.World} {
		mine := slices.Collect(tank.Mine(w))
		require.Len(t, mine, 1)
		assert.Equal(t, replica.Self(w), replica.OwnerOf(w, mine[0]))
	}
}

func TestEachWorldKnowsItsRoleForAnEntity(t *testing.T) {
	s := schema.New("test")
	tank := replica.DeclareKind(s, "Tank")
	m := fixture.New(t, s, nil)
	e := m.Spawn(tank, fixture.Owner(m.A))
	roles := func() []replica.Role {
		return []replica.Role{replica.RoleOf(m.World, e), replica.RoleOf(m.A.World, m.A.Replica(e)), replica.RoleOf(m.B.World, m.B.Replica(e))}
	}
	assert.Equal(t, []replica.Role{replica.Authority, replica.OwningClient, replica.SimulatedCopy}, roles())
	require.NoError(t, replica.SetOwner(m.World, e, fixture.Owner(m.B)))
	m.Settle()
	assert.Equal(t, []replica.Role{replica.Authority, replica.SimulatedCopy, replica.OwningClient}, roles())
	assert.Equal(t, replica.NoRole, replica.RoleOf(m.World, m.World.Spawn()))
	assert.Equal(t, "simulated copy", roles()[1].String())
}

func TestAComponentReachesItsAudienceAndFollowsTheOwner(t *testing.T) {
	type public struct{ N int }
	type secret struct{ N int }
	type tell struct{ N int }
	type skin struct{ N int }
	s := schema.New("test")
	tank := replica.DeclareKind(s, "Tank")
	replica.Declare[public](s, "Public")
	replica.Declare[secret](s, "Secret", replica.OwnerOnly)
	replica.Declare[tell](s, "Tell", replica.SkipOwner)
	replica.Declare[skin](s, "Skin", replica.SpawnOnly)
	m := fixture.New(t, s, nil)
	e := m.Spawn(tank, fixture.Owner(m.A), ecs.With(public{1}), ecs.With(secret{1}), ecs.With(tell{1}), ecs.With(skin{1}))
	view := func(c *matchtest.Client) string {
		p, _ := ecs.Get[public](c.World, c.Replica(e))
		s, _ := ecs.Get[secret](c.World, c.Replica(e))
		t, _ := ecs.Get[tell](c.World, c.Replica(e))
		k, _ := ecs.Get[skin](c.World, c.Replica(e))
		return fmt.Sprint(p, s, t, k)
	}
	ecs.Set(m.World, e, public{2})
	ecs.Set(m.World, e, secret{2})
	ecs.Set(m.World, e, tell{2})
	ecs.Set(m.World, e, skin{2})
	m.Settle()
	const asOwner, asOther = "&{2} &{2} <nil> &{1}", "&{2} <nil> &{2} &{1}"
	assert.Equal(t, []string{asOwner, asOther, asOther}, []string{view(m.A), view(m.B), view(m.C)})

	require.NoError(t, replica.SetOwner(m.World, e, fixture.Owner(m.B)))
	m.Settle()
	assert.Equal(t, []string{asOther, asOwner, asOther}, []string{view(m.A), view(m.B), view(m.C)})
	assert.Equal(t, "&{2} <nil> &{2} &{2}", view(m.Join()), "a newcomer's spawn is now")
	assert.True(t, m.Finish())
}

func TestAnEntityThatDoesNotChangeCostsNoBytes(t *testing.T) {
	s := schema.New("test")
	tank := replica.DeclareKind(s, "Tank")
	m := fixture.New(t, s, nil)
	m.Settle()
	traffic := func() uint64 {
		before := m.Server.Stats().Traffic.BytesSent
		m.Step(60)
		return m.Server.Stats().Traffic.BytesSent - before
	}
	empty := traffic()
	for range 100 {
		tank.Spawn(m.World, components.Nobody())
	}
	m.World.AddSystem("tremble", func(w *ecs.World) error {
		for _, at := range ecs.Each[components.Transform](w) {
			at.Position.X = float32(w.Tick()%2) * 0.001 // less than half a step
		}
		return nil
	})
	m.Step(30)
	assert.InEpsilon(t, empty, traffic(), 0.1, "only heartbeats, whose tick numbers grow")
	assert.Zero(t, m.Server.Stats().Updates)
}

func TestAChangeCallbackGetsOldAndNewOnlyWhenTheyDiffer(t *testing.T) {
	type health struct{ HP, Armour int }
	s, j := schema.New("test"), new(fixture.Journal)
	tank, hp := replica.DeclareKind(s, "Tank"), replica.Declare[health](s, "Health")
	watch := func(c *tickwire.Client) error {
		tank.OnSpawn(c.World, func(e ecs.Entity) { j.Note(c.World, "spawn", *fixture.Get[health](t, c.World, e)) })
		hp.OnChange(c.World, func(_ ecs.Entity, was, now health) { j.Note(c.World, was, now) })
		return nil
	}
	m := fixture.NewWith(t, s, nil, fixture.Slow())
	require.NoError(t, watch(m.A.Client))
	e := m.Spawn(tank, components.Nobody(), ecs.With(health{100, 5}))
	assert.Equal(t, "A spawn {100 5}", j.Take())

	fixture.Get[health](t, m.World, e).HP = 90
	m.Settle()
	assert.Equal(t, "A {100 5} {90 5}", j.Take(), "once, though the state is repeated until acknowledged")
	ecs.Set(m.World, e, health{1, 1})
	ecs.Set(m.World, e, health{90, 5})
	require.NoError(t, replica.SetOwner(m.World, e, fixture.Owner(m.A)))
	m.Settle()
	assert.Empty(t, j.Take())

	m.Join(watch)
	m.Settle()
	assert.Equal(t, "D spawn {90 5}", j.Take())
}

func TestListsMapsAndEntitiesLargerThanADatagramReplicate(t *testing.T) {
	type bag struct {
		Items  []string
		Counts map[string]int
	}
	s := schema.New("test")
	hero := replica.DeclareKind(s, "Hero")
	replica.Declare[bag](s, "Bag")
	m := fixture.NewWith(t, s, nil, matchtest.Config{Link: netsys.Conditions{Latency: 10 * time.Millisecond, Loss: 0.05}})
	e := m.Spawn(hero, components.Nobody(), ecs.With(bag{[]string{"rope"}, map[string]int{"gold": 1}}))
	held := fixture.Get[bag](t, m.World, e)
	for _, change := range []func(){
		func() { held.Items[0] = "lamp" },
		func() { held.Counts["gems"] = 2; delete(held.Counts, "gold") },
		func() { held.Items = slices.Repeat([]string{"a rather long name"}, 1000) },
		func() { held.Items[999] = "last" },
		func() { held.Items = held.Items[:1] },
	} {
		change()
		m.Step(60)
		assert.Equal(t, held, fixture.Seen[bag](t, m.A, e))
	}
	assert.True(t, m.Finish())
}

func TestAReferenceResolvesWhileItsTargetIsVisible(t *testing.T) {
	type chasing struct{ Prey components.NetID }
	s, j := schema.New("test"), new(fixture.Journal)
	wolf, deer := replica.DeclareKind(s, "Wolf"), replica.DeclareKind(s, "Deer")
	replica.Declare[chasing](s, "Chasing")
	point := rpc.Message[components.NetID](s, "Point", rpc.Reliable)
	m := fixture.New(t, s, nil)
	w := m.A.World
	look := func(id components.NetID) {
		e, ok := replica.Resolve(w, id)
		j.Note(w, ok, deer.Is(w, e))
	}
	wolf.OnSpawn(w, func(e ecs.Entity) { look(fixture.Get[chasing](t, w, e).Prey) })
	point.Handle(w, func(_ rpc.Call, id components.NetID) error { look(id); return nil })

	hunter, prey := wolf.Spawn(m.World, components.Nobody()), deer.Spawn(m.World, components.Nobody())
	id := replica.IDOf(m.World, prey)
	ecs.Set(m.World, hunter, chasing{id})
	m.Settle()
	assert.Equal(t, "A true true", j.Take(), "the target came later in the same commit")
	pointAfter := func(err error) string {
		require.NoError(t, err)
		m.Settle()
		require.NoError(t, point.Broadcast(m.World, id))
		m.Settle()
		return j.Take()
	}
	assert.Equal(t, "A false false", pointAfter(replica.Hide(m.World, prey, m.A.ID())))
	assert.Equal(t, "A true true", pointAfter(replica.Show(m.World, prey, m.A.ID())))
	m.World.Despawn(prey)
	assert.Equal(t, "A false false", pointAfter(nil))
	assert.Zero(t, replica.IDOf(m.World, prey))
}

func TestStateOutOfRangeKeepsItsLastGoodValueAndIsReportedOnce(t *testing.T) {
	s := schema.New("test")
	tank := replica.DeclareKind(s, "Tank", replica.Precision(0.5, 100))
	m := fixture.NewWith(t, s, nil, matchtest.Config{AllowFaults: true})
	e := m.Spawn(tank, components.Nobody(), ecs.With(components.At(components.Vec3{X: 99.3})))
	for range 3 {
		fixture.Get[components.Transform](t, m.World, e).Position.X += 50
		m.Settle()
	}
	assert.Equal(t, components.Vec3{X: 99.5}, fixture.Seen[components.Transform](t, m.A, e).Position)
	assert.EqualValues(t, 1, m.Server.Stats().Faults)
	assert.Len(t, m.Lines("keeps its last good value"), 1)
}

func TestADespawnCallbackReadsTheFinalPositionAndTheReason(t *testing.T) {
	s, j := schema.New("test"), new(fixture.Journal)
	shell := replica.DeclareKind(s, "Shell")
	m := fixture.New(t, s, func(w *ecs.World) {
		shell.OnDespawn(w, func(e ecs.Entity, why replica.DespawnReason) {
			j.Note(w, why, fixture.Get[components.Transform](t, w, e).Position.X)
		})
	})
	hit := func(e ecs.Entity, x float32) {
		fixture.Get[components.Transform](t, m.World, e).Position.X = x
		m.World.Despawn(e)
	}
	e := m.Spawn(shell, components.Nobody(), ecs.With(components.At(components.Vec3{X: 1})))
	require.NoError(t, replica.Hide(m.World, e, m.B.ID()))
	m.Settle()
	m.C.Close()
	hit(e, 8)
	m.Settle()
	assert.Equal(t, "B out of view 1, C disconnected 1, server destroyed 8, A destroyed 8", j.Take())

	hit(shell.Spawn(m.World, fixture.Owner(m.A)), 0.5)
	m.Step(1)
	assert.Equal(t, "server destroyed 0.5, A destroyed 0.5, B destroyed 0.5", j.Take(), "a shot at one's own feet")
}

func TestAClientsOwnDespawnIsAFaultAndStaysOnThatClient(t *testing.T) {
	s := schema.New("test")
	tank := replica.DeclareKind(s, "Tank")
	m := fixture.NewWith(t, s, nil, matchtest.Config{AllowFaults: true})
	e := m.Spawn(tank, fixture.Owner(m.A))
	m.A.World.Despawn(m.A.Replica(e))
	m.Settle()
	assert.True(t, m.B.Sees(e))
	assert.EqualValues(t, 1, m.A.Stats().Faults)
	assert.Len(t, m.Lines("only the server despawns"), 1)
}

func TestSettingsReachClientsBeforeTheirSetUp(t *testing.T) {
	type rules struct{ Laps, Teams int }
	s, j := schema.New("test"), new(fixture.Journal)
	settings := replica.DeclareSettings(s, rules{Laps: 3, Teams: 2})
	fixture.NewWith(t, s, func(w *ecs.World) { j.Note(w, settings.Get(w)) },
		matchtest.Config{Server: tickwire.ServerConfig{Settings: []byte(`{"Laps": 5}`)}})
	assert.Equal(t, "server {5 2}, A {5 2}, B {5 2}, C {5 2}", j.Take())
}

package rpc_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

func TestAFailedValidationStopsTheCallAndDisconnectsItsSender(t *testing.T) {
	s, tank, j := newGame()
	heal := rpc.Server[int](s, "Heal", rpc.Reliable)
	chat := rpc.Message[int](s, "Chat", rpc.Unreliable)
	wave := rpc.Relay[int](s, "Wave", rpc.Reliable)
	ask := rpc.Request[int, int](s, "Ask")
	check := func(_ rpc.Call, n int) error {
		if n > 100 {
			return errors.New("more than 100")
		}
		return nil
	}
	for name, call := range map[string]func(*ecs.World, ecs.Entity, int) error{
		"Heal": heal.Call,
		"Chat": func(w *ecs.World, _ ecs.Entity, n int) error { return chat.Send(w, n) },
		"Wave": func(w *ecs.World, e ecs.Entity, n int) error { return wave.Call(w, e, rpc.Others, n) },
		"Ask":  func(w *ecs.World, _ ecs.Entity, n int) error { return ask.Ask(w, n, 30, func(int, error) {}) },
	} {
		t.Run(name, func(t *testing.T) {
			m := fixture.New(t, s, onServer(func(w *ecs.World) {
				heal.Handle(w, fixture.Record[int](j))
				chat.Handle(w, fixture.Record[int](j))
				wave.Handle(w, fixture.Record[int](j))
				ask.Handle(w, func(c rpc.Call, n int) (int, error) { return 0, fixture.Record[int](j)(c, n) })
				heal.Validate(w, check)
				chat.Validate(w, check)
				wave.Validate(w, check)
				ask.Validate(w, check)
			}))
			e := m.A.Replica(m.Spawn(tank, fixture.Owner(m.A)))
			for _, n := range []int{100, 101, 1} {
				require.NoError(t, call(m.A.World, e, n))
			}
			m.Settle()
			assert.Equal(t, "server 100", j.Take())
			assert.Equal(t, &netsys.Disconnect{Reason: netsys.InvalidCall, Detail: name + " failed validation: more than 100"}, m.A.Disconnected())
			assert.Nil(t, m.B.Disconnected())
		})
	}
}

func TestAnOpenMethodTakesCallsFromAnyObserver(t *testing.T) {
	s, door, j := newGame()
	knock := rpc.Server[struct{}](s, "Knock", rpc.Reliable, rpc.AnyCaller)
	m := fixture.New(t, s, onServer(func(w *ecs.World) {
		knock.Handle(w, func(c rpc.Call, _ struct{}) error { j.Note(w, "from", c.From); return nil })
	}))
	for _, owner := range []components.Owner{fixture.Owner(m.A), fixture.Owner(m.B), components.Server(), components.Nobody()} {
		require.NoError(t, knock.Call(m.B.World, m.B.Replica(m.Spawn(door, owner)), struct{}{}))
		m.Settle()
		assert.Equal(t, "server from 2", j.Take(), "owned by %v", owner)
	}
}

func TestEveryShotRunsItsOwnHandler(t *testing.T) {
	for _, ticksBetween := range []int{0, 1} {
		s, tank, _ := newGame()
		fire, onFire := rpc.Server[struct{}](s, "Fire", rpc.Reliable), rpc.Multicast[struct{}](s, "OnFire", rpc.Reliable)
		runs := map[string]int{}
		count := each[struct{}](func(side string) { runs[side]++ })
		m := fixture.NewWith(t, s, func(w *ecs.World) {
			if onFire.Handle(w, count); fixture.IsServer(w) {
				fire.Handle(w, func(c rpc.Call, shot struct{}) error { return onFire.Call(w, c.Entity, shot) })
			}
		}, matchtest.Config{Link: netsys.Conditions{Latency: 20 * time.Millisecond, Loss: 0.1, Duplicate: 0.2}})
		e := m.A.Replica(m.Spawn(tank, fixture.Owner(m.A)))
		for range 10 {
			require.NoError(t, fire.Call(m.A.World, e, struct{}{}))
			m.Step(ticksBetween)
		}
		m.Step(90)
		assert.Equal(t, map[string]int{"server": 10, "A": 10, "B": 10, "C": 10}, runs)
	}
}

func TestAMethodBelongsToItsComponent(t *testing.T) {
	type inventory struct{ Slots uint8 }
	type equipment struct{ Worn uint8 }
	s, hero, j := newGame()
	useItem := rpc.Server[string](s, "Inventory.Use", rpc.Reliable, rpc.BoundTo(replica.Declare[inventory](s, "Inventory")))
	useGear := rpc.Server[string](s, "Equipment.Use", rpc.Reliable, rpc.BoundTo(replica.Declare[equipment](s, "Equipment")))
	m := fixture.New(t, s, onServer(func(w *ecs.World) {
		useItem.Handle(w, func(_ rpc.Call, what string) error { j.Note(w, "drinks", what); return nil })
		useGear.Handle(w, func(_ rpc.Call, what string) error { j.Note(w, "swings", what); return nil })
	}))
	e := m.Spawn(hero, fixture.Owner(m.A), ecs.With(inventory{}), ecs.With(equipment{}))
	require.NoError(t, useItem.Call(m.A.World, m.A.Replica(e), "potion"))
	require.NoError(t, useGear.Call(m.A.World, m.A.Replica(e), "sword"))
	m.Settle()
	assert.Equal(t, "server drinks potion, server swings sword", j.Take())

	ecs.Remove[equipment](m.World, e)
	require.NoError(t, useGear.Call(m.A.World, m.A.Replica(e), "axe"), "the client has not heard yet")
	m.Settle()
	assert.EqualValues(t, 1, m.Server.Stats().Calls["Equipment.Use"].Dropped[netsys.DropMissingComponent])
	detail := requireDrop(t, netsys.DropMissingComponent, useGear.Call(m.A.World, m.A.Replica(e), "axe"))
	assert.Equal(t, "entity 1 has no Equipment", detail)
	assert.Empty(t, j.Take())
}

func TestWhatAHandlerSpawnsAndCallsLeavesInItsTick(t *testing.T) {
	s, tank, j := newGame()
	shell := replica.DeclareKind(s, "Shell")
	fire, whistle := rpc.Server[int](s, "Fire", rpc.Reliable), rpc.Multicast[int](s, "Whistle", rpc.Unreliable)
	m := fixture.New(t, s, nil)
	fire.Handle(m.World, func(c rpc.Call, n int) error {
		j.Note(c.World, "fire")
		return whistle.Call(c.World, shell.Spawn(c.World, components.Nobody()), n)
	})
	shell.OnSpawn(m.B.World, func(ecs.Entity) { j.Note(m.B.World, "spawn") })
	whistle.Handle(m.B.World, fixture.Record[int](j))
	require.NoError(t, fire.Call(m.A.World, m.A.Replica(m.Spawn(tank, fixture.Owner(m.A))), 5))
	m.Step(1)
	require.Empty(t, j.Take())
	m.Step(1)
	assert.Equal(t, "server fire, B spawn, B 5", j.Take())
}

func TestAHandlerLearnsSenderTickAndEntity(t *testing.T) {
	s, tank, _ := newGame()
	fire, onFire := rpc.Server[int](s, "Fire", rpc.Reliable), rpc.Multicast[int](s, "OnFire", rpc.Reliable)
	wave := rpc.Relay[int](s, "Wave", rpc.Reliable)
	m := fixture.NewWith(t, s, nil, fixture.Slow())
	var got []rpc.Call
	keep := func(c rpc.Call, _ int) error { got = append(got, c); return nil }
	fire.Handle(m.World, keep)
	wave.Handle(m.C.World, keep)
	onFire.Handle(m.C.World, keep)
	e := m.Spawn(tank, fixture.Owner(m.B))

	var clientTick, serverTick components.Tick
	m.B.World.After(ecs.Entity{}, 1, func() {
		clientTick = m.B.World.Tick()
		assert.NoError(t, errors.Join(fire.Call(m.B.World, m.B.Replica(e), 0), wave.Call(m.B.World, m.B.Replica(e), rpc.Peers(m.C.ID()), 0)))
	})
	m.World.After(e, 15, func() {
		serverTick = m.World.Tick()
		assert.NoError(t, onFire.Call(m.World, e, 0))
	})
	m.Settle()
	assert.Equal(t, []rpc.Call{
		{World: m.World, Entity: e, From: m.B.ID(), Tick: clientTick},
		{World: m.C.World, Entity: m.C.Replica(e), From: m.B.ID(), Tick: clientTick},
		{World: m.C.World, Entity: m.C.Replica(e), From: 0, Tick: serverTick},
	}, got)
}

func TestTheServerStampsTheSenderWhateverACallClaims(t *testing.T) {
	s, _, j := newGame()
	chat := rpc.Message[struct{}](s, "Chat", rpc.Reliable)
	m := fixture.New(t, s, nil)
	chat.Handle(m.World, func(c rpc.Call, _ struct{}) error { j.Note(c.World, c.From, c.Tick <= c.World.Tick()); return nil })
	forger := m.JoinForger(nil)
	forger.Send(wire.Call{Method: forger.Method("Chat"), Origin: m.A.ID(), Made: 1 << 20})
	assert.Equal(t, "server 4 true", j.Take())
}

func TestAnEntityRecordsWhoseCallCreatedIt(t *testing.T) {
	s, tower, _ := newGame()
	build := rpc.Message[struct{}](s, "Build", rpc.Reliable)
	m := fixture.New(t, s, nil)
	var built ecs.Entity
	build.Handle(m.World, func(c rpc.Call, _ struct{}) error { built = tower.Spawn(c.World, components.Nobody()); return nil })
	require.NoError(t, build.Send(m.B.World, struct{}{}))
	m.Settle()
	require.NoError(t, replica.SetOwner(m.World, built, fixture.Owner(m.C)))
	given := m.Spawn(tower, fixture.Owner(m.A))

	late := m.Join()
	assert.Equal(t, components.NetworkIdentity{ID: 1, Kind: "Tank", Creator: fixture.Owner(m.B)}, *fixture.Seen[components.NetworkIdentity](t, late, built))
	assert.Equal(t, components.Server(), fixture.Seen[components.NetworkIdentity](t, late, given).Creator)
}

func TestAHandlersFaultIsCountedAndTheMatchGoesOn(t *testing.T) {
	s, _, j := newGame()
	do := rpc.Message[string](s, "Do", rpc.Reliable)
	m := fixture.NewWith(t, s, nil, matchtest.Config{AllowFaults: true})
	do.Handle(m.World, func(c rpc.Call, what string) error {
		switch what {
		case "panic":
			panic("out of cheese")
		case "fail":
			return errors.New("no disk")
		case "refuse":
			return rpc.Refuse("not now")
		case "fail later":
			c.After(1, func() error { return errors.New("too late") })
		}
		j.Note(c.World, what)
		return nil
	})
	for _, what := range []string{"panic", "fail", "refuse", "fail later", "work"} {
		require.NoError(t, do.Send(m.A.World, what))
	}
	m.Settle()
	assert.Equal(t, "server fail later, server work", j.Take())
	stats := m.Server.Stats()
	assert.Equal(t, netsys.CallStats{Executed: 5, Refused: 1, Failed: 2}, stats.Calls["Do"])
	assert.EqualValues(t, 3, stats.Faults)
	assert.Contains(t, m.Log(), `msg="The handler of Do failed" error="panic: out of cheese"`)
	assert.Contains(t, m.Log(), "too late")
	assert.Nil(t, m.A.Disconnected())
}

func TestAHandlerGoesOnLaterUnlessItsEntityDespawns(t *testing.T) {
	s, tank, j := newGame()
	reload := rpc.Server[string](s, "Reload", rpc.Reliable)
	m := fixture.New(t, s, nil)
	reload.Handle(m.World, func(c rpc.Call, name string) error {
		began := c.World.Tick()
		cancel := c.After(5, func() error { j.Note(c.World, name, "after", c.World.Tick()-began); return nil })
		if name == "cancelled" {
			cancel()
		}
		return nil
	})
	kept, doomed := m.Spawn(tank, fixture.Owner(m.A)), m.Spawn(tank, fixture.Owner(m.A))
	require.NoError(t, reload.Call(m.A.World, m.A.Replica(kept), "kept"))
	require.NoError(t, reload.Call(m.A.World, m.A.Replica(kept), "cancelled"))
	require.NoError(t, reload.Call(m.A.World, m.A.Replica(doomed), "doomed"))
	m.Step(3)
	require.EqualValues(t, 3, m.Server.Stats().Calls["Reload"].Executed)
	m.World.Despawn(doomed)
	m.Settle()
	assert.Equal(t, "server kept after 5", j.Take())
}

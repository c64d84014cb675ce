package behaviour_test

import (
	"errors"
	"strings"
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
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestCallsFromTheJoinCallbackFollowTheirSpawns(t *testing.T) {
	onRoughLinks(t, func(t *testing.T, m *matchtest.Match, w *ecs.World) {
		old := spawnCrate(w, 1)
		m.Step(5)
		m.Server.OnJoin(func(tickwire.Peer) error {
			return errors.Join(ring.Call(w, spawnCrate(w, 2), 1), ring.Call(w, old, 2))
		})
		c := m.Join()
		m.Step(30)
		assert.Equal(t, []string{"spawn #1 hp=1", "spawn #2 hp=2", "ring 1 hp=2", "ring 2 hp=1"}, diaryOf(c.World).read())
	})
}

func TestLastCallsRunBeforeTheDespawn(t *testing.T) {
	onRoughLinks(t, func(t *testing.T, m *matchtest.Match, w *ecs.World) {
		e := spawnCrate(w, 9)
		c := m.Join()
		for _, n := range upTo(3) {
			require.NoError(t, ring.Call(w, e, n))
		}
		w.Despawn(e)
		m.Step(60)
		assert.Equal(t, []string{"spawn #1 hp=9", "ring 1 hp=9", "ring 2 hp=9", "ring 3 hp=9", "destroyed #1 hp=9"}, diaryOf(c.World).read())
	})
}

func TestLateCallsOnADespawnedEntityAreCountedAndForgiven(t *testing.T) {
	m, w := openYard(t)
	c := m.Join()
	e := crate.Spawn(w, components.OwnedBy(c.ID()))
	m.Step(1)
	c.Link.Set(netsys.Conditions{Latency: 100 * time.Millisecond})
	made := 0
	for own := c.Replica(e); c.World.Alive(own); m.Step(1) {
		require.NoError(t, poke.Call(c.World, own, 1))
		made++
		if made == 10 {
			w.Despawn(e)
		}
	}
	m.Step(10)
	late := m.Server.Stats().Calls["Poke"].Dropped[netsys.DropDespawned]
	assert.InDelta(t, 7, late, 2, "a round trip's worth")
	assert.Len(t, ran(w, "poke"), made-int(late))
	assert.Nil(t, c.Disconnected())
}

func TestAHandlerReadsTheValueWhoseDatagramWasLost(t *testing.T) {
	m, w := openYard(t)
	e := spawnCrate(w, 0)
	c := m.Join()
	c.Link.Down.LoseDatagrams(true)
	valueOf[Health](w, e).HP = 7
	require.NoError(t, ring.Call(w, e, 1))
	m.Step(1)
	assert.Equal(t, []string{"spawn #1 hp=0", "ring 1 hp=7"}, diaryOf(c.World).read())
}

func TestGoldMovedBetweenComponentsAlwaysAddsUp(t *testing.T) {
	onRoughLinks(t, func(t *testing.T, m *matchtest.Match, w *ecs.World) {
		e := spawnCrate(w, 0, ecs.With(Purse{1000}), ecs.With(Vault{}))
		c, counts := m.Join(), map[string]int{}
		count := func(where string) {
			counts[where]++
			assert.EqualValues(t, 1000, seenBy[Purse](c, e).Gold+seenBy[Vault](c, e).Gold, where)
		}
		purse.OnChange(c.World, func(ecs.Entity, Purse, Purse) { count("the purse's callback") })
		vault.OnChange(c.World, func(ecs.Entity, Vault, Vault) { count("the vault's callback") })
		diaryOf(c.World).onCall = func(rpc.Call, int32) { count("a handler") }
		c.World.AddSystem("count", func(*ecs.World) error { count("a system"); return nil })
		for _, n := range upTo(90) {
			valueOf[Purse](w, e).Gold -= n % 7
			valueOf[Vault](w, e).Gold += n % 7
			require.NoError(t, blink.Call(w, e, n))
			m.Step(1)
		}
		assert.Len(t, counts, 4)
	})
}

func TestAnEntityThatLivesLessThanATickSpawnsWithItsLastValue(t *testing.T) {
	m, w := openYard(t)
	c := m.Join()
	e := spawnCrate(w, 0)
	valueOf[Health](w, e).HP = 10
	w.Despawn(e)
	m.Step(1)
	assert.Equal(t, []string{"spawn #1 hp=10", "destroyed #1 hp=10"}, diaryOf(c.World).read())
}

func TestTheDespawnCallbackReadsTheKillingBlow(t *testing.T) {
	m, w := openYard(t)
	e := spawnCrate(w, 100)
	c := m.Join()
	c.Link.Down.LoseDatagrams(true)
	valueOf[Health](w, e).HP = 0
	w.Despawn(e)
	m.Step(1)
	assert.Equal(t, []string{"spawn #1 hp=100", "destroyed #1 hp=0"}, diaryOf(c.World).read())
}

func TestDelayedPacketsForTheDeadLeaveItsSuccessorAlone(t *testing.T) {
	m, w := openYard(t)
	first := spawnCrate(w, 1)
	c := m.Join()
	kept := c.Replica(first)
	c.Link.Down.HoldDatagrams()
	valueOf[Health](w, first).HP = 2
	require.NoError(t, blink.Call(w, first, 1))
	m.Step(1)
	w.Despawn(first)
	m.Step(1)
	second := spawnCrate(w, 50)
	m.Step(1)
	c.Link.Down.ReleaseDatagrams()
	m.Step(3)
	assert.Equal(t, []string{"spawn #1 hp=1", "destroyed #1 hp=2", "spawn #2 hp=50"}, diaryOf(c.World).read())
	assert.Equal(t, Health{50}, *seenBy[Health](c, second))
	assert.False(t, c.World.Alive(kept))
	assert.False(t, w.Alive(first))
}

func TestAPanicInOneHandlerSparesTheRestOfTheBatch(t *testing.T) {
	m := matchtest.NewWith(t, yardGame(), matchtest.Config{AllowFaults: true})
	w := m.Server.World
	e := spawnCrate(w, 1)
	c := m.Join()
	diaryOf(c.World).onCall = func(_ rpc.Call, n int32) {
		for range ecs.Each[Health](c.World) {
			if n == 2 {
				panic("the bell cracked")
			}
		}
	}
	for _, n := range upTo(3) {
		require.NoError(t, ring.Call(w, e, n))
	}
	m.Step(2)
	assert.Equal(t, upTo(3), ran(c.World, "ring"))
	assert.EqualValues(t, 1, c.Stats().Faults)
	assert.Equal(t, 1, strings.Count(m.Log(), "the bell cracked"))
	assert.Contains(t, m.Log(), "Ring")
	next := spawnCrate(w, 2)
	m.Step(1)
	assert.True(t, c.Sees(next))
	assert.True(t, m.Finish())
}

func TestSpawningDespawningAndKickingAreSafeInsideQueriesAndCallbacks(t *testing.T) {
	m, w := openYard(t)
	var crates []ecs.Entity
	for _, hp := range upTo(6) {
		crates = append(crates, spawnCrate(w, hp))
	}
	first, kicked, broken, last := m.Join(), m.Join(), m.Join(), m.Join()
	crate.OnDespawn(w, func(ecs.Entity, replica.DespawnReason) {
		statue.Spawn(w, components.Nobody())
		m.Server.Kick(kicked.ID(), "vandal")
	})
	var visited []int32
	w.After(ecs.Entity{}, 1, func() {
		for e, h := range ecs.Each[Health](w) {
			visited = append(visited, h.HP)
			assert.NoError(t, ring.Call(w, e, h.HP))
			if h.HP%2 == 1 {
				w.Despawn(crates[h.HP])
				spawnCrate(w, 100)
			}
		}
		broken.Link.Conn().Close()
	})
	m.Until(func() bool { return visited != nil })
	assert.Equal(t, []int32{1, 3, 5}, visited)
	for _, c := range []*matchtest.Client{first, last} {
		assert.Equal(t, visited, ran(c.World, "ring"))
		assert.Equal(t, 9, c.Stats().Entities)
	}
	assert.EqualError(t, awaitGoodbye(m, kicked), "kicked: vandal")
	m.Step(2)
	assert.Len(t, m.Server.Peers(), 2)
}

func TestMethodsMatchByNameAndLayoutWhateverTheirOrder(t *testing.T) {
	ours, reordered, changed := schema.New("chat"), schema.New("chat"), schema.New("chat")
	hello, bye := rpc.Message[int32](ours, "Hello", rpc.Reliable), rpc.Message[int32](ours, "Bye", rpc.Reliable)
	theirBye, theirHello := rpc.Message[int32](reordered, "Bye", rpc.Reliable), rpc.Message[int32](reordered, "Hello", rpc.Reliable)
	rpc.Message[int32](changed, "Hello", rpc.Reliable)
	rpc.Message[string](changed, "Bye", rpc.Reliable)
	m := matchtest.New(t, tickwire.Game{Schema: ours})
	w := m.Server.World
	diaryOf(w).numbers = map[string][]int32{}
	hello.Handle(w, noteCall("hello"))
	bye.Handle(w, noteCall("bye"))

	c := m.Connect(tickwire.Game{Schema: reordered}, tickwire.ClientConfig{})
	m.Await(c)
	require.NoError(t, errors.Join(theirHello.Send(c.World, 1), theirBye.Send(c.World, 2)))
	m.Step(2)
	assert.Equal(t, []string{"hello 1", "bye 2"}, diaryOf(w).read())

	why := awaitGoodbye(m, m.Connect(tickwire.Game{Schema: changed}, tickwire.ClientConfig{}))
	assert.Equal(t, netsys.SchemaMismatch, why.Reason)
	assert.Regexp(t, `^method Bye is .*int32 on the server but .*string.* on the client$`, why.Detail)
}

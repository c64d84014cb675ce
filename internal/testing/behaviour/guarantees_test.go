package behaviour_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

func TestExactlyOnce(t *testing.T) {
	onRoughLinks(t, func(t *testing.T, m *matchtest.Match, w *ecs.World) {
		c := m.Join()
		crates := []ecs.Entity{crate.Spawn(w, components.OwnedBy(c.ID())), crate.Spawn(w, components.OwnedBy(c.ID()))}
		m.Until(func() bool { return c.Sees(crates[1]) })
		for _, n := range upTo(120) {
			e := crates[n%2]
			require.NoError(t, ring.Call(w, e, n))
			require.NoError(t, poke.Call(c.World, c.Replica(e), n))
			if n%3 == 0 {
				m.Step(1)
			}
		}
		require.True(t, m.Finish())
		assert.Equal(t, upTo(120), ran(c.World, "ring"))
		assert.Equal(t, upTo(120), ran(w, "poke"))
	})
}

func TestAtMostOnce(t *testing.T) {
	onRoughLinks(t, func(t *testing.T, m *matchtest.Match, w *ecs.World) {
		c := m.Join()
		e := crate.Spawn(w, components.OwnedBy(c.ID()))
		m.Until(func() bool { return c.Sees(e) })
		for _, n := range upTo(100) {
			// The reliable calls make datagrams wait at their gates.
			require.NoError(t, errors.Join(blink.Call(w, e, n), ring.Call(w, e, n)))
			require.NoError(t, errors.Join(nudge.Call(c.World, c.Replica(e), n), poke.Call(c.World, c.Replica(e), n)))
			m.Step(1)
		}
		m.Step(60)
		for _, numbers := range [][]int32{ran(c.World, "blink"), ran(w, "nudge")} {
			assert.InDelta(t, 75, len(numbers), 20, "a quarter are lost")
			assert.Len(t, slices.Compact(slices.Sorted(slices.Values(numbers))), len(numbers))
		}
	})
}

func TestLifetime(t *testing.T) {
	m, w := openYard(t)
	c := m.Join()
	c.Link.Down.HoldStream()
	e := spawnCrate(w, 5)
	require.NoError(t, blink.Call(w, e, 1))
	m.Step(3)
	assert.Empty(t, diaryOf(c.World).read(), "a call must not outrun the spawn")
	c.Link.Down.ReleaseStream()
	m.Step(1)
	assert.Equal(t, []string{"spawn #1 hp=5", "blink 1 hp=5"}, diaryOf(c.World).read())

	c.Link.Down.HoldDatagrams()
	require.NoError(t, blink.Call(w, e, 2))
	m.Step(1)
	require.NoError(t, ring.Call(w, e, 3))
	w.Despawn(e)
	m.Step(1)
	c.Link.Down.ReleaseDatagrams()
	m.Step(1)
	assert.Equal(t, []string{"ring 3 hp=5", "destroyed #1 hp=5"}, diaryOf(c.World).read())
	assert.EqualValues(t, 1, c.Stats().Calls["Blink"].Dropped[netsys.DropDespawned])
}

func TestStateBeforeCall(t *testing.T) {
	onRoughLinks(t, func(t *testing.T, m *matchtest.Match, w *ecs.World) {
		c := m.Join()
		e := statue.Spawn(w, components.OwnedBy(c.ID()), ecs.With(Health{}), ecs.With(Dial{}))
		m.Until(func() bool { return c.Sees(e) })
		diaryOf(c.World).onCall = func(call rpc.Call, n int32) {
			assert.GreaterOrEqual(t, valueOf[Health](c.World, call.Entity).HP, n)
		}
		diaryOf(w).onCall = func(call rpc.Call, n int32) {
			assert.GreaterOrEqual(t, valueOf[Dial](w, call.Entity).Setting, n)
		}
		for _, n := range upTo(60) {
			valueOf[Health](w, e).HP, seenBy[Dial](c, e).Setting = n, n
			require.NoError(t, errors.Join(ring.Call(w, e, n), poke.Call(c.World, c.Replica(e), n)))
			m.Step(1)
		}
		m.Until(func() bool { return len(ran(c.World, "ring")) == 60 && len(ran(w, "poke")) == 60 })
	})
}

func TestWholeEntity(t *testing.T) {
	onRoughLinks(t, func(t *testing.T, m *matchtest.Match, w *ecs.World) {
		// The health numbers the state. The purse and the vault follow it at their own paces, and
		// the vault comes and goes.
		e := spawnCrate(w, 0, ecs.With(Purse{}), ecs.With(Vault{}))
		c, newest := m.Join(), int32(0)
		for _, n := range upTo(150) {
			valueOf[Health](w, e).HP, valueOf[Purse](w, e).Gold = n, n/3
			if n/20%2 == 0 {
				ecs.Set(w, e, Vault{n / 7})
			} else {
				ecs.Remove[Vault](w, e)
			}
			m.Step(1)
			hp := seenBy[Health](c, e).HP
			require.GreaterOrEqual(t, hp, newest, "state never goes back")
			require.Equal(t, hp/3, seenBy[Purse](c, e).Gold)
			v, has := ecs.Get[Vault](c.World, c.Replica(e))
			require.Equal(t, hp/20%2 == 0, has)
			require.True(t, !has || v.Gold == hp/7)
			newest = hp
		}
		assert.Greater(t, newest, int32(100))
	})
}

func TestConvergence(t *testing.T) {
	onRoughLinks(t, func(t *testing.T, m *matchtest.Match, w *ecs.World) {
		var crates []ecs.Entity
		for range 20 {
			crates = append(crates, spawnCrate(w, 0))
		}
		clients := []*matchtest.Client{m.Join(), m.Join()}
		for range 90 {
			valueOf[Health](w, crates[w.Rand().IntN(len(crates))]).HP = w.Rand().Int32N(3)
			m.Step(1)
		}
		m.Step(60)
		for _, c := range clients {
			for _, e := range crates {
				assert.Equal(t, valueOf[Health](w, e), seenBy[Health](c, e))
			}
		}
		assert.True(t, m.Finish())
	})
}

func TestShortLife(t *testing.T) {
	onRoughLinks(t, func(t *testing.T, m *matchtest.Match, w *ecs.World) {
		c := m.Join()
		e := spawnCrate(w, 1)
		require.NoError(t, blink.Call(w, e, 1))
		valueOf[Health](w, e).HP = 2
		w.Despawn(e)
		m.Step(60)
		assert.Equal(t, []string{"spawn #1 hp=2", "blink 1 hp=2", "destroyed #1 hp=2"}, diaryOf(c.World).read())
	})
}

func TestIdentity(t *testing.T) {
	m, w := openYard(t)
	c, used := m.Join(), map[components.NetID]bool{0: true}
	for n := range 300 {
		e := spawnCrate(w, 0)
		id := replica.IDOf(w, e)
		require.False(t, used[id], "NetID %d came again", id)
		used[id] = true
		if w.Despawn(e); n%50 == 0 {
			m.Server.ChangeScene("next", nil)
		}
		m.Step(1)
	}
	m.Await(c)

	forger := joinForger(t, m)
	for _, id := range []components.NetID{0, 1, 1 << 31, math.MaxUint32} {
		forger.commit(wire.Sections{
			wire.Calls:  forger.call("Poke", wire.Call{Entity: id, Args: make([]byte, 4)}),
			wire.Writes: wire.AppendWrite(nil, wire.Write{ID: id, Component: math.MaxUint32}),
		})
	}
	forger.commit(wire.Sections{wire.Calls: callsSection(wire.Call{Method: math.MaxUint32})})
	stats := m.Server.Stats()
	assert.Equal(t, map[netsys.Drop]uint64{netsys.DropUnknownEntity: 3, netsys.DropDespawned: 1}, stats.Calls["Poke"].Dropped)
	assert.EqualValues(t, 1, stats.UnknownCalls)
}

func TestAuthority(t *testing.T) {
	m, w := openYard(t)
	honest, forger := m.Join(), joinForger(t, m)
	theirs := statue.Spawn(w, components.OwnedBy(honest.ID()), ecs.With(Dial{1}))
	own := statue.Spawn(w, components.OwnedBy(forger.id), ecs.With(Dial{1}), ecs.With(Health{1}))
	m.Step(100)
	var calls []rpc.Call
	diaryOf(w).onCall = func(c rpc.Call, _ int32) { calls = append(calls, c) }
	nine := []byte{9, 0, 0, 0}

	forger.commit(wire.Sections{wire.Calls: forger.call("Poke", wire.Call{Entity: replica.IDOf(w, theirs), Args: nine})})
	forger.commit(wire.Sections{wire.Calls: forger.call("Ring", wire.Call{Entity: replica.IDOf(w, own), Args: nine})})
	assert.Empty(t, calls)
	assert.Empty(t, ran(honest.World, "ring"))
	assert.EqualValues(t, 1, m.Server.Stats().Calls["Poke"].Dropped[netsys.DropNotOwner])
	assert.EqualValues(t, 1, m.Server.Stats().Calls["Ring"].Dropped[netsys.DropWrongSide])

	forger.write(replica.IDOf(w, theirs), "Dial", nine)
	forger.write(replica.IDOf(w, own), "Health", nine)
	forger.write(replica.IDOf(w, own), "Dial", nine)
	assert.Equal(t, Dial{1}, *valueOf[Dial](w, theirs))
	assert.Equal(t, Health{1}, *valueOf[Health](w, own))
	assert.Equal(t, Dial{9}, *valueOf[Dial](w, own), "this one it may write")

	for claim, back := range map[components.Tick]components.Tick{1: 30, math.MaxUint32: 0} {
		forger.commit(wire.Sections{
			wire.Clock: wire.AppendClock(nil, claim, 0),
			wire.Calls: forger.call("Poke", wire.Call{Entity: replica.IDOf(w, own), Args: nine, Origin: honest.ID(), Made: 2}),
		})
		assert.Equal(t, []rpc.Call{{World: w, Entity: own, From: forger.id, Tick: w.Tick() - back}}, calls)
		calls = nil
	}
}

func TestSecrecy(t *testing.T) {
	m, w := openYard(t)
	owner, rival := m.Join(), m.Join()
	toOwner, toRival := recordPath(owner.Link.Down), recordPath(rival.Link.Down)
	mine := components.OwnedBy(owner.ID())
	plain := crate.Spawn(w, mine, ecs.With(Orders{"first orders"}), ecs.With(Cargo{[]byte("public cargo")}))
	hidden := ghost.Spawn(w, mine, ecs.With(Cargo{[]byte("hidden cargo")}))
	leaving := crate.Spawn(w, mine)
	m.Step(1)
	valueOf[Orders](w, plain).Text = "second orders"
	require.NoError(t, whisper.Call(w, plain, Orders{"a whisper"}))
	require.NoError(t, parcel.Call(w, hidden, Cargo{[]byte("hidden parcel")}))
	require.NoError(t, postcard.Call(w, hidden, Cargo{[]byte("hidden postcard")}))
	require.NoError(t, replica.Hide(w, leaving, rival.ID()))
	ecs.Set(w, leaving, Cargo{[]byte("parting cargo")})
	m.Step(1)
	valueOf[Orders](w, plain).Text = "last orders"
	w.Despawn(plain)
	require.True(t, m.Finish())

	assert.Contains(t, toRival.String(), "public cargo")
	for _, secret := range []string{
		"first orders", "second orders", "last orders", "a whisper", "hidden cargo", "hidden parcel", "hidden postcard", "parting cargo",
	} {
		assert.Contains(t, toOwner.String(), secret)
		assert.NotContains(t, toRival.String(), secret)
	}
}

func TestNoStall(t *testing.T) {
	m, w := openYard(t)
	e := spawnCrate(w, 0)
	healthy, hung := m.Join(), m.Join()
	hung.Frozen = true
	for n := int32(1); len(m.Server.Peers()) == 2; n++ {
		require.Less(t, n*60_000, int32(10<<20), "the server holds too much for the client that hangs")
		valueOf[Health](w, e).HP = n
		require.NoError(t, parcel.Call(w, e, Cargo{make([]byte, 60_000)}))
		require.NoError(t, ring.Call(w, e, n))
		m.Step(1)
		require.Equal(t, upTo(n), ran(healthy.World, "ring"))
	}
	assert.Equal(t, []string{"join 1", "join 2", "leave 2 too_slow"}, diaryOf(w).read())
}

func TestSameSeedSameMatch(t *testing.T) {
	play := func(seed uint64) (sent []string) {
		m := matchtest.NewWith(t, yardGame(), matchtest.Config{Server: tickwire.ServerConfig{Seed: seed, ResumeGrace: time.Second}, Link: roughLink})
		w := m.Server.World
		var paths []*bytes.Buffer
		for range 3 {
			c := m.Join()
			paths = append(paths, recordPath(c.Link.Up), recordPath(c.Link.Down))
		}
		for _, n := range upTo(90) {
			crate.Spawn(w, components.OwnedBy(components.PeerID(1+n%3)), ecs.With(Health{n}), ecs.With(Orders{"hold"}))
			for e := range crate.All(w) {
				valueOf[Health](w, e).HP += w.Rand().Int32N(2)
				require.NoError(t, errors.Join(blink.Call(w, e, n), replica.SetGroup(w, e, replica.Group(w.Rand().IntN(3)))))
				if w.Rand().IntN(10) == 0 {
					w.Despawn(e)
				}
			}
			m.Step(1)
		}
		require.True(t, m.Finish())
		for _, p := range paths {
			sent = append(sent, fmt.Sprintf("%x", sha256.Sum256(p.Bytes())))
		}
		outcome, _ := m.Server.Outcome()
		return append(sent, outcome.StateHash)
	}
	assert.Equal(t, play(1), play(1))
	assert.NotEqual(t, play(1), play(2))
}

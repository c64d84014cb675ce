package behaviour_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

func TestALateJoinerMeetsTheWorldAsItIsNow(t *testing.T) {
	m, w := openYard(t)
	moved, destroyed := spawnCrate(w, 1), spawnCrate(w, 2)
	m.Join()
	valueOf[components.Transform](w, moved).Position.X = 12
	w.Despawn(destroyed)
	m.Step(60)
	var firstSeenAt []float32
	c := m.Join(func(c *tickwire.Client) error {
		crate.OnSpawn(c.World, func(e ecs.Entity) {
			firstSeenAt = append(firstSeenAt, valueOf[components.Transform](c.World, e).Position.X)
		})
		return nil
	})
	m.Step(5)
	assert.Equal(t, []float32{12}, firstSeenAt)
	assert.Equal(t, []string{"spawn #1 hp=1"}, diaryOf(c.World).read())
}

func TestReferencesResolveInTheFirstCallbackOrWhenTheirTargetAppears(t *testing.T) {
	m, w := openYard(t)
	a, b, third := spawnCrate(w, 1), spawnCrate(w, 2), ghost.Spawn(w, components.Nobody())
	ecs.Set(w, a, Friends{Near: replica.IDOf(w, b), Far: replica.IDOf(w, third)})
	ecs.Set(w, b, Friends{Near: replica.IDOf(w, a), Far: replica.IDOf(w, third)})
	var found []string
	c := m.Join(func(c *tickwire.Client) error {
		crate.OnSpawn(c.World, func(e ecs.Entity) {
			friends := valueOf[Friends](c.World, e)
			near, _ := replica.Resolve(c.World, friends.Near)
			_, far := replica.Resolve(c.World, friends.Far)
			found = append(found, fmt.Sprintf("near%s far=%v", healthNote(c.World, near), far))
		})
		return nil
	})
	assert.Equal(t, []string{"near hp=2 far=false", "near hp=1 far=false"}, found)
	require.NoError(t, replica.Show(w, third, c.ID()))
	m.Step(1)
	far, ok := replica.Resolve(c.World, seenBy[Friends](c, a).Far)
	require.True(t, ok)
	assert.True(t, ghost.Is(c.World, far))
}

func TestAWriteFromAnEarlierPeriodOfOwnershipIsIgnored(t *testing.T) {
	m, w := openYard(t)
	a, b := m.Join(), m.Join()
	e := statue.Spawn(w, components.OwnedBy(a.ID()), ecs.With(Dial{}))
	step := func(ticks int) {
		for range ticks {
			m.Step(1)
			require.False(t, replica.RoleOf(a.World, a.Replica(e)) == replica.OwningClient &&
				replica.RoleOf(b.World, b.Replica(e)) == replica.OwningClient, "two owners")
		}
	}
	var sent [][]byte
	step(1)
	// The datagram with a 1 is kept back, to arrive at the very end.
	a.Link.Up.LoseDatagrams(true)
	a.Link.Up.Tap(func(_ []byte, datagrams [][]byte) {
		for _, d := range datagrams {
			sent = append(sent, bytes.Clone(d))
		}
	})
	seenBy[Dial](a, e).Setting = 1
	step(1)
	a.Link.Up.Tap(nil)
	a.Link.Up.LoseDatagrams(false)
	require.NotEmpty(t, sent)

	seenBy[Dial](a, e).Setting = 2
	require.NoError(t, replica.ReleaseOwnership(a.World, a.Replica(e)))
	step(3)
	require.NoError(t, replica.RequestOwnership(b.World, b.Replica(e), nil))
	step(3)
	assert.Equal(t, Dial{2}, *seenBy[Dial](b, e))
	seenBy[Dial](b, e).Setting = 0
	step(3)
	require.NoError(t, replica.RequestOwnership(a.World, a.Replica(e), nil))
	step(3)
	assert.Equal(t, Dial{0}, *seenBy[Dial](a, e))
	require.NoError(t, a.Link.Conn().Send(nil, sent[:1]))
	step(1)
	assert.Equal(t, Dial{0}, *valueOf[Dial](w, e), "not even before the new period's first write")
	seenBy[Dial](a, e).Setting = 2
	step(3)
	require.NoError(t, a.Link.Conn().Send(nil, sent))
	step(3)
	assert.Equal(t, []Dial{{2}, {2}, {2}}, []Dial{*valueOf[Dial](w, e), *seenBy[Dial](a, e), *seenBy[Dial](b, e)})
}

func TestALeaversEntitiesGoOrPassToTheServerOnce(t *testing.T) {
	for reason, leave := range map[string]func(*matchtest.Client){
		"left":      func(c *matchtest.Client) { c.Close() },
		"timed_out": func(c *matchtest.Client) { c.Link.Cut() },
	} {
		t.Run(reason, func(t *testing.T) {
			m, w := openYard(t)
			leaver, witness := m.Join(), m.Join()
			for range 10 {
				crate.Spawn(w, components.OwnedBy(leaver.ID()))
				statue.Spawn(w, components.OwnedBy(leaver.ID()))
			}
			m.Step(1)
			worlds, despawns, handovers := []*ecs.World{w, witness.World}, map[*ecs.World]int{}, map[*ecs.World]int{}
			for _, side := range worlds {
				crate.OnDespawn(side, func(ecs.Entity, replica.DespawnReason) { despawns[side]++ })
				statue.OnOwnerChange(side, func(ecs.Entity, components.Owner, components.Owner) { handovers[side]++ })
			}
			leave(leaver)
			m.Step(400)
			assert.Equal(t, []string{"join 1", "join 2", "leave 1 " + reason}, diaryOf(w).read())
			for _, side := range worlds {
				assert.Equal(t, []int{10, 10, 10}, []int{despawns[side], handovers[side], side.Len()})
				for e := range statue.All(side) {
					assert.Equal(t, components.Server(), replica.OwnerOf(side, e))
				}
			}
		})
	}
}

func TestNothingOfTheOldSceneTakesEffectInTheNew(t *testing.T) {
	m, w := openYard(t)
	slow := m.Join()
	old := crate.Spawn(w, components.OwnedBy(slow.ID()), ecs.With(Health{1}))
	m.Step(1)
	var loaded func()
	slow.OnLoad(func(_ string, done func()) { loaded = done })
	slow.Link.Down.HoldDatagrams()
	slow.Link.Up.HoldDatagrams()
	slow.Link.Up.HoldStream()
	valueOf[Health](w, old).HP = 2
	require.NoError(t, errors.Join(blink.Call(w, old, 1), nudge.Call(slow.World, slow.Replica(old), 1), say.Send(slow.World, 1)))
	var fresh ecs.Entity
	m.Server.ChangeScene("cellar", func() error {
		fresh = spawnCrate(w, 7)
		return nil
	})
	m.Step(3)
	newcomer := m.Join()
	assert.False(t, slow.Ready())
	assert.False(t, slow.Sees(fresh))

	loaded()
	slow.Link.Up.ReleaseStream()
	m.Await(slow)
	slow.Link.Down.ReleaseDatagrams()
	slow.Link.Up.ReleaseDatagrams()
	m.Step(3)
	assert.Equal(t, []string{"spawn #1 hp=1", "destroyed #1 hp=1", "spawn #2 hp=7"}, diaryOf(slow.World).read())
	assert.Equal(t, []string{"spawn #2 hp=7"}, diaryOf(newcomer.World).read())
	assert.Equal(t, []string{"join 1", "join 2"}, diaryOf(w).read())
	assert.EqualValues(t, 1, m.Server.Stats().Calls["Say"].Dropped[netsys.DropOldEpoch])
	assert.True(t, m.Finish())
}

func TestAnEntityAtRestConvergesThoughItsLastUpdateWasLost(t *testing.T) {
	m, w := openYard(t)
	e := spawnCrate(w, 0)
	c := m.Join()
	for _, x := range upTo(5) {
		c.Link.Down.LoseDatagrams(x == 5)
		valueOf[components.Transform](w, e).Position.X = float32(x)
		m.Step(1)
	}
	require.EqualValues(t, 4, seenBy[components.Transform](c, e).Position.X)
	c.Link.Down.LoseDatagrams(false)
	m.Step(1)
	assert.EqualValues(t, 5, seenBy[components.Transform](c, e).Position.X)
}

func TestAValueThatReturnsConvergesThoughTheAcknowledgementWasLost(t *testing.T) {
	m, w := openYard(t)
	e := spawnCrate(w, 1)
	c := m.Join()
	var seen []int32
	health.OnChange(c.World, func(_ ecs.Entity, _, now Health) { seen = append(seen, now.HP) })
	m.Step(2)
	c.Link.Up.LoseDatagrams(true)
	for _, hp := range []int32{2, 1} {
		valueOf[Health](w, e).HP = hp
		m.Step(3)
	}
	assert.Equal(t, []int32{2, 1}, seen)
}

func TestAListAgreesWithAPlainModelAfterEveryKindOfEdit(t *testing.T) {
	onRoughLinks(t, func(t *testing.T, m *matchtest.Match, w *ecs.World) {
		model := upTo(5)
		e := spawnCrate(w, 0, ecs.With(Bag{upTo(5)}))
		c, history := m.Join(), [][]int32{upTo(5)}
		edits := []func([]int32, int32) []int32{
			func(s []int32, _ int32) []int32 { return s[1:] },
			func(s []int32, n int32) []int32 { return append(s, n) },
			func(s []int32, n int32) []int32 { return slices.Insert(s, 1, n) },
			func(s []int32, n int32) []int32 { s[2] = -n; return s },
		}
		for _, n := range upTo(120) {
			bag := valueOf[Bag](w, e)
			bag.Items, model = edits[n%4](bag.Items, n), edits[n%4](model, n)
			if n == 120 || w.Rand().IntN(2) == 0 {
				history = append(history, slices.Clone(model))
				m.Step(1)
				require.Contains(t, history, seenBy[Bag](c, e).Items)
			}
		}
		m.Step(30)
		assert.Equal(t, model, valueOf[Bag](w, e).Items)
		assert.Equal(t, model, seenBy[Bag](c, e).Items)
	})
}

func TestNaNIsReportedOnceAndTheValueRecovers(t *testing.T) {
	m := matchtest.NewWith(t, yardGame(), matchtest.Config{AllowFaults: true})
	w := m.Server.World
	e := spawnCrate(w, 0, ecs.With(Heat{20}))
	c := m.Join()
	valueOf[Heat](w, e).Degrees = float32(math.NaN())
	m.Step(200)
	assert.Equal(t, Heat{20}, *seenBy[Heat](c, e))
	assert.EqualValues(t, 1, m.Server.Stats().Faults)
	assert.Equal(t, 1, strings.Count(m.Log(), "Replicating Heat"))
	assert.Zero(t, m.Server.Stats().Updates)
	valueOf[Heat](w, e).Degrees = 21
	m.Step(1)
	assert.Equal(t, Heat{21}, *seenBy[Heat](c, e))
}

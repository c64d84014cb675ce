package behaviour_test

import (
	"strings"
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
)

// spawnFreight fills a world with crates of some bytes each.
func spawnFreight(w *ecs.World, count, size int) (all []ecs.Entity) {
	for i := range count {
		all = append(all, spawnCrate(w, int32(i), ecs.With(Cargo{noise(size, byte(i))})))
	}
	return all
}

func yardOn(t *testing.T, c tickwire.ServerConfig, link netsys.Conditions) (*matchtest.Match, *ecs.World) {
	t.Helper()
	m := matchtest.NewWith(t, yardGame(), matchtest.Config{Server: c, Link: link})
	return m, m.Server.World
}

var slowLink = netsys.Conditions{Latency: 50 * time.Millisecond, Loss: 0.05, Bandwidth: 90_000}

func TestAWorldLargerThanTheBacklogIsJoinedAtEitherRevision(t *testing.T) {
	fixture.SkipIfShort(t)
	for revision := 1; revision <= 2; revision++ {
		m, w := openYard(t)
		spawnFreight(w, 10_000, 850)
		c := m.Connect(yardGame(), tickwire.ClientConfig{Revision: revision})
		m.Await(c)
		assert.Equal(t, 10_000, c.Stats().Entities)
		assert.True(t, m.Finish())
	}
}

func TestASmallWorldComesWhole(t *testing.T) {
	m, w := yardOn(t, tickwire.ServerConfig{}, slowLink)
	spawnFreight(w, 200, 1000)
	c := m.Connect(yardGame(), tickwire.ClientConfig{})
	m.Until(func() bool { return c.ViewProgress() > 0 || c.Stats().Entities > 0 })
	assert.Equal(t, 200, c.Stats().Entities)
	assert.Equal(t, 1.0, c.ViewProgress())
}

func TestALargeViewArrivesAtTheLinksPaceWhileThePlayerPlays(t *testing.T) {
	fixture.SkipIfShort(t)
	m, w := yardOn(t, tickwire.ServerConfig{}, slowLink)
	freight := spawnFreight(w, 4000, 1000)
	var own, sign ecs.Entity
	m.Server.OnJoin(func(p tickwire.Peer) error {
		own, sign = crate.Spawn(w, components.OwnedBy(p.ID), ecs.With(Health{})), signpost.Spawn(w, components.Nobody())
		return nil
	})
	c := m.Connect(yardGame(), tickwire.ClientConfig{})
	m.Until(func() bool { return c.Stats().Entities > 0 })
	assert.True(t, c.Sees(own) && c.Sees(sign), "its own entity and the one that all see come first")

	var rung int32
	progress, worstAge := 0.0, int32(0)
	for tick := int32(1); progress < 1; tick++ {
		require.Less(t, tick, int32(90*30), "4 MB take 47 s at best")
		if tick%10 == 0 {
			rung++
			require.NoError(t, ring.Call(w, freight[len(freight)-int(rung)], rung))
			require.NoError(t, blink.Call(w, freight[len(freight)-int(rung)-1], rung))
		}
		valueOf[Health](w, own).HP = tick
		m.Step(1)
		require.Nil(t, c.Disconnected())
		require.GreaterOrEqual(t, c.ViewProgress(), progress)
		progress, worstAge = c.ViewProgress(), max(worstAge, tick-seenBy[Health](c, own).HP)
	}
	assert.Equal(t, 4002, c.Stats().Entities)
	assert.Less(t, worstAge, int32(15), "its own state stays current")
	assert.True(t, m.Finish())
	assert.Equal(t, upTo(rung), ran(c.World, "ring"), "no reliable call is lost")
	assert.Empty(t, c.Stats().Calls["Blink"].Dropped, "an unreliable call does not go ahead of its entity")
}

func TestWhatHappensToEntitiesThatWaitToBeSent(t *testing.T) {
	m, w := yardOn(t, tickwire.ServerConfig{}, slowLink)
	freight := spawnFreight(w, 500, 1000)
	c := m.Connect(yardGame(), tickwire.ClientConfig{})
	m.Until(func() bool { return c.ViewProgress() > 0 })
	assert.True(t, replica.Observes(w, c.ID(), freight[499]))

	w.Despawn(freight[499])
	require.NoError(t, replica.Hide(w, freight[498], c.ID()))
	require.NoError(t, ring.Call(w, freight[497], 1))
	w.Despawn(freight[497])
	valueOf[Health](w, freight[496]).HP = -1
	w.Despawn(spawnCrate(w, -2))
	m.Until(func() bool { return c.ViewProgress() == 1 })

	lines := strings.Join(diaryOf(c.World).read(), "\n") + "\n"
	assert.NotContains(t, lines, "#500 ")
	assert.NotContains(t, lines, "#499 ")
	assert.Contains(t, lines, "spawn #498 hp=497\nspawn #501 hp=-2\nring 1 hp=497\ndestroyed #498 hp=497\ndestroyed #501 hp=-2\n")
	assert.Contains(t, lines, "spawn #497 hp=-1\n")
	assert.True(t, m.Finish())
}

func TestMassiveChangesAfterTheJoinDoNotEndTheConnection(t *testing.T) {
	fixture.SkipIfShort(t)
	for name, change := range map[string]func(w *ecs.World, freight []ecs.Entity){
		"spawns": func(w *ecs.World, _ []ecs.Entity) { spawnFreight(w, 200, 50_000) },
		"components": func(w *ecs.World, freight []ecs.Entity) {
			for _, e := range freight {
				ecs.Set(w, e, Purse{1})
			}
		},
		"large values": func(w *ecs.World, freight []ecs.Entity) {
			for _, e := range freight {
				valueOf[Cargo](w, e).Bytes[0]++
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			m, w := openYard(t)
			freight := spawnFreight(w, 200, 50_000)
			c := m.Join()
			change(w, freight)
			m.Step(5)
			require.Nil(t, c.Disconnected())
			assert.True(t, m.Finish())
		})
	}
}

func TestACommitThatTakesLongerThanTheStallLimitIsProgress(t *testing.T) {
	m, w := yardOn(t, tickwire.ServerConfig{Limits: tickwire.Limits{Timeout: time.Second}}, slowLink)
	e, c := spawnCrate(w, 1), m.Join()
	for i := range 20 {
		require.NoError(t, parcel.Call(w, e, Cargo{noise(50_000, byte(i))}))
	}
	m.Until(func() bool { return len(diaryOf(c.World).cargo) == 20 || c.Disconnected() != nil })
	assert.Nil(t, c.Disconnected())
}

func TestAMatchWaitsForTheLastPartOfItsPlayersViews(t *testing.T) {
	m, w := yardOn(t, tickwire.ServerConfig{WaitFor: 1}, slowLink)
	spawnFreight(w, 500, 1000)
	c := m.Connect(yardGame(), tickwire.ClientConfig{})
	m.Until(func() bool { return m.Server.Stats().Ticks > 0 })
	assert.Equal(t, 500, c.Stats().Entities)
}

func TestAMatchDoesNotStartForPlayersThatAreAway(t *testing.T) {
	fixture.SkipIfShort(t)
	m, w := yardOn(t, tickwire.ServerConfig{WaitFor: 1, ResumeGrace: time.Minute}, slowLink)
	spawnFreight(w, 2000, 1000)
	c := m.Connect(yardGame(), tickwire.ClientConfig{})
	m.Until(func() bool { return c.ViewProgress() > 0 })
	c.Link.Cut()
	m.Step(150 * 30)
	assert.Zero(t, m.Server.Stats().Ticks)
}

func TestALoaderMayBlockForLongerThanTheTimeout(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{Limits: tickwire.Limits{Loading: 50 * time.Second}})
	var loaded [2]func()
	block := func(i int) *matchtest.Client {
		c := m.Connect(yardGame(), tickwire.ClientConfig{Setup: func(c *tickwire.Client) error {
			c.OnLoad(func(_ string, done func()) { loaded[i] = done })
			return nil
		}})
		m.Until(func() bool { return loaded[i] != nil })
		c.Frozen = true
		return c
	}
	slow, _ := block(0), block(1)
	m.Step(40 * 30)
	slow.Frozen = false
	loaded[0]()
	m.Await(slow)
	m.Step(11 * 30)
	assert.Equal(t, 1, m.Server.Stats().Peers, "the one that never returns has lost its place")
}

package main

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

func TestARunnerMovesAtOnceAndIsNotCorrected(t *testing.T) {
	m := matchtest.NewWith(t, game, matchtest.Config{Link: netsys.Conditions{Latency: 100 * time.Millisecond}})
	ada := m.Join()
	m.Step(60) // Her clock settles.
	onServer, _ := runner.One(m.Server.World)
	onClient := ada.Replica(onServer)
	start := position(m.Server.World, onServer)

	require.NoError(t, steer.Set(ada.World, onClient, Steer{X: 1, Sprint: true}))
	m.Step(1)
	assert.InDelta(t, 0.3, position(ada.World, onClient).Distance(start), 0.02, "she has moved")
	assert.Equal(t, start, position(m.Server.World, onServer), "the server has not heard yet")

	m.Step(20)
	assert.NotEqual(t, start, position(m.Server.World, onServer))
	assert.Zero(t, ada.Stats().Corrections)
}

func TestATouchPassesItOn(t *testing.T) {
	m, it, prey := faceOff(t, 1)
	w := m.Server.World

	reachFor(t, m, it, prey)

	assert.False(t, statusOf(w, it).It)
	for _, c := range m.Clients {
		assert.Equal(t, Status{It: true, Frozen: true}, *statusOf(c.World, c.Replica(prey)))
		assert.Equal(t, News{Tagger: replica.IDOf(w, it), Tagged: replica.IDOf(w, prey)}, *ecs.Resource[News](c.World))
	}
	assert.True(t, m.Finish(), "every replica equals the server's world")
}

func TestATouchFromAfarIsRefused(t *testing.T) {
	m, it, prey := faceOff(t, 3)
	reachFor(t, m, it, prey)
	assert.True(t, statusOf(m.Server.World, it).It)
	assert.EqualValues(t, 1, m.Server.Stats().Calls["Runner.Touch"].Refused)
}

func TestOnlyAnItWhoHasCountedCanTag(t *testing.T) {
	m, it, prey := faceOff(t, 1)
	reachFor(t, m, prey, it)
	reachFor(t, m, it, prey)
	reachFor(t, m, prey, it)
	assert.True(t, statusOf(m.Server.World, prey).It)
	assert.EqualValues(t, 2, m.Server.Stats().Calls["Runner.Touch"].Refused)
}

func TestAnotherIsItWhenItLeaves(t *testing.T) {
	m, it, _ := faceOff(t, 5)
	m.Join()
	clientOf(m, it).Close()
	m.Step(5)
	var its []bool
	for e := range runner.All(m.Server.World) {
		its = append(its, statusOf(m.Server.World, e).It)
	}
	assert.ElementsMatch(t, []bool{true, false}, its)
}

// faceOff stands two runners a gap apart, and waits until It may move.
func faceOff(t *testing.T, gap float32) (m *matchtest.Match, it, prey ecs.Entity) {
	t.Helper()
	m = matchtest.New(t, game)
	m.Join()
	m.Join()
	w := m.Server.World
	both := slices.Collect(runner.All(w))
	it, prey = both[0], both[1]
	if !statusOf(w, it).It {
		it, prey = prey, it
	}
	ecs.Set(w, it, components.Transform{})
	ecs.Set(w, prey, components.At(components.Vec3{X: gap}))
	m.Until(func() bool { return *statusOf(w, it) == Status{It: true} })
	return m, it, prey
}

// reachFor has one runner's client touch another, and waits for the result.
func reachFor(t *testing.T, m *matchtest.Match, who, whom ecs.Entity) {
	t.Helper()
	c := clientOf(m, who)
	require.NoError(t, touch.Call(c.World, c.Replica(who), position(c.World, c.Replica(whom))))
	m.Step(3)
}

func clientOf(m *matchtest.Match, e ecs.Entity) *matchtest.Client {
	owner := replica.OwnerOf(m.Server.World, e)
	return m.Clients[slices.IndexFunc(m.Clients, func(c *matchtest.Client) bool { return replica.Self(c.World) == owner })]
}

package match_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/netsys"
)

func TestTheSeedFixesTheMatch(t *testing.T) {
	g := testgame.New()
	c := config(match.Sim, g.Bots()...)
	c.Players, c.Ticks = 8, 200
	c.Links = []match.Link{{Conditions: netsys.Conditions{Loss: 0.2, Jitter: 30 * time.Millisecond, Duplicate: 0.05}, Drift: 0.01}}
	first, again := play(t, g, c), play(t, g, c)
	c.Seed++
	other := play(t, g, c)

	assert.True(t, first.Converged)
	assert.Equal(t, first.Outcome, again.Outcome)
	assert.Equal(t, first.Server.Traffic, again.Server.Traffic)
	assert.Equal(t, first.Calls, again.Calls)
	assert.NotEqual(t, first.StateHash, other.StateHash)
}

func TestNoTwoBotsShareASeedAcrossMatches(t *testing.T) {
	draws := map[uint64]bool{}
	c := config(match.Sim, match.Bot{Setup: func(c *tickwire.Client) error {
		draws[c.World.Rand().Uint64()] = true
		return nil
	}})
	c.Players, c.Ticks = 4, 1
	for c.Seed = 0; c.Seed < 4; c.Seed++ {
		play(t, testgame.New(), c)
	}
	assert.Len(t, draws, 16)
}

func TestDriftChangesHowOftenAClientSteps(t *testing.T) {
	var steps []*int
	c := config(match.Sim, match.Bot{Setup: func(c *tickwire.Client) error {
		n := new(int)
		steps = append(steps, n)
		c.World.AddSystem("Count", func(*ecs.World) error { *n++; return nil }, ecs.In(ecs.Receive))
		return nil
	}})
	c.Players, c.Ticks, c.Links = 3, 1000, []match.Link{{}, {Drift: 0.02}, {Drift: -0.02}}
	assert.True(t, play(t, testgame.New(), c).Converged)
	assert.InDelta(t, 20, *steps[1]-*steps[0], 2)
	assert.InDelta(t, -20, *steps[2]-*steps[0], 2)
}

func TestAShortOutageHealsAndALongOneDropsThePlayer(t *testing.T) {
	g := testgame.New()
	c := config(match.Sim, g.Bots()[0])
	c.Players, c.Ticks = 2, 600
	c.Links = []match.Link{{}, {Outage: 2 * time.Second, OutageAt: 30}}
	short := play(t, g, c)
	assert.True(t, short.Converged)
	assert.Greater(t, short.Server.GuessedInputs, uint64(30), "the server must have missed that player's inputs")

	c.Links[1].Outage = 15 * time.Second
	long := play(t, g, c)
	assert.True(t, long.Players[0].Converged)
	assert.ErrorContains(t, long.Players[1].Err, string(netsys.TimedOut))
}

func TestAnyNumberOfJobsGivesTheSameMatch(t *testing.T) {
	g := testgame.New()
	for seed := range uint64(3) {
		c := config(match.Sim, g.Bots()...)
		c.Seed, c.Players, c.Ticks = seed, 9, 120
		c.Links = []match.Link{
			{Conditions: netsys.Conditions{Loss: 0.2, Jitter: 30 * time.Millisecond, Duplicate: 0.05}, Drift: 0.01},
			{Outage: time.Second, OutageAt: 20}, {},
		}
		one := play(t, g, c)
		for _, c.Jobs = range []int{2, 20} {
			several := play(t, g, c)
			assert.Equal(t, one.Outcome, several.Outcome, "seed %d, %d jobs", seed, c.Jobs)
			assert.Equal(t, one.Server.Traffic, several.Server.Traffic, "seed %d, %d jobs", seed, c.Jobs)
			assert.Equal(t, one.Calls, several.Calls, "seed %d, %d jobs", seed, c.Jobs)
		}
	}
}

func TestJobsStepBotsAtTheSameTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New()
		c := config(match.Sim, g.Bot("slow", func(*ecs.World, ecs.Entity) error { time.Sleep(time.Second); return nil }))
		c.Players = 4
		one := play(t, g, c)
		c.Jobs = 4
		assert.InEpsilon(t, one.Wall/4, play(t, g, c).Wall, 0.1, "in the test's own clock")
	})
}

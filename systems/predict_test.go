package systems_test

import (
	"fmt"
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
)

var hundredMilliseconds = netsys.Conditions{Latency: 50 * time.Millisecond}

func TestTheOwnerMovesBeforeTheServerHears(t *testing.T) {
	g := newRunners()
	m := matchtest.NewWith(t, g.Game, matchtest.Config{Link: hundredMilliseconds})
	c := m.Join()
	m.Step(30)
	runner := g.runnerOf(t, m, c)

	require.NoError(t, g.steer.Set(c.World, c.Replica(runner), steering{X: 1}))
	m.Step(1)

	assert.InDelta(t, 0.337, positionOf(c.World, c.Replica(runner)).X, 1e-4)
	assert.Zero(t, positionOf(m.Server.World, runner).X)
	latest, _ := replica.LatestTransform(c.World, c.Replica(runner))
	assert.Zero(t, latest.Position.X)
}

func TestEachPressAppliesOnceOnItsTickAndOnlyADisplacementCorrects(t *testing.T) {
	for _, rate := range []int{15, 60} {
		for _, link := range []netsys.Conditions{{}, hundredMilliseconds, {Latency: 100 * time.Millisecond}} {
			t.Run(fmt.Sprintf("%d Hz at %v", rate, link.Latency), func(t *testing.T) {
				g := newRunners()
				m := matchtest.NewWith(t, g.Game, matchtest.Config{Link: link, Server: tickwire.ServerConfig{TickRate: rate}})
				var pressed []components.Tick
				c := m.Join(g.play(func(w *ecs.World) steering {
					if len(pressed) == 20 || w.Tick()%7 != 0 {
						return steering{}
					}
					pressed = append(pressed, w.Tick())
					return steering{X: 1, Jump: true}
				}))
				m.Step(200)

				var applied []components.Tick
				for _, step := range stepsOf(m.Server.World) {
					if step.Jump {
						applied = append(applied, step.Tick)
					}
				}
				assert.Len(t, pressed, 20)
				assert.Equal(t, pressed, applied)
				assert.Zero(t, c.Stats().Corrections)

				runner := g.runnerOf(t, m, c)
				positionOf(m.Server.World, runner).Z = 5
				m.Step(rate)
				assert.EqualValues(t, 1, c.Stats().Corrections)
				assert.Equal(t, *positionOf(m.Server.World, runner), *positionOf(c.World, c.Replica(runner)))
			})
		}
	}
}

func TestAnUndisturbedPlayerIsRarelyCorrectedUnderLoss(t *testing.T) {
	g := newRunners()
	link := netsys.Conditions{Latency: 50 * time.Millisecond, Loss: 0.05}
	m := matchtest.NewWith(t, g.Game, matchtest.Config{Link: link})
	c := m.Join(g.play(weave))
	m.Step(10_000)

	stats := c.Stats()
	t.Logf("%d corrections in %d ticks; %d late inputs", stats.Corrections, stats.PredictedTicks, m.Server.Stats().LateInputs)
	assert.Greater(t, stats.PredictedTicks, uint64(9900))
	assert.Less(t, float64(stats.Corrections), 0.01*float64(stats.PredictedTicks))
	assert.True(t, m.Finish())
}

func TestEachKnockBackCostsOneCorrectionAndItsReplayMakesNoCalls(t *testing.T) {
	g := newRunners()
	m := matchtest.NewWith(t, g.Game, matchtest.Config{Link: hundredMilliseconds})
	c := m.Join(g.play(func(w *ecs.World) steering { return steering{X: weave(w).X, Jump: true} }))
	for range 20 {
		m.Step(50)
		positionOf(m.Server.World, g.runnerOf(t, m, c)).X += 1.2345
	}
	m.Step(50)

	fresh, replayed := 0, 0
	for _, step := range stepsOf(c.World) {
		if step.Replay {
			replayed++
		} else {
			fresh++
		}
	}
	assert.EqualValues(t, 20, c.Stats().Corrections)
	assert.Greater(t, replayed, 20)
	assert.EqualValues(t, fresh, c.Stats().Calls["Runner.Shout"].Calls)
}

func TestAMoveThatTheServerBlocksIsCorrectedThoughNothingChangedThere(t *testing.T) {
	g := newRunners()
	m := matchtest.NewWith(t, g.Game, matchtest.Config{Link: hundredMilliseconds})
	c := m.Join(g.play(func(*ecs.World) steering { return steering{X: 1} }))
	runner := g.runnerOf(t, m, c)
	m.Server.World.AddSystem("wall", func(w *ecs.World) error {
		positionOf(w, runner).X = 0
		ecs.Set(w, runner, stamina{})
		return nil
	})
	m.Step(100)

	assert.Less(t, positionOf(c.World, c.Replica(runner)).X, float32(3), "it is ahead by its lead, and no further")
}

func TestAMissingInputIsRepeatedAndSaysSoThenGivesWayToTheZeroValue(t *testing.T) {
	g := newRunners()
	m := matchtest.New(t, g.Game)
	c := m.Join(g.play(func(*ecs.World) steering { return steering{X: 1} }))
	m.Step(10)
	c.Frozen = true
	m.Step(60)

	repeated, neutral := 0, 0
	for _, step := range stepsOf(m.Server.World) {
		if step.Guessed && step.X == 1 {
			repeated++
		} else if step.Guessed {
			neutral++
		}
	}
	assert.Equal(t, 30, repeated)
	assert.Greater(t, neutral, 20)
	assert.EqualValues(t, repeated+neutral, m.Server.Stats().GuessedInputs)
}

func TestLaterDatagramsRepeatALostInput(t *testing.T) {
	g := newRunners()
	m := matchtest.NewWith(t, g.Game, matchtest.Config{Link: hundredMilliseconds})
	c := m.Join(g.play(weave))
	for range 10 {
		m.Step(10)
		c.Link.Up.DropDatagrams(1)
	}
	m.Step(10)

	assert.Zero(t, m.Server.Stats().GuessedInputs)
	assert.Zero(t, c.Stats().Corrections)
}

func TestLateInputsAreCounted(t *testing.T) {
	g := newRunners()
	m := matchtest.New(t, g.Game)
	c := m.Join(g.play(weave))
	m.Step(10)
	c.Link.Up.HoldDatagrams()
	m.Step(8)
	c.Link.Up.ReleaseDatagrams()
	m.Step(10)

	stats := m.Server.Stats()
	assert.Positive(t, stats.LateInputs)
	assert.Equal(t, stats.GuessedInputs, stats.LateInputs)
}

func TestAClientGainsNoSpeedBySendingMore(t *testing.T) {
	g := newRunners()
	m := matchtest.New(t, g.Game)
	c := m.Join(g.play(func(*ecs.World) steering { return steering{X: 1} }))
	for range 100 {
		for range 3 {
			require.NoError(t, c.Step())
		}
		m.Step(1)
	}

	assert.InDelta(t, 100*0.337, positionOf(m.Server.World, g.runnerOf(t, m, c)).X, 0.7)
}

func TestOnlyAnOwnerSetsInputs(t *testing.T) {
	g := newRunners()
	m := matchtest.New(t, g.Game)
	a, b := m.Join(), m.Join()
	runner := g.runnerOf(t, m, a)

	assert.ErrorContains(t, g.steer.Set(b.World, b.Replica(runner), steering{}), "belongs to peer 1")
	assert.ErrorContains(t, g.steer.Set(m.Server.World, runner, steering{}), "belongs to peer 1")
	assert.ErrorContains(t, g.steer.Set(a.World, a.Replica(runner), steering{X: 2}), "outside the range")

	require.NoError(t, replica.SetOwner(m.Server.World, runner, components.Server()))
	require.NoError(t, g.steer.Set(m.Server.World, runner, steering{X: 1}))
	m.Step(1)
	assert.InDelta(t, 0.337, positionOf(m.Server.World, runner).X, 1e-4, "the server steers what no client owns")
}

func TestPredictionFollowsOwnership(t *testing.T) {
	g := newRunners()
	m := matchtest.NewWith(t, g.Game, matchtest.Config{Link: hundredMilliseconds})
	a := m.Join(g.play(func(*ecs.World) steering { return steering{X: 1} }))
	b := m.Join(g.play(func(*ecs.World) steering { return steering{} }))
	m.Step(30)
	runner := g.runnerOf(t, m, a)

	require.NoError(t, replica.SetOwner(m.Server.World, runner, components.OwnedBy(b.ID())))
	handedOverAt := *positionOf(m.Server.World, runner)
	m.Step(30)

	assert.Equal(t, handedOverAt, *positionOf(m.Server.World, runner), "inputs on their way from the old owner are ignored")
	assert.InDelta(t, handedOverAt.X, positionOf(a.World, a.Replica(runner)).X, 0.005)
	assert.Equal(t, handedOverAt, *positionOf(b.World, b.Replica(runner)))
}

func TestAFastClockStaysInLineAndInputsResumeAfterALongPause(t *testing.T) {
	g := newRunners()
	m := matchtest.NewWith(t, g.Game, matchtest.Config{Link: hundredMilliseconds})
	c := m.Join(g.play(weave))
	lead := func() int { return int(c.World.Tick()) - int(m.Server.World.Tick()) }
	for range 3600 * 30 / 1000 {
		m.Step(1000)
		require.NoError(t, c.Step()) // one step too many in every thousand
		require.InDelta(t, 4, lead(), 3)
		*ecs.Resource[stepLog](c.World), *ecs.Resource[stepLog](m.Server.World) = stepLog{}, stepLog{}
	}
	assert.Zero(t, m.Server.Stats().GuessedInputs)

	c.Frozen = true
	m.Step(200)
	c.Frozen = false
	m.Step(60)
	guessed := m.Server.Stats().GuessedInputs
	m.Step(60)

	assert.Equal(t, guessed, m.Server.Stats().GuessedInputs)
	assert.InDelta(t, 4, lead(), 3)
}

func TestInputsAreOnTimeAgainAfterTheLinkChanges(t *testing.T) {
	for name, disturb := range map[string]func(*matchtest.Match, *matchtest.Client){
		"the delay grows": func(_ *matchtest.Match, c *matchtest.Client) {
			c.Link.Set(netsys.Conditions{Latency: 300 * time.Millisecond})
		},
		"the delay shrinks": func(_ *matchtest.Match, c *matchtest.Client) { c.Link.Set(netsys.Conditions{}) },
		"an outage":         func(m *matchtest.Match, c *matchtest.Client) { c.Link.Cut(); m.Step(150); c.Link.Restore() },
		"the server pauses": func(_ *matchtest.Match, c *matchtest.Client) {
			for range 150 {
				_ = c.Step()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newRunners()
			m := matchtest.NewWith(t, g.Game, matchtest.Config{Link: hundredMilliseconds})
			c := m.Join(g.play(weave))
			m.Step(60)
			disturb(m, c)
			m.Step(90)
			server, client := m.Server.Stats(), c.Stats()
			m.Step(60)

			assert.Equal(t, server.GuessedInputs, m.Server.Stats().GuessedInputs)
			assert.Equal(t, client.Corrections, c.Stats().Corrections)
			assert.InDelta(t, client.PredictedTicks+60, c.Stats().PredictedTicks, 2)
			oneWay := int(c.Stats().Traffic.RTT * 30 / time.Second / 2)
			assert.InDelta(t, oneWay+3, int(c.World.Tick())-int(m.Server.World.Tick()), 2)
		})
	}
}

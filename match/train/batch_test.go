package train_test

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/match/train"
	"github.com/tickwire/tickwire/netsys"
)

var (
	quiet = slog.New(slog.DiscardHandler)
	shout = []float32{1, 1}
)

func newBatch(t *testing.T, game tickwire.Game, env train.Env, c train.Config) *train.Batch {
	c.Logger = quiet
	b, err := train.NewBatch(game, env, c)
	require.NoError(t, err)
	t.Cleanup(b.Close)
	return b
}

func started(t *testing.T, g *testgame.Game, c train.Config) *train.Batch {
	b := newBatch(t, g.Game, g.Env(), c)
	require.NoError(t, b.Reset(map[int]uint64{0: 1}))
	return b
}

func finished(r train.Result) bool { return r.Terminated || r.Truncated }

// onTick has the server call f in one tick of play.
func onTick(g *testgame.Game, tick int, f func(*tickwire.Server) error) *testgame.Game {
	setUp := g.Server
	g.Server = func(s *tickwire.Server) error {
		played := 0
		s.World.AddSystem("test", func(*ecs.World) error {
			played++
			if played == tick {
				return f(s)
			}
			return nil
		})
		return setUp(s)
	}
	return g
}

func TestASeedRepeatsEveryObservationOnAnyNumberOfCores(t *testing.T) {
	const matches, agents = 5, 2
	for seed := range uint64(8) {
		play := func(jobs int, firstSeed uint64) (story []string) {
			g, random := testgame.New(), rand.New(rand.NewPCG(seed, 0))
			link := match.Link{
				Conditions: netsys.Conditions{
					Latency: time.Duration(random.IntN(100)) * time.Millisecond, Jitter: time.Duration(random.IntN(50)) * time.Millisecond,
					Loss: random.Float64() / 5, Burst: 3 * random.Float64(), Duplicate: random.Float64() / 10,
				},
				Outage: 200 * time.Millisecond, OutageAt: 50, Drift: (random.Float64() - 0.5) / 10,
			}
			b := newBatch(t, g.Game, g.Env(), train.Config{
				Matches: matches, Agents: agents, Bots: g.Bots(), Repeat: 1 + random.IntN(4), Ticks: 90, Links: []match.Link{link, {}}, Jobs: jobs,
			})
			actions, ended := make([]float32, 2*matches*agents), 0
			for step := range 120 {
				seeds := map[int]uint64{}
				for i := range matches {
					over := b.Results[i*agents].Truncated
					if over {
						ended++
					}
					if step == 0 || over || random.IntN(150) == 0 {
						seeds[i] = firstSeed + random.Uint64()
					}
				}
				require.NoError(t, b.Reset(seeds), "seed %d", seed)
				for i := range actions {
					actions[i] = float32(random.IntN(g.Env().Choices[i%2]))
				}
				require.NoError(t, b.Step(actions), "seed %d", seed)
				story = append(story, fmt.Sprint(b.Observations, b.Results))
			}
			assert.Positive(t, ended, "seed %d", seed)
			return story
		}
		story := play(1, 0)
		require.Equal(t, story, play(2+int(seed), 0), "seed %d", seed)
		require.NotEqual(t, story, play(1, 1), "seed %d", seed)
	}
}

func TestAnAgentHearsOfItsShoutARoundTripLater(t *testing.T) {
	for latency, ticks := range map[time.Duration]int{0: 2, 190 * time.Millisecond: 13} {
		b := started(t, testgame.New(), train.Config{Links: []match.Link{{Conditions: netsys.Conditions{Latency: latency}}}})
		steps := 0
		for ; b.Observations[1] == 0 && steps < 100; steps++ {
			require.NoError(t, b.Step(shout))
		}
		assert.Equal(t, ticks, steps, "at %v", latency)
	}
}

func TestTheLastStepHasTheScoreAndTheRewardsAddUpToIt(t *testing.T) {
	g := testgame.New()
	b := started(t, g, train.Config{Ticks: 50, Repeat: 4, Bots: g.Bots()[:1]})
	var total float64
	for !finished(b.Results[0]) {
		assert.False(t, b.Results[0].Scored)
		require.NoError(t, b.Step(shout))
		total += float64(b.Results[0].Reward)
	}
	assert.Greater(t, total, 40.0)
	last, seen := b.Results[0], slices.Clone(b.Observations)
	assert.Equal(t, train.Result{Reward: last.Reward, Truncated: true, Scored: true, Score: 100 + total, Lead: total}, last)
	assert.InDelta(t, total, seen[1], 2, "the last observation is from before the replica despawned")

	require.NoError(t, b.Step(shout))
	last.Reward = 0
	assert.Equal(t, last, b.Results[0], "a match that is over stays as it is")
	assert.Equal(t, seen, b.Observations)
}

func TestAMatchThatTheGameEndsIsTerminated(t *testing.T) {
	g := onTick(testgame.New(), 23, func(s *tickwire.Server) error { s.End("enough"); return nil })
	b := started(t, g, train.Config{Repeat: 10})
	var total float64
	for !finished(b.Results[0]) {
		require.NoError(t, b.Step(shout))
		total += float64(b.Results[0].Reward)
	}
	assert.Greater(t, total, 15.0)
	assert.Equal(t, train.Result{Reward: b.Results[0].Reward, Terminated: true, Scored: true, Score: 100 + total}, b.Results[0])
	assert.EqualValues(t, total, b.Observations[1])
}

func TestAKickedAgentIsTerminatedWhileTheOtherPlaysOn(t *testing.T) {
	g := onTick(testgame.New(), 20, func(s *tickwire.Server) error { s.Kick(s.Peers()[0].ID, "out"); return nil })
	b := started(t, g, train.Config{Agents: 2, Ticks: 60})
	for range 40 {
		require.NoError(t, b.Step(slices.Repeat(shout, 2)))
		assert.GreaterOrEqual(t, b.Results[0].Reward, float32(0), "it does not lose what it had earned")
	}
	assert.Equal(t, []train.Result{{Terminated: true}, {Reward: 1}}, b.Results)
}

func TestAWrongActionIsRefusedAndNothingIsPlayed(t *testing.T) {
	g := testgame.New()
	assert.ErrorContains(t, newBatch(t, g.Game, g.Env(), train.Config{}).Step(shout), "match 0 has not been reset")
	b, untouched := started(t, g, train.Config{}), started(t, g, train.Config{})
	assert.ErrorContains(t, b.Reset(map[int]uint64{0: 5, 1: 1}), "no match 1 in a batch of 1")
	for want, action := range map[string][]float32{
		"have 1 numbers, not 2":                                 {0},
		"action[0] is 3: it must be a whole number from 0 to 2": {3, 0},
		"action[1] is -1":                                       {0, -1},
		"action[0] is 0.5":                                      {0.5, 0},
		"action[1] is NaN":                                      {0, float32(math.NaN())},
	} {
		assert.ErrorContains(t, b.Step(action), want)
	}
	for range 5 {
		require.NoError(t, errors.Join(b.Step([]float32{2, 1}), untouched.Step([]float32{2, 1})))
	}
	assert.Equal(t, untouched.Observations, b.Observations)

	axes := newBatch(t, climbing, climbingEnv, train.Config{})
	require.NoError(t, axes.Reset(map[int]uint64{0: 1}))
	assert.ErrorContains(t, axes.Step([]float32{1.5}), "from -1 to 1")
	assert.ErrorContains(t, axes.Step([]float32{float32(math.NaN())}), "NaN")
}

// funcAgent does what a test says.
type funcAgent struct {
	observe func([]float32)
	act     func([]float32) error
}

func (a funcAgent) Observe(out []float32)      { a.observe(out) }
func (a funcAgent) Act(action []float32) error { return a.act(action) }

func TestAFaultOfTheGameIsAnErrorThatNamesIt(t *testing.T) {
	type setUp struct {
		*testgame.Game
		env    train.Env
		agent  funcAgent
		config train.Config
	}
	for want, spoil := range map[string]func(*setUp){
		"observation[2] +Inf": func(s *setUp) { s.agent.observe = func(out []float32) { out[2] = float32(math.Inf(1)) } },
		"cannot look":         func(s *setUp) { s.agent.observe = func([]float32) { panic("cannot look") } },
		"cannot move":         func(s *setUp) { s.agent.act = func([]float32) error { return errors.New("cannot move") } },
		"will not move":       func(s *setUp) { s.agent.act = func([]float32) error { panic("will not move") } },
		"no agent":            func(s *setUp) { s.env.NewAgent = func(*ecs.World) train.Agent { panic("no agent") } },
		"reward of peer":      func(s *setUp) { s.env.Reward = func(*ecs.World, components.PeerID) float64 { return math.NaN() } },
		"no reward":           func(s *setUp) { s.env.Reward = func(*ecs.World, components.PeerID) float64 { panic("no reward") } },
		"no server":           func(s *setUp) { s.Server = func(*tickwire.Server) error { panic("no server") } },
		"bad rule":            func(s *setUp) { onTick(s.Game, 9, func(*tickwire.Server) error { return errors.New("bad rule") }) },
		"could act":           func(s *setUp) { s.config.Ticks = 1 },
		"could not join":      func(s *setUp) { s.config.Links = []match.Link{{Conditions: netsys.Conditions{Loss: 1}}} },
		"broken-2 dropped out": func(s *setUp) {
			s.config.Bots = []match.Bot{s.Bot("broken", func(*ecs.World, ecs.Entity) error { return errors.New("oops") })}
		},
	} {
		t.Run(want, func(t *testing.T) {
			s := &setUp{Game: testgame.New(), config: train.Config{Ticks: 30}, agent: funcAgent{func([]float32) {}, func([]float32) error { return nil }}}
			s.env = s.Env()
			s.env.NewAgent = func(*ecs.World) train.Agent { return s.agent }
			spoil(s)
			b := newBatch(t, s.Game.Game, s.env, s.config)
			err := b.Reset(map[int]uint64{0: 7})
			for err == nil && !finished(b.Results[0]) {
				err = b.Step(shout)
			}
			assert.ErrorContains(t, err, "match 0, with the seed 7")
			assert.ErrorContains(t, err, want)
		})
	}
}

func TestAWrongSetUpIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*train.Env, *train.Config){
		"needs a Name":         func(e *train.Env, _ *train.Config) { e.Reward = nil },
		"Observations is 0":    func(e *train.Env, _ *train.Config) { e.Observations = 0 },
		"2 Choices and 1 Axes": func(e *train.Env, _ *train.Config) { e.Axes = 1 },
		"0 Choices and 0 Axes": func(e *train.Env, _ *train.Config) { e.Choices = nil },
		"Choices is [0]":       func(e *train.Env, _ *train.Config) { e.Choices = []int{0} },
		"negative":             func(_ *train.Env, c *train.Config) { c.Matches = -1 },
		"repeat is -1":         func(_ *train.Env, c *train.Config) { c.Repeat = -1 },
		"65536 players":        func(_ *train.Env, c *train.Config) { c.Matches, c.Agents = math.MaxInt, math.MaxInt },
		"numbers in all":       func(e *train.Env, c *train.Config) { e.Observations, c.Matches = 1<<20, 100 },
	} {
		g := testgame.New()
		env, config := g.Env(), train.Config{}
		spoil(&env, &config)
		_, err := train.NewBatch(g.Game, env, config)
		assert.ErrorContains(t, err, want)
	}
}

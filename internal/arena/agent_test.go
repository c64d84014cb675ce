package arena_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/match/train"
)

// The places in an observation and the options of an action, as docs/training.md lists them.
const (
	seesEnemy, seesEnemyDistance = 8, 9
	forwards, standStill         = 0, 8
	aimAhead, aimAside           = 6, 11
	useBeam                      = 2
)

func newBatch(t testing.TB, c train.Config) *train.Batch {
	c.Logger = slog.New(slog.DiscardHandler)
	b, err := train.NewBatch(arena.Game(), arena.Env(), c)
	require.NoError(t, err)
	t.Cleanup(b.Close)
	return b
}

func TestAnAgentIsRewardedForHitsAndItsVictimPays(t *testing.T) {
	rewards := func(aim float32) (shooter, victim float32) {
		b := newBatch(t, train.Config{Agents: 2, Ticks: 600, Repeat: 4, Settings: json.RawMessage(`{"Size":40}`)})
		require.NoError(t, b.Reset(map[int]uint64{0: 1}))
		for !b.Results[0].Truncated {
			course := float32(forwards)
			if b.Observations[seesEnemyDistance] < 0.2 {
				course = standStill
			}
			require.NoError(t, b.Step([]float32{course, aim, useBeam, standStill, aimAhead, 0}))
			shooter, victim = shooter+b.Results[0].Reward, victim+b.Results[1].Reward
		}
		return shooter, victim
	}
	shooter, victim := rewards(aimAhead)
	assert.Greater(t, shooter, float32(1))
	assert.InDelta(t, -shooter/2, victim, 1e-4)
	_, victim = rewards(aimAside)
	assert.Zero(t, victim)
}

func TestAnAgentDoesNotObserveAnEnemyOutOfSight(t *testing.T) {
	for distance, seen := range map[int]float32{0: 1, 5: 0} {
		b := newBatch(t, train.Config{Bots: arena.Bots()[2:], Settings: fmt.Appendf(nil, `{"Size":400,"ViewDistance":%d}`, distance)})
		require.NoError(t, b.Reset(map[int]uint64{0: 1}))
		assert.Equal(t, seen, b.Observations[seesEnemy], "at a view distance of %d", distance)
	}
}

// BenchmarkBatch shows what it costs to step many matches in turn, whose worlds do not all fit in a core's cache.
func BenchmarkBatch(b *testing.B) {
	for _, matches := range []int{1, 64} {
		b.Run(fmt.Sprint(matches), func(b *testing.B) {
			batch, choices := newBatch(b, train.Config{Matches: matches, Bots: arena.Bots()[2:]}), arena.Env().Choices
			random, actions, seeds := rand.New(rand.NewPCG(1, 1)), make([]float32, matches*len(choices)), map[int]uint64{}
			for b.Loop() {
				if len(seeds) == 0 || batch.Results[0].Truncated {
					for i := range matches {
						seeds[i] = random.Uint64()
					}
					require.NoError(b, batch.Reset(seeds))
				}
				for i := range actions {
					actions[i] = float32(random.IntN(choices[i%len(choices)]))
				}
				require.NoError(b, batch.Step(actions))
			}
			b.ReportMetric(float64(b.N*matches)/b.Elapsed().Seconds(), "steps/s")
		})
	}
}

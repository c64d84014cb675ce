package fanoutbench_test

import (
	"encoding/xml"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
)

func sweep(a, b float64, players ...int) []fanoutbench.Result {
	var results []fanoutbench.Result
	for _, n := range players {
		cost := a*float64(n) + b*float64(n*n)
		results = append(results, fanoutbench.Result{Workload: fanoutbench.Workload{Players: n}, ServerCPU: cost, PlainCPU: cost / 2})
	}
	return results
}

// measuredAs returns a sweep with the given cost at each player count.
func measuredAs(costs map[int]float64) (results []fanoutbench.Result) {
	for n, cost := range costs {
		results = append(results, fanoutbench.Result{Workload: fanoutbench.Workload{Players: n}, ServerCPU: cost})
	}
	return results
}

func TestTheFitRecoversAllThreeTerms(t *testing.T) {
	results := sweep(50, 0.2, 16, 64, 256)
	for i := range results {
		results[i].ServerCPU += 600
	}
	fit := fanoutbench.FitCost(results)
	require.NotNil(t, fit)
	assert.Equal(t, "600 + 50·N + 0.2·N² µs", fit.String())
	assert.Equal(t, 298, fit.Capacity, "298 players cost 33,261 µs and 299 cost 33,430")
	assert.True(t, fit.Extrapolated)
	assert.Empty(t, fit.Withheld)
	assert.False(t, fanoutbench.FitCost(sweep(50, 0.2, 512, 16)).Extrapolated)
}

func TestTheFitHasNoNegativeTerm(t *testing.T) {
	for _, results := range [][]fanoutbench.Result{sweep(100, -0.1, 16, 64, 256), sweep(-1, 1, 16, 64, 256), sweep(100, -0.1, 16, 64)} {
		fit := fanoutbench.FitCost(results)
		assert.Zero(t, min(fit.A, fit.B, fit.C))
		assert.InEpsilon(t, results[1].ServerCPU, fit.Cost(64), 0.2)
	}
}

func TestAFitThatTheSweepDoesNotBearOutIsWithheld(t *testing.T) {
	for want, costs := range map[string]map[int]float64{
		"it takes 3 player counts": {64: 2221, 512: 26387},
		"32 players are too far":   {8: 790, 16: 968, 32: 1360},
		"512 players are too far":  {512: 1e6, 1024: 4e6, 2048: 16e6},
		"% off at N = ":            {16: 968, 64: 9000, 128: 4184, 512: 26387},
		"measure more":             {8: 500, 16: 500, 32: 500},
	} {
		assert.Contains(t, fanoutbench.FitCost(measuredAs(costs)).Withheld, want)
		assert.NotContains(t, string(fanoutbench.Plot(measuredAs(costs))), "fit:")
	}
}

func TestAFitThatIsShownHoldsUnderNoise(t *testing.T) {
	const seed = 1
	random, truth := rand.New(rand.NewPCG(seed, 0)), fanoutbench.Fit{C: 600, A: 22, B: 0.057}
	const capacity, rounds = 589, 200
	shown := 0
	for _, counts := range [][]int{{8, 16, 32}, {16, 32, 64}, {16, 64, 256}, {16, 64, 128, 256, 384, 512}} {
		for range rounds {
			costs := map[int]float64{}
			for _, n := range counts {
				costs[n] = truth.Cost(float64(n)) * (0.95 + 0.1*random.Float64())
			}
			if fit := fanoutbench.FitCost(measuredAs(costs)); fit.Withheld == "" {
				shown++
				require.InEpsilon(t, capacity, fit.Capacity, 0.25, "seed %d: %v", seed, costs)
			}
		}
	}
	assert.Equal(t, 2*rounds, shown, "seed %d: the two sweeps that reach 256 players", seed)
}

func TestOnePlayerCountOrNoCostHasNoFit(t *testing.T) {
	assert.Nil(t, fanoutbench.FitCost(sweep(50, 0.2, 64)))
	assert.Nil(t, fanoutbench.FitCost(sweep(0, 0, 16, 64)))
}

func TestEverySweepCanBeDrawn(t *testing.T) {
	for _, results := range [][]fanoutbench.Result{sweep(50, 0.2, 256, 16, 64), sweep(50, 0, 1), sweep(0, 0, 1, 2), sweep(1e5, 0, 1, 2)} {
		for _, svg := range [][]byte{fanoutbench.Plot(results), fanoutbench.NarrowPlot(results)} {
			require.NoError(t, xml.Unmarshal(svg, new(struct{})))
			assert.NotRegexp(t, "NaN|Inf", string(svg))
		}
	}
}

package fanoutbench_test

import (
	"encoding/xml"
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

func TestTheFitRecoversBothTerms(t *testing.T) {
	fit := fanoutbench.FitCost(sweep(50, 0.2, 16, 64, 256))
	require.NotNil(t, fit)
	assert.InDelta(t, 50, fit.A, 1e-6)
	assert.InDelta(t, 0.2, fit.B, 1e-9)
	assert.Equal(t, 301, fit.Capacity, "301 players cost 33,170 µs and 302 cost 33,341")
	assert.True(t, fit.Extrapolated)
	assert.False(t, fanoutbench.FitCost(sweep(50, 0.2, 512, 16)).Extrapolated)
}

func TestTheFitHasNoNegativeTerm(t *testing.T) {
	flat := fanoutbench.FitCost(sweep(100, -0.1, 16, 64))
	assert.Zero(t, flat.B)
	assert.InDelta(t, 94, flat.A, 1)
	assert.Zero(t, fanoutbench.FitCost(sweep(-1, 1, 16, 64)).A)
}

func TestOnePlayerCountOrNoCostHasNoFit(t *testing.T) {
	assert.Nil(t, fanoutbench.FitCost(sweep(50, 0.2, 64)))
	assert.Nil(t, fanoutbench.FitCost(sweep(0, 0, 16, 64)))
}

func TestEverySweepCanBeDrawn(t *testing.T) {
	for _, results := range [][]fanoutbench.Result{sweep(50, 0.2, 256, 16), sweep(50, 0, 1), sweep(0, 0, 1, 2), sweep(1e5, 0, 1, 2)} {
		svg := fanoutbench.Plot(results)
		require.NoError(t, xml.Unmarshal(svg, new(struct{})))
		assert.NotRegexp(t, "NaN|Inf", string(svg))
	}
}

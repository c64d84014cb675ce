package fanoutbench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestARunWhoseBaselineShowsNoCostHasNoRatio(t *testing.T) {
	costing := func(costs ...time.Duration) (runs []sample) {
		for _, cpu := range costs {
			runs = append(runs, sample{serverCPU: cpu, wall: time.Second})
		}
		return runs
	}
	r := summarise(Config{Ticks: 1}, costing(1, 9, 3), costing(2, 0, 2))
	assert.Equal(t, []float64{1, 0.5, 1.5}, []float64{r.Ratio, r.RatioRange[0], r.RatioRange[1]})
	assert.Zero(t, summarise(Config{Ticks: 1}, costing(1), costing(0)).Ratio)
}

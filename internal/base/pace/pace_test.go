package pace_test

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/base/pace"
)

func TestTheClockMakesUpAFewLateTicksAndSkipsMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var clock pace.Clock
		var at []int64
		var skips []int
		start := time.Now()
		for _, work := range []time.Duration{30, 250, 0, 0, 1000, 0, 0} {
			skipped, running := clock.Wait(t.Context(), 10)
			require.True(t, running)
			at, skips = append(at, time.Since(start).Milliseconds()), append(skips, skipped)
			time.Sleep(work * time.Millisecond)
		}
		assert.Equal(t, []int64{0, 100, 350, 350, 400, 1400, 1500}, at)
		assert.Equal(t, []int{0, 0, 0, 0, 0, 9, 0}, skips)
	})
}

func TestTheClockStopsWaitingWhenItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var clock pace.Clock
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		start := time.Now()
		clock.Wait(ctx, 1)
		_, running := clock.Wait(ctx, 1)
		assert.False(t, running)
		assert.Equal(t, time.Millisecond, time.Since(start))
	})
}

func TestQuantilesAreCloseAtEveryScale(t *testing.T) {
	assert.Zero(t, new(pace.Histogram).Quantile(0.5))
	for _, unit := range []time.Duration{1, time.Microsecond, time.Second, math.MaxInt64 / 1000} {
		var h pace.Histogram
		for n := range time.Duration(1000) {
			h.Add((n + 1) * unit)
		}
		for _, q := range []float64{0.01, 0.5, 0.99} {
			assert.InEpsilon(t, q*1000*float64(unit), float64(h.Quantile(q)), 0.032, "%v of %v", q, unit)
		}
		assert.Equal(t, 1000*unit, h.Quantile(1))
	}
}

package fanoutbench_test

import (
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
)

func TestTheServerWaitsForSlowClientsAndLeavesOutTheWarmUp(t *testing.T) {
	t.Parallel()
	var sent, taken atomic.Uint32
	statuses, report := io.Pipe()
	defer statuses.Close()
	go func() {
		for range time.Tick(2 * time.Second / fanoutbench.TickRate) {
			if taken.Load() < sent.Load() {
				taken.Add(1)
			}
			if _, err := fmt.Fprintf(report, `{"Ready":true,"Newest":%d,"Received":%[1]d}`, taken.Load()); err != nil {
				return
			}
		}
	}()
	r, err := fanoutbench.MeasureForeign(t.Context(), fanoutbench.Workload{Players: 1, Pattern: fanoutbench.Scene}, 6, fanoutbench.Foreign{
		Step: func(tick components.Tick) (int, error) {
			assert.LessOrEqual(t, uint32(tick)-taken.Load(), uint32(4), "ticks on their way")
			sent.Store(uint32(tick))
			return 1, nil
		},
		CPU:      func() time.Duration { return time.Duration(sent.Load()) * time.Millisecond },
		Statuses: statuses,
	})
	require.NoError(t, err)
	assert.EqualValues(t, 6, r.Executed)
	assert.InDelta(t, 1000, r.ServerCPU, 1e-6)
}

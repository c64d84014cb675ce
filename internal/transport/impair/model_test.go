package impair_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/transport/impair"
	"github.com/tickwire/tickwire/netsys"
)

const ms = time.Millisecond

func TestLossHasTheStatedShareAndRunLength(t *testing.T) {
	for _, c := range []struct{ loss, burst, wantRun float64 }{
		{0.05, 0, 1 / 0.95}, {0.2, 4, 4}, {0.9, 2, 9},
	} {
		m := impair.New(netsys.Conditions{Loss: c.loss, Burst: c.burst}, 1, 0)
		const packets = 200_000
		var lost, runs float64
		for i, inRun := 0, false; i < packets; i++ {
			isLost := m.Send(0, 100).Copies == 0
			if isLost {
				lost++
			}
			if isLost && !inRun {
				runs++
			}
			inRun = isLost
		}
		assert.InEpsilon(t, c.loss, lost/packets, 0.05, "%+v", c)
		assert.InEpsilon(t, c.wantRun, lost/runs, 0.05, "%+v", c)
	}
}

func TestJitterAndDuplicates(t *testing.T) {
	m := impair.New(netsys.Conditions{Latency: 50 * ms, Jitter: 20 * ms, Duplicate: 0.25}, 1, 0)
	copies, first, last := 0, time.Hour, time.Duration(0)
	for range 10_000 {
		outcome := m.Send(time.Second, 100)
		for _, at := range outcome.At[:outcome.Copies] {
			copies, first, last = copies+1, min(first, at), max(last, at)
		}
	}
	assert.InEpsilon(t, 12_500, copies, 0.02)
	assert.Equal(t, 1050*ms, first.Truncate(ms))
	assert.Equal(t, 1069*ms, (last - 1).Truncate(ms))
}

func TestCappedLinkQueuesAndThenLoses(t *testing.T) {
	m := impair.New(netsys.Conditions{Bandwidth: 100_000}, 1, 0)
	for i := range time.Duration(21) {
		require.Equal(t, (i+1)*10*ms, m.Send(0, 1000).At[0])
	}
	assert.Zero(t, m.Send(0, 1000).Copies)
	assert.Equal(t, 220*ms, m.SendPaced(0, 1000).At[0])
	assert.Equal(t, 1010*ms, m.Send(time.Second, 1000).At[0])
}

func TestFlightOrdersByTimeThenByAdding(t *testing.T) {
	var f impair.DelayQueue[int]
	for i, at := range []time.Duration{3, 1, 3, 2, 9} {
		require.True(t, f.Add(at, i))
	}
	var got []int
	for p, ok := f.Take(3); ok; p, ok = f.Take(3) {
		got = append(got, p)
	}
	assert.Equal(t, []int{1, 3, 0, 2}, got)
	for range 8191 {
		require.True(t, f.Add(10, 0))
	}
	assert.False(t, f.Add(10, 0))
}

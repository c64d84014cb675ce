package bench_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
)

func TestFanoutSendsPinnedBytesAndDatagrams(t *testing.T) {
	fixture.SkipIfShort(t)
	const players, ticks = 256, 30
	// What one client is sent in those ticks. A packed header's size varies with the tick.
	want := map[string]traffic{
		"distinct/unreliable/N=256": {bytes: 4163 * ticks, datagrams: 4 * ticks}, // 4,096 a tick are arguments
		"distinct/reliable/N=256":   {bytes: 4111 * ticks},
		"same/unreliable/N=256":     {bytes: 890, datagrams: ticks},
		"same/reliable/N=256":       {bytes: 29 * ticks},
		"scene/unreliable/N=256":    {bytes: 800, datagrams: ticks},
		"scene/reliable/N=256":      {bytes: 26 * ticks},
	}
	for _, w := range workloads(players) {
		t.Run(nameOf(w), func(t *testing.T) {
			var tally fanoutbench.Tally
			r := engineRig(t, w, tally.Handler(w.Pattern))
			r.reset()
			r.step(ticks)
			assert.EqualValues(t, ticks*players*w.Calls(), tally.Executed)
			assert.Zero(t, tally.Wrong)
			each := want[nameOf(w)]
			assert.Equal(t, each.bytes*players, r.network.sent.bytes, "bytes")
			assert.Equal(t, each.datagrams*players, r.network.sent.datagrams, "datagrams")
		})
	}
}

func TestASteadyFanoutTickAllocatesNothingOnEitherSide(t *testing.T) {
	fixture.SkipIfShort(t)
	for _, w := range workloads(96) {
		t.Run(nameOf(w), func(t *testing.T) {
			var tally fanoutbench.Tally
			r := engineRig(t, w, tally.Handler(w.Pattern))
			// One long run, since an average would round a rare allocation down. A first one warms up,
			// past tick 128, at which the headers and so the buffers grow by a byte.
			const ticks = 5 * fanoutbench.TickRate
			assert.Zero(t, testing.AllocsPerRun(1, func() { r.step(ticks) }))
			assert.EqualValues(t, 2*ticks*w.Players*w.Calls(), tally.Executed)
		})
	}
}

func TestTheBaselinesDeliverEveryCallIntact(t *testing.T) {
	for _, build := range []newRig{perCallRig, batchRig} {
		for _, w := range workloads(100) {
			var tally fanoutbench.Tally
			// A baseline's checksums name no entity, like those of the pattern Same.
			build(t, w, tally.Handler(fanoutbench.Same)).step(2)
			assert.Equal(t, fanoutbench.Tally{Executed: uint64(2 * w.Players * w.Calls()), Newest: 2}, tally, nameOf(w))
		}
	}
}

package bench_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// workloads returns every pattern and delivery at each player count.
func workloads(players ...int) []fanoutbench.Workload {
	var all []fanoutbench.Workload
	for _, pattern := range []fanoutbench.Pattern{fanoutbench.Distinct, fanoutbench.Same, fanoutbench.Scene} {
		for _, delivery := range []fanoutbench.Delivery{fanoutbench.Unreliable, fanoutbench.Reliable} {
			for _, n := range players {
				all = append(all, fanoutbench.Workload{Players: n, Pattern: pattern, Delivery: delivery})
			}
		}
	}
	return all
}

func nameOf(w fanoutbench.Workload) string {
	return fmt.Sprintf("%s/%s/N=%d", w.Pattern, w.Delivery, w.Players)
}

type newRig func(testing.TB, fanoutbench.Workload, handler) *rig

// BenchmarkFanout is the engine alone, beside two baselines on the same connections. An op is a tick.
//
// server-ns is the server's whole step: making the calls, flushing them and reading acknowledgements.
// copy-ns is the part of it that the connections spend copying, where sends are large enough to time.
// client-ns is the clients' whole steps, which for both baselines is a hand-written loop.
func BenchmarkFanout(b *testing.B) {
	for _, w := range workloads(16, 64, 256, 1024) {
		b.Run(nameOf(w)+"/tickwire", func(b *testing.B) { timeFanout(b, w, engineRig) })
		b.Run(nameOf(w)+"/batch-per-observer", func(b *testing.B) { timeFanout(b, w, batchRig) })
		b.Run(nameOf(w)+"/message-per-call", func(b *testing.B) { timeFanout(b, w, perCallRig) })
	}
}

func timeFanout(b *testing.B, w fanoutbench.Workload, build newRig) {
	// The handler only counts, since any work in it would hide the difference in dispatch.
	delivered := 0
	r := build(b, w, func(rpc.Call, fanoutbench.Args) error {
		delivered++
		return nil
	})
	r.step(growTicks)
	r.reset()
	delivered = 0
	r.loop(b)

	require.Equal(b, r.ticks*w.Players*w.Calls(), delivered)
	b.ReportMetric(r.perTick(delivered), "deliveries/tick")
	b.ReportMetric(float64(r.serverTime)/float64(delivered), "server-ns/delivery")
	if copying := r.network.sent.copying; copying > 0 {
		b.ReportMetric(float64(copying)/float64(delivered), "copy-ns/delivery")
	}
	b.ReportMetric(float64(r.clientTime)/float64(delivered), "client-ns/delivery")
	b.ReportMetric(float64(r.network.sent.bytes)/float64(delivered), "B/delivery")
	b.ReportMetric(r.perTick(r.network.sent.datagrams), "datagrams/tick")
}

// BenchmarkQUIC is a second of the fanout command: real QUIC, with the clients in another process.
// Times are a whole process's CPU, and bytes are UDP payload.
func BenchmarkQUIC(b *testing.B) {
	for _, w := range workloads(16, 64, 256) {
		b.Run(nameOf(w), func(b *testing.B) {
			var r fanoutbench.Result
			for b.Loop() {
				var err error
				r, err = fanoutbench.Measure(b.Context(), fanoutbench.Config{Workload: w, Ticks: fanoutbench.TickRate, Runs: 1, Clients: clientsCommand()})
				require.NoError(b, err)
			}
			delivered := float64(r.Executed) / float64(r.Ticks)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(delivered, "deliveries/tick")
			b.ReportMetric(1000*r.ServerCPU/delivered, "server-ns/delivery")
			b.ReportMetric(1000*r.PlainCPU/float64(w.Players*w.Calls()), "plain-ns/delivery")
			b.ReportMetric(1000*r.ClientCPU/delivered, "client-ns/delivery")
			b.ReportMetric(r.BytesPerDelivery, "B/delivery")
			b.ReportMetric(r.Traffic.DatagramsOut, "datagrams/tick")
			b.ReportMetric(r.Hz, "Hz")
		})
	}
}

// BenchmarkIdleConnection is the server's live heap and stacks for each of 256 QUIC connections.
func BenchmarkIdleConnection(b *testing.B) {
	var bytes float64
	for b.Loop() {
		var err error
		bytes, err = fanoutbench.IdleMemory(b.Context(), clientsCommand(), 256)
		require.NoError(b, err)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(bytes/1000, "kB/connection")
}

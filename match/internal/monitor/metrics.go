package monitor

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/pages/scrape"
	"github.com/tickwire/tickwire/netsys"
)

// newTickHistogram has a bucket that ends at or just under the period of each common tick rate.
func newTickHistogram() prometheus.Histogram {
	return prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "tickwire_tick_duration_seconds", Help: "How long each played tick took.",
		Buckets: []float64{0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.025, 0.033, 0.05, 0.1, 0.25, 1},
	})
}

// collect turns the latest snapshot into metrics.
func (m *Monitor) collect(out scrape.Emitter) {
	s, e := m.latest.Load(), emitter{out}
	e.Totals(scrape.Totals{
		Ticks: uint64(s.stats.Ticks), SkippedTicks: s.stats.SkippedTicks, TickTime: s.stats.TickTime, Joined: s.stats.Joined, Faults: s.stats.Faults,
		BytesSent: s.stats.Traffic.BytesSent, BytesReceived: s.stats.Traffic.BytesReceived, Disconnects: s.stats.Disconnects,
	})
	for name, spent := range s.systems {
		e.Emit(prometheus.CounterValue, "system_seconds_total", "Time spent in each system.", spent.Seconds(), prometheus.Labels{"system": name})
	}
	e.peers(s)
	e.rejects(s.rejects)
	e.traffic(s.stats.Traffic)
	e.game(s.stats)
	for method, calls := range s.stats.Calls {
		e.calls(method, calls)
	}
}

// Collector has the metrics of the listeners alone.
func (l Listeners) Collector() prometheus.Collector {
	return scrape.Collector(func(out scrape.Emitter) { emitter{out}.rejects(l.Rejects()) })
}

type emitter struct{ scrape.Emitter }

func (e emitter) peers(s *snapshot) {
	e.Emit(prometheus.GaugeValue, "peers", "Peers in the match, with spectators and those that may resume.", float64(s.stats.Peers), nil)
	if trips := s.roundTrips; len(trips) > 0 {
		e.Percentiles("round_trip_seconds", "The smoothed round trip, over the connected players.",
			tickwire.Percentiles{P50: trips[len(trips)/2], P99: trips[len(trips)*99/100], Max: slices.Max(trips)})
	}
}

func (e emitter) rejects(r Rejects) {
	byReason := func(name, help string, counts map[string]uint64) {
		for reason, n := range counts {
			e.Count(name, help, n, prometheus.Labels{"reason": reason})
		}
	}
	byReason("refusals", "Connections that the transport turned away before their hello.", r.Refusals)
	byReason("websocket_refusals", "The refusals that were on the WebSocket listener.", r.WebSocketRefusals)
	byReason("ignored_packets", "Packets that reached the UDP lane's port and were ignored.", r.IgnoredPackets)
}

func (e emitter) traffic(t netsys.Stats) {
	e.Count("sent_packets", "Packets sent to peers.", t.PacketsSent, nil)
	// The count falls when a packet that was given up for lost is acknowledged after all.
	e.Emit(prometheus.GaugeValue, "lost_packets", "Packets sent to peers and believed lost, since the start.", float64(t.PacketsLost), nil)
	e.Count("sent_datagrams", "Datagrams given to the network.", t.DatagramsSent, nil)
	e.Count("dropped_datagrams", "Datagrams that found no room in a queue at the server.", t.DatagramsDropped, nil)
}

func (e emitter) game(s tickwire.Stats) {
	e.Emit(prometheus.GaugeValue, "entities", "Networked entities.", float64(s.Entities), nil)
	e.Count("state_bytes", "Bytes of state records sent.", s.UpdateBytes, nil)
	e.Count("inputs", "Steps made from inputs.", s.Inputs, nil)
	e.Count("late_inputs", "Inputs that came after their tick.", s.LateInputs, nil)
	e.Count("clamped_rewinds", "Lag-compensated traces whose peer's view was older than the rewind limit.", s.ClampedRewinds, nil)
	e.Count("unknown_calls", "Calls of methods that this build lacks.", s.UnknownCalls, nil)
}

func (e emitter) calls(method string, c netsys.CallStats) {
	labels := prometheus.Labels{"method": method}
	e.Count("calls_made", "Calls that the server made.", c.Calls, labels)
	e.Count("calls_expected", "The receivers that the server's calls were meant for.", c.Expected, labels)
	e.Count("calls_executed", "Runs of the server's handler.", c.Executed, labels)
	e.Count("call_bytes", "What calls took on the wire, summed over their receivers.", c.Bytes, labels)
	for reason, n := range c.Dropped {
		e.Count("calls_dropped", "Calls that did not run.", n, prometheus.Labels{"method": method, "reason": string(reason)})
	}
}

package monitor

import (
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys"
)

// newTickHistogram has a bucket that ends at or just under the period of each common tick rate.
func newTickHistogram() prometheus.Histogram {
	return prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "tickwire_tick_duration_seconds", Help: "How long each played tick took.",
		Buckets: []float64{0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.025, 0.033, 0.05, 0.1, 0.25, 1},
	})
}

// collector turns the latest snapshot into metrics.
type collector struct{ *Monitor }

// Describe sends nothing, since which series exist depends on what has happened.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	s, e := c.latest.Load(), emitter(out)
	e.ticks(s)
	e.peers(s)
	e.rejects(s.rejects)
	e.traffic(s.stats.Traffic)
	e.game(s.stats)
	for method, calls := range s.stats.Calls {
		e.calls(method, calls)
	}
}

type emitter chan<- prometheus.Metric

func (e emitter) emit(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
	desc := prometheus.NewDesc("tickwire_"+name, help, nil, labels)
	metric, err := prometheus.NewConstMetric(desc, kind, value)
	if err != nil {
		metric = prometheus.NewInvalidMetric(desc, err)
	}
	e <- metric
}

func (e emitter) count(name, help string, n uint64, labels prometheus.Labels) {
	e.emit(prometheus.CounterValue, name+"_total", help, float64(n), labels)
}

func (e emitter) percentiles(name, help string, p tickwire.Percentiles) {
	for stat, d := range map[string]time.Duration{"p50": p.P50, "p99": p.P99, "max": p.Max} {
		e.emit(prometheus.GaugeValue, name, help, d.Seconds(), prometheus.Labels{"stat": stat})
	}
}

func (e emitter) ticks(s *snapshot) {
	e.count("ticks", "Ticks played.", uint64(s.stats.Ticks), nil)
	e.count("skipped_ticks", "Ticks that the server passed over because it was behind.", s.stats.SkippedTicks, nil)
	e.percentiles("tick_seconds", "How long a tick took, since the start.", s.stats.TickTime)
	for name, spent := range s.systems {
		e.emit(prometheus.CounterValue, "system_seconds_total", "Time spent in each system.", spent.Seconds(), prometheus.Labels{"system": name})
	}
}

func (e emitter) peers(s *snapshot) {
	e.emit(prometheus.GaugeValue, "peers", "Peers in the match, with spectators and those that may resume.", float64(s.stats.Peers), nil)
	e.count("joins", "Peers that have joined.", s.stats.Joined, nil)
	if trips := s.roundTrips; len(trips) > 0 {
		e.percentiles("round_trip_seconds", "The smoothed round trip, over the connected players.",
			tickwire.Percentiles{P50: trips[len(trips)/2], P99: trips[len(trips)*99/100], Max: slices.Max(trips)})
	}
	// An alert on a rate misses a series' first event unless the series was there at zero.
	disconnects := map[netsys.Reason]uint64{
		netsys.Left: 0, netsys.TimedOut: 0, netsys.LinkFailed: 0, netsys.TooSlow: 0,
		netsys.OverLimit: 0, netsys.Malformed: 0, netsys.Full: 0, netsys.Unauthorized: 0,
	}
	maps.Copy(disconnects, s.stats.Disconnects)
	for reason, n := range disconnects {
		e.count("disconnects", "Connections that ended, and joins that were refused.", n, prometheus.Labels{"reason": string(reason)})
	}
}

func (e emitter) rejects(r Rejects) {
	byReason := func(name, help string, counts map[string]uint64) {
		for reason, n := range counts {
			e.count(name, help, n, prometheus.Labels{"reason": reason})
		}
	}
	byReason("refusals", "Connections that the transport turned away before their hello.", r.Refusals)
	byReason("websocket_refusals", "The refusals that were on the WebSocket listener.", r.WebSocketRefusals)
	byReason("ignored_packets", "Packets that reached the UDP lane's port and were ignored.", r.IgnoredPackets)
}

func (e emitter) traffic(t netsys.Stats) {
	e.count("sent_bytes", "UDP and WebSocket payload sent to peers.", t.BytesSent, nil)
	e.count("received_bytes", "UDP and WebSocket payload received from peers.", t.BytesReceived, nil)
	e.count("sent_packets", "Packets sent to peers.", t.PacketsSent, nil)
	// The count falls when a packet that was given up for lost is acknowledged after all.
	e.emit(prometheus.GaugeValue, "lost_packets", "Packets sent to peers and believed lost, since the start.", float64(t.PacketsLost), nil)
	e.count("sent_datagrams", "Datagrams given to the network.", t.DatagramsSent, nil)
	e.count("dropped_datagrams", "Datagrams that found no room in a queue at the server.", t.DatagramsDropped, nil)
}

func (e emitter) game(s tickwire.Stats) {
	e.emit(prometheus.GaugeValue, "entities", "Networked entities.", float64(s.Entities), nil)
	e.count("state_bytes", "Bytes of state records sent.", s.UpdateBytes, nil)
	e.count("inputs", "Steps made from inputs.", s.Inputs, nil)
	e.count("late_inputs", "Inputs that came after their tick.", s.LateInputs, nil)
	e.count("clamped_rewinds", "Lag-compensated traces whose peer's view was older than the rewind limit.", s.ClampedRewinds, nil)
	e.count("unknown_calls", "Calls of methods that this build lacks.", s.UnknownCalls, nil)
	e.count("faults", "Errors and panics of the game's handlers and callbacks.", s.Faults, nil)
}

func (e emitter) calls(method string, c netsys.CallStats) {
	labels := prometheus.Labels{"method": method}
	e.count("calls_made", "Calls that the server made.", c.Calls, labels)
	e.count("calls_expected", "The receivers that the server's calls were meant for.", c.Expected, labels)
	e.count("calls_executed", "Runs of the server's handler.", c.Executed, labels)
	e.count("call_bytes", "What calls took on the wire, summed over their receivers.", c.Bytes, labels)
	for reason, n := range c.Dropped {
		e.count("calls_dropped", "Calls that did not run.", n, prometheus.Labels{"method": method, "reason": string(reason)})
	}
}

// Package scrape serves Prometheus metrics that are made afresh for each scrape.
package scrape

import (
	"maps"
	"net/http"
	"regexp"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys"
)

// maxScrapes bounds the CPU that scrapes take from the matches. Further ones get a 503.
const maxScrapes = 4

// Handler serves the collectors' metrics, and those of the Go runtime and the process.
func Handler(own ...prometheus.Collector) http.Handler {
	all := prometheus.NewRegistry()
	liveHeap := collectors.WithGoCollectorRuntimeMetrics(collectors.GoRuntimeMetricsRule{Matcher: regexp.MustCompile(`^/gc/heap/live:bytes$`)})
	all.MustRegister(collectors.NewGoCollector(liveHeap), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	all.MustRegister(own...)
	return promhttp.HandlerFor(all, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes, ErrorHandling: promhttp.ContinueOnError})
}

// Collector is a function as a prometheus.Collector.
type Collector func(Emitter)

// Describe sends nothing, since which series exist depends on what has happened.
func (Collector) Describe(chan<- *prometheus.Desc) {}

// Collect calls the function.
func (c Collector) Collect(out chan<- prometheus.Metric) { c(out) }

// Emitter takes one scrape's metrics. It puts "tickwire_" before each name.
type Emitter chan<- prometheus.Metric

// Emit adds one series.
func (e Emitter) Emit(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
	desc := prometheus.NewDesc("tickwire_"+name, help, nil, labels)
	metric, err := prometheus.NewConstMetric(desc, kind, value)
	if err != nil {
		metric = prometheus.NewInvalidMetric(desc, err)
	}
	e <- metric
}

// Count adds a counter, and puts "_total" after its name.
func (e Emitter) Count(name, help string, n uint64, labels prometheus.Labels) {
	e.Emit(prometheus.CounterValue, name+"_total", help, float64(n), labels)
}

// Percentiles adds three gauges in seconds.
func (e Emitter) Percentiles(name, help string, p tickwire.Percentiles) {
	for stat, d := range map[string]time.Duration{"p50": p.P50, "p99": p.P99, "max": p.Max} {
		e.Emit(prometheus.GaugeValue, name, help, d.Seconds(), prometheus.Labels{"stat": stat})
	}
}

// Totals is the counters that a server and a host of rooms both have.
type Totals struct {
	Ticks, SkippedTicks, Joined, Faults, BytesSent, BytesReceived uint64
	TickTime                                                      tickwire.Percentiles
	Disconnects                                                   map[netsys.Reason]uint64
}

// Totals adds those.
func (e Emitter) Totals(t Totals) {
	e.Count("ticks", "Ticks played.", t.Ticks, nil)
	e.Count("skipped_ticks", "Ticks that the server passed over because it was behind.", t.SkippedTicks, nil)
	e.Percentiles("tick_seconds", "How long a tick took, since the start.", t.TickTime)
	e.Count("joins", "Peers that have joined.", t.Joined, nil)
	e.Count("faults", "Errors and panics of the game's handlers and callbacks.", t.Faults, nil)
	e.Count("sent_bytes", "UDP and WebSocket payload sent to peers.", t.BytesSent, nil)
	e.Count("received_bytes", "UDP and WebSocket payload received from peers.", t.BytesReceived, nil)
	// An alert on a rate misses a series' first event unless the series was there at zero.
	disconnects := map[netsys.Reason]uint64{
		netsys.Left: 0, netsys.TimedOut: 0, netsys.LinkFailed: 0, netsys.TooSlow: 0,
		netsys.OverLimit: 0, netsys.Malformed: 0, netsys.Full: 0, netsys.Unauthorized: 0,
	}
	maps.Copy(disconnects, t.Disconnects)
	for reason, n := range disconnects {
		e.Count("disconnects", "Connections that ended, and joins that were refused.", n, prometheus.Labels{"reason": string(reason)})
	}
}

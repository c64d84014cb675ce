// Package metrics gives Prometheus the counters of a host of rooms. No metric has a label for each room.
package metrics

import (
	"maps"
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickwire/tickwire/internal/pages/scrape"
	"github.com/tickwire/tickwire/rooms"
)

// Handler serves the host's metrics and the process's, with those of any more collectors.
func Handler(h *rooms.Host, more ...prometheus.Collector) http.Handler {
	return scrape.Handler(append([]prometheus.Collector{Collector(h)}, more...)...)
}

// Collector has the host's metrics alone, for a program with a registry of its own.
func Collector(h *rooms.Host) prometheus.Collector {
	return scrape.Collector(func(e scrape.Emitter) { emit(e, h.Stats()) })
}

func emit(e scrape.Emitter, s rooms.Stats) {
	e.Totals(scrape.Totals{
		Ticks: s.Ticks, SkippedTicks: s.SkippedTicks, TickTime: s.TickTime, Joined: s.Joined, Faults: s.Faults,
		BytesSent: s.BytesSent, BytesReceived: s.BytesReceived, Disconnects: s.Disconnects,
	})
	e.Emit(prometheus.CounterValue, "tick_time_seconds_total", "The time of all played ticks together.", s.TickTotal.Seconds(), nil)
	for state, n := range map[rooms.State]int{rooms.Waiting: s.Waiting, rooms.Playing: s.Playing, rooms.Ending: s.Ending} {
		e.Emit(prometheus.GaugeValue, "rooms", "Rooms on this host.", float64(n), prometheus.Labels{"state": string(state)})
	}
	e.Count("rooms_opened", "Rooms that were made.", s.Opened, nil)
	e.Count("rooms_started", "Rooms that began to play.", s.Started, nil)
	e.Count("rooms_failed", "Rooms that ended with an error or a panic.", s.Failed, nil)
	e.Emit(prometheus.GaugeValue, "players", "Seats that are taken.", float64(s.Players), nil)
	e.Emit(prometheus.GaugeValue, "reservations", "Seats that are held for players who have not come yet.", float64(s.Reservations), nil)
	e.Emit(prometheus.GaugeValue, "hosts", "Hosts that this one knows of, itself included.", float64(s.Hosts), nil)
	draining := 0.0
	if s.Draining {
		draining = 1
	}
	e.Emit(prometheus.GaugeValue, "draining", "1 once the host opens no more rooms.", draining, nil)

	requests := map[int]uint64{http.StatusOK: 0, http.StatusTooManyRequests: 0, http.StatusInternalServerError: 0, http.StatusServiceUnavailable: 0}
	maps.Copy(requests, s.Requests)
	for status, n := range requests {
		e.Count("lobby_requests", "The lobby's answers.", n, prometheus.Labels{"status": strconv.Itoa(status)})
	}
}

// Package monitor shows a running server to its operator over HTTP: metrics, health and profiles.
//
// The tick publishes a snapshot twice a second, and requests read only that and a histogram's
// atomic counters. However many come, and however slowly they are read, the tick does the same work.
package monitor

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/inspect"
)

const snapshotsPerSecond = 2

// Monitor watches one server.
type Monitor struct {
	server    *tickwire.Server
	listeners Listeners
	latest    atomic.Pointer[snapshot]
	// tickTimes, unlike the snapshot's percentiles, can be taken over any period or summed over servers.
	tickTimes prometheus.Histogram
}

type snapshot struct {
	at      time.Time
	stats   tickwire.Stats
	rejects Rejects
	systems map[string]time.Duration
	// roundTrips is the round-trip time of each connected peer, shortest first.
	roundTrips []time.Duration
}

// Watch adds a system to a server that is not running yet.
func Watch(server *tickwire.Server, listeners Listeners) *Monitor {
	m, w := &Monitor{server: server, listeners: listeners, tickTimes: newTickHistogram()}, server.World
	inspect.Of(w).Observe(inspect.Observer{OnTick: func(played bool, took time.Duration) {
		if played {
			m.tickTimes.Observe(took.Seconds())
		}
	}})
	w.AddSystem("tickwire.Monitor", func(*ecs.World) error {
		m.publish()
		return nil
	}, ecs.In(ecs.Send), ecs.Every(max(1, w.TickRate()/snapshotsPerSecond)))
	m.publish()
	return m
}

func (m *Monitor) publish() {
	s := &snapshot{at: time.Now(), stats: m.server.Stats(), rejects: m.listeners.Rejects(), systems: map[string]time.Duration{}}
	for name, spent := range m.server.World.Timings() {
		s.systems[name] = spent
	}
	for _, p := range m.server.Peers() {
		if p.RTT > 0 {
			s.roundTrips = append(s.roundTrips, p.RTT)
		}
	}
	slices.Sort(s.roundTrips)
	m.latest.Store(s)
}

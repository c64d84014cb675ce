package monitor

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/tickwire/tickwire/internal/pages/scrape"
)

const (
	// maxTickSilence is several snapshots even at one tick a second. Past it, the server is unhealthy.
	maxTickSilence = 5 * time.Second
)

// Routes returns /metrics, /healthz and /readyz. The server counts as stopping once running has ended.
func (m *Monitor) Routes(running context.Context) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", scrape.Handler(scrape.Collector(m.collect), m.tickTimes))
	mux.HandleFunc("GET /healthz", m.health)
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if running.Err() != nil {
			http.Error(w, "the server is stopping", http.StatusServiceUnavailable)
			return
		}
		m.health(w, r)
	})
	return mux
}

// RouteProfiles adds /debug/pprof/.
func RouteProfiles(mux *http.ServeMux) {
	mux.HandleFunc("GET /debug/pprof/profile", profileCPU)
	mux.HandleFunc("GET /debug/pprof/{name...}", profileByName)
}

func (m *Monitor) health(w http.ResponseWriter, _ *http.Request) {
	if silence := time.Since(m.latest.Load().at); silence > maxTickSilence {
		http.Error(w, fmt.Sprintf("the tick has been stuck for %v", silence.Round(time.Second)), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

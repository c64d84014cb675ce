package monitor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/net/netutil"
)

const (
	// maxTickSilence is several snapshots even at one tick a second. Past it, the server is unhealthy.
	maxTickSilence = 5 * time.Second
	// maxScrapes bounds the CPU that scrapes take from the match. Further ones get a 503.
	maxScrapes = 4
	// maxHTTPConns bounds the memory for HTTP. Further connections wait to be accepted.
	maxHTTPConns = 128
	// maxHTTPWait is how long a connection may take over a request or a reply, or stay idle. Then it is closed.
	maxHTTPWait = 10 * time.Second
)

// Routes returns /metrics, /healthz and /readyz, and /debug/pprof/ if asked. The server counts as
// stopping once running has ended.
func (m *Monitor) Routes(running context.Context, profiles bool) *http.ServeMux {
	registry := prometheus.NewRegistry()
	liveHeap := collectors.WithGoCollectorRuntimeMetrics(collectors.GoRuntimeMetricsRule{Matcher: regexp.MustCompile(`^/gc/heap/live:bytes$`)})
	registry.MustRegister(collector{m}, m.tickTimes, collectors.NewGoCollector(liveHeap), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{
		MaxRequestsInFlight: maxScrapes, ErrorHandling: promhttp.ContinueOnError,
	}))
	mux.HandleFunc("GET /healthz", m.health)
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if running.Err() != nil {
			http.Error(w, "the server is stopping", http.StatusServiceUnavailable)
			return
		}
		m.health(w, r)
	})
	if profiles {
		mux.HandleFunc("GET /debug/pprof/profile", profileCPU)
		mux.HandleFunc("GET /debug/pprof/{name...}", profileByName)
	}
	return mux
}

func (m *Monitor) health(w http.ResponseWriter, _ *http.Request) {
	if silence := time.Since(m.latest.Load().at); silence > maxTickSilence {
		http.Error(w, fmt.Sprintf("the tick has been stuck for %v", silence.Round(time.Second)), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// Serve answers requests on l until stop is called.
func Serve(l net.Listener, routes http.Handler, log *slog.Logger) (stop func()) {
	server := &http.Server{
		Handler: routes, ReadTimeout: maxHTTPWait, WriteTimeout: maxHTTPWait, MaxHeaderBytes: 16 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := server.Serve(netutil.LimitListener(l, maxHTTPConns)); !errors.Is(err, http.ErrServerClosed) {
			log.Error("HTTP is no longer served", "error", err)
		}
	}()
	return func() {
		server.Close()
		<-done
	}
}

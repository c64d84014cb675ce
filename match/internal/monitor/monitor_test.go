package monitor_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/internal/monitor"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/systems"
)

func TestAStuckTickIsUnhealthyAndCanStillBeScraped(t *testing.T) {
	listener, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{})
	require.NoError(t, err)
	defer listener.Close()
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New()
		m := matchtest.New(t, g.Game)
		routes := monitor.Watch(m.Server, monitor.Listeners{QUIC: listener}).Routes(t.Context())
		get := func(path string) *httptest.ResponseRecorder {
			reply := httptest.NewRecorder()
			routes.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
			return reply
		}
		m.Join(g.Bots()[1].Setup)
		m.Server.World.AddSystem(`odd "name"`, func(*ecs.World) error { return nil })
		m.Step(15)
		assert.Equal(t, http.StatusOK, get("/healthz").Code)

		time.Sleep(6 * time.Second) // in virtual time
		assert.Equal(t, http.StatusServiceUnavailable, get("/healthz").Code)
		assert.Equal(t, http.StatusServiceUnavailable, get("/readyz").Code)
		assert.Contains(t, get("/metrics").Body.String(), "\ntickwire_peers 1\n")
		assert.Contains(t, get("/metrics").Body.String(), `{system="odd \"name\""}`)

		m.Step(15)
		assert.Equal(t, http.StatusOK, get("/healthz").Code)
	})
}

func TestProfilesStayOffTheDefaultMux(t *testing.T) {
	_, pattern := http.DefaultServeMux.Handler(httptest.NewRequest(http.MethodGet, "/debug/pprof/", nil))
	assert.Empty(t, pattern)
}

func TestTickTimeIsAHistogramOfThePlayedTicksBesideItsGauges(t *testing.T) {
	listener, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{})
	require.NoError(t, err)
	defer listener.Close()
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New()
		m := matchtest.NewWith(t, g.Game, matchtest.Config{Server: tickwire.ServerConfig{WaitFor: 1}})
		routes := monitor.Watch(m.Server, monitor.Listeners{QUIC: listener}).Routes(t.Context())
		m.Step(5) // the match waits
		m.Join(g.Bots()[0].Setup)
		m.Step(1)
		quick := m.Server.Stats().Ticks
		m.Server.World.AddSystem("Slow", func(*ecs.World) error {
			time.Sleep(20 * time.Millisecond) // in virtual time
			return nil
		})
		m.Step(3)

		reply := httptest.NewRecorder()
		routes.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		for _, line := range []string{
			fmt.Sprint(`tickwire_tick_duration_seconds_bucket{le="0.016"} `, quick),
			fmt.Sprint(`tickwire_tick_duration_seconds_bucket{le="0.025"} `, quick+3),
			fmt.Sprint("tickwire_tick_duration_seconds_count ", quick+3),
			"tickwire_tick_duration_seconds_sum 0.06",
			"# TYPE tickwire_tick_seconds gauge",
		} {
			assert.Contains(t, reply.Body.String(), "\n"+line+"\n")
		}
	})
}

func TestClampedRewindsAreAMetric(t *testing.T) {
	listener, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{})
	require.NoError(t, err)
	defer listener.Close()
	g := testgame.New()
	m := matchtest.NewWith(t, g.Game, matchtest.Config{Link: netsys.Conditions{Latency: 400 * time.Millisecond}})
	routes := monitor.Watch(m.Server, monitor.Listeners{QUIC: listener}).Routes(t.Context())
	c := m.Join(g.Bots()[1].Setup)
	m.Step(60)

	m.Server.World.AddSystem("shoot", func(w *ecs.World) error {
		systems.TraceAs(w, c.ID(), systems.Line{})
		return nil
	})
	m.Step(60)

	reply := httptest.NewRecorder()
	routes.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	assert.Regexp(t, `\ntickwire_clamped_rewinds_total [1-9]`, reply.Body.String())
}

package live_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/pages/live"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestThePageAndItsFilesComeWithAStrictPolicy(t *testing.T) {
	mux := http.NewServeMux()
	live.Route(mux, live.Server{Port: 7777})
	for path, contentType := range map[string]string{
		"/": "text/html", "/live/page.js": "text/javascript", "/web/client/index.js": "text/javascript",
		"/view/view.css": "text/css", "/server.json": "application/json",
		"/view/view.js": "text/javascript", "/topdown/topdown.js": "text/javascript", "/topdown/topdown.css": "text/css",
	} {
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		assert.Equal(t, http.StatusOK, w.Code, path)
		assert.Contains(t, w.Header().Get("Content-Type"), contentType, path)
		assert.Contains(t, w.Header().Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';", path)
	}
}

func TestThePageFollowsAnyGameThroughAChangeOfScene(t *testing.T) {
	p := browsertest.New(t)
	proto := schema.New("<b>pond</b>")
	ducks := replica.DeclareKind(proto, "Duck")
	mux := http.NewServeMux()
	site := httptest.NewUnstartedServer(mux)
	defer site.Close()
	listener, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{WebOrigins: live.Origins(site.Listener.Addr().(*net.TCPAddr))})
	require.NoError(t, err)
	server, err := tickwire.NewServer(tickwire.Game{Schema: proto}, listener, tickwire.ServerConfig{Spectators: true})
	require.NoError(t, err)
	hatch := func(count int) {
		for range count {
			ducks.Spawn(server.World, components.Nobody())
		}
	}
	hatch(3)
	about := live.Server{
		Game: proto.Game(), Port: listener.Addr().(*net.UDPAddr).Port, Spectators: true,
		Fingerprint: listener.Fingerprint(), PinnedUntil: listener.PinnedUntil(),
	}
	live.Route(mux, about)
	site.Start()
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { _, _ = server.Run(ctx); _ = server.Close() })
	defer running.Wait()
	defer stop()

	p.Do(chromedp.Navigate(site.URL))
	p.AwaitText("facts", " 3 entities")
	p.AwaitText("game", "<b>pond</b>")
	p.AwaitText("rules", "declares no controls")
	require.NoError(t, server.Do(ctx, func(*ecs.World) error {
		server.ChangeScene("lake", func() error { hatch(2); return nil })
		return nil
	}))
	p.AwaitText("facts", " 2 entities")
	stop()
	p.AwaitText("banner", "The server was stopped")

	about.PinnedUntil = time.Now().Add(-time.Hour)
	mux = http.NewServeMux()
	live.Route(mux, about)
	stale := httptest.NewServer(mux)
	defer stale.Close()
	p.Do(chromedp.Navigate(stale.URL))
	p.AwaitText("banner", "certificate has expired")
	assert.Empty(t, p.Problems())
}

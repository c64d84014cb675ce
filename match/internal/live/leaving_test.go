package live_test

import (
	"context"
	"log/slog"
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
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/match/internal/live"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/schema"
)

// watchable runs an empty game that allows spectators, and returns its page's URL.
func watchable(t *testing.T) (*tickwire.Server, string) {
	proto, mux := schema.New("pond"), http.NewServeMux()
	site := httptest.NewUnstartedServer(mux)
	t.Cleanup(site.Close)
	listener, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{WebOrigins: live.Origins(site.Listener.Addr().(*net.TCPAddr))})
	require.NoError(t, err)
	server, err := tickwire.NewServer(tickwire.Game{Schema: proto}, listener, tickwire.ServerConfig{Spectators: true, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	live.Route(mux, live.Server{
		Game: proto.Game(), Port: listener.Addr().(*net.UDPAddr).Port, Spectators: true,
		Fingerprint: listener.Fingerprint(), PinnedUntil: listener.PinnedUntil(),
	})
	site.Start()
	var running sync.WaitGroup
	running.Go(func() { _, _ = server.Run(t.Context()); _ = server.Close() })
	t.Cleanup(running.Wait)
	return server, site.URL
}

func awaitDisconnects(t *testing.T, server *tickwire.Server) (reasons map[netsys.Reason]uint64) {
	require.Eventually(t, func() bool {
		err := server.Do(t.Context(), func(*ecs.World) error { reasons = server.Stats().Disconnects; return nil })
		return err == nil && len(reasons) > 0
	}, 30*time.Second, 5*time.Millisecond)
	return reasons
}

// loseGoodbye has the stream's last bytes never arrive, as when the session's close overtakes them.
const loseGoodbye = `void (WritableStreamDefaultWriter.prototype.write = WritableStreamDefaultWriter.prototype.close = async () => {})`

func TestAPageThatGoesHasLeftThoughItsGoodbyeIsLost(t *testing.T) {
	p := browsertest.New(t)
	navigate := func(tab context.Context) error { return chromedp.Do(tab, chromedp.Navigate("about:blank")) }
	for way, c := range map[string]struct {
		script string
		leave  func(tab context.Context) error
		want   netsys.Reason
	}{
		"for another page": {loseGoodbye, navigate, netsys.Left},
		"with its tab":     {loseGoodbye, chromedp.Cancel, netsys.Left},
		// Its place is kept, so that it can resume after a reload.
		"unless it says no goodbye": {
			`import("/live/page.js").then(({ visit }) => { visit.client.close = () => {}; })`, navigate, netsys.LinkFailed,
		},
	} {
		t.Run(way, func(t *testing.T) {
			server, url := watchable(t)
			tab, closeTab := chromedp.NewContext(p.Context)
			defer closeTab()
			require.NoError(t, chromedp.Do(tab, chromedp.Navigate(url),
				chromedp.Poll[chromedp.Void](`document.getElementById("facts").innerText.includes("entities")`),
				chromedp.Evaluate[chromedp.Void](c.script, chromedp.EvalAwaitPromise)))
			require.NoError(t, c.leave(tab))
			assert.Equal(t, map[netsys.Reason]uint64{c.want: 1}, awaitDisconnects(t, server))
		})
	}
}

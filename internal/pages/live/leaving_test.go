package live_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/netsys"
)

func awaitDisconnects(t *testing.T, server *tickwire.Server) (reasons map[netsys.Reason]uint64) {
	require.Eventually(t, func() bool {
		err := server.Do(t.Context(), func(*ecs.World) error { reasons = server.Stats().Disconnects; return nil })
		return err == nil && len(reasons) > 0
	}, 30*time.Second, 5*time.Millisecond)
	return reasons
}

// loseGoodbye has the stream's last bytes never arrive, as when the session's close overtakes them.
const loseGoodbye = `void (WritableStreamDefaultWriter.prototype.write = WritableStreamDefaultWriter.prototype.close =
	WebSocket.prototype.send = async () => {})`

func TestAPageThatGoesHasLeftEvenIfItsGoodbyeIsLost(t *testing.T) {
	certificate := browsertest.Certificate(t)
	p := browsertest.New(t, certificate.Leaf)
	navigate := func(tab context.Context) error { return chromedp.Do(tab, chromedp.Navigate("about:blank")) }
	for way, c := range map[string]struct {
		script string
		leave  func(tab context.Context) error
		want   netsys.Reason
	}{
		"with its goodbye": {"void 0", navigate, netsys.Left},
		"for another page": {loseGoodbye, navigate, netsys.Left},
		"with its tab":     {loseGoodbye, chromedp.Cancel, netsys.Left},
		// Its place is kept, so that it can resume after a reload.
		"unless it says no goodbye": {
			`import("/live/page.js").then(({ visit }) => { visit.client.close = () => {}; })`, navigate, netsys.LinkFailed,
		},
	} {
		for transport, network := range map[string]setup{"WebTransport": {}, "WebSocket": {certificate: certificate, insecure: true}} {
			t.Run(way+" on "+transport, func(t *testing.T) {
				s := network.serve(t)
				tab, closeTab := chromedp.NewContext(p.Context)
				defer closeTab()
				require.NoError(t, chromedp.Do(tab, chromedp.Navigate(s.url),
					chromedp.Poll[chromedp.Void](fmt.Sprintf(`document.getElementById("transport").innerText === %q`, transport)),
					chromedp.Evaluate[chromedp.Void](c.script, chromedp.EvalAwaitPromise)))
				require.NoError(t, c.leave(tab))
				assert.Equal(t, map[netsys.Reason]uint64{c.want: 1}, awaitDisconnects(t, s.Server))
			})
		}
	}
}

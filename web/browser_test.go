package web_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/wsnet"
	"github.com/tickwire/tickwire/web"
)

// onEachTransport connects a client in Chromium, as the global client, and runs the test with the server's end.
func onEachTransport(t *testing.T, test func(*testing.T, *browsertest.Page, netsys.Conn)) {
	const maxBacklog = 64 << 20
	t.Run("webtransport", func(t *testing.T) {
		page := browsertest.New(t)
		l, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{WebOrigins: openSite(t, page), MaxBacklog: maxBacklog})
		require.NoError(t, err)
		test(t, page, connectPage(t, page, l, fmt.Sprintf("%q, %q", l.Addr(), l.Fingerprint())))
	})
	t.Run("websocket", func(t *testing.T) {
		certificate := browsertest.Certificate(t)
		page := browsertest.New(t, certificate.Leaf)
		l, err := wsnet.Listen("127.0.0.1:0", wsnet.ServerConfig{WebOrigins: openSite(t, page), MaxBacklog: maxBacklog, Certificate: certificate})
		require.NoError(t, err)
		test(t, page, connectPage(t, page, l, fmt.Sprintf(`%q, "", { websocket: "wss://%s" }`, browsertest.SilentUDP(t), l.Addr())))
	})
}

// openSite shows a page from which the client can be imported, and returns its origin.
func openSite(t *testing.T, page *browsertest.Page) []string {
	site := httptest.NewServer(http.FileServerFS(web.Client()))
	t.Cleanup(site.Close)
	page.Do(chromedp.Navigate(site.URL))
	return []string{site.URL}
}

func connectPage(t *testing.T, page *browsertest.Page, l netsys.Transport, arguments string) netsys.Conn {
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	browsertest.Eval[bool](page, fmt.Sprintf(`import("/index.js").then(({ Client, connect }) => {
		window.client = new Client({ game: "parade" });
		window.connection = connect(client, %s);
		return true;
	})`, arguments))
	var conn netsys.Conn
	require.Eventually(t, func() bool { conn, _ = l.Accept(); return conn != nil }, 30*time.Second, time.Millisecond)
	return conn
}

func TestEveryDatagramOfAStepLeavesThePage(t *testing.T) {
	onEachTransport(t, func(t *testing.T, page *browsertest.Page, conn netsys.Conn) {
		browsertest.Eval[bool](page, `{
			const burst = Array.from({ length: 100 }, (_, i) => new Uint8Array(i % 10 ? 1 : 1150).fill(i));
			client.step = () => ({ stream: [], datagrams: burst.splice(0) });
			true;
		}`)
		arrived := map[byte]bool{}
		assert.EventuallyWithT(t, func(t *assert.CollectT) {
			for d, ok := conn.ReadDatagram(); ok; d, ok = conn.ReadDatagram() {
				arrived[d[0]] = true
			}
			assert.Len(t, arrived, 100)
		}, 10*time.Second, 100*time.Millisecond)
	})
}

func TestAPageHearsAGoodbyeThatIsStuckBehindABacklog(t *testing.T) {
	onEachTransport(t, func(t *testing.T, page *browsertest.Page, conn netsys.Conn) {
		// The page takes a piece of the stream, or gives credit for it, every 100 ms, as if its link were slow.
		browsertest.Eval[bool](page, `{
			const { read } = ReadableStreamDefaultReader.prototype;
			ReadableStreamDefaultReader.prototype.read = async function () {
				await new Promise((resume) => setTimeout(resume, 100));
				return read.call(this);
			};
			const { send } = WebSocket.prototype;
			WebSocket.prototype.send = function (message) { setTimeout(() => send.call(this, message), 100); };
			client.receiveStream = () => {};
			true;
		}`)
		require.NoError(t, conn.Send(make([]byte, 60<<20), nil))
		session.New(conn, session.Config{}).Closef(netsys.TooSlow, "60 MiB wait: <b>é")
		page.Await("client.goodbye")
		assert.Equal(t, "too_slow, 60 MiB wait: <b>é", browsertest.Eval[string](page, "client.goodbye.reason + ', ' + client.goodbye.detail"))
	})
}

func TestAStreamOfManyWindowsGoesThroughAPageAndBack(t *testing.T) {
	onEachTransport(t, func(t *testing.T, page *browsertest.Page, conn netsys.Conn) {
		browsertest.Eval[bool](page, `{
			const pieces = [];
			client.receiveStream = (bytes) => pieces.push(bytes);
			client.step = () => ({ stream: pieces.splice(0), datagrams: [] });
			true;
		}`)
		long := make([]byte, 3<<20)
		for i := range long {
			long[i] = byte(i % 251)
		}
		require.NoError(t, conn.Send(long, nil))
		var heard []byte
		require.Eventually(t, func() bool { heard = conn.ReadStream(heard); return bytes.HasSuffix(heard, long) }, 30*time.Second, 5*time.Millisecond)
	})
}

func TestAStepWithMoreDatagramsThanAMessageHoldsLeavesTheLinkOpen(t *testing.T) {
	onEachTransport(t, func(t *testing.T, page *browsertest.Page, conn netsys.Conn) {
		browsertest.Eval[bool](page, `{
			const outputs = [
				{ stream: [], datagrams: Array.from({ length: 600 }, () => Uint8Array.of(1)) },
				{ stream: [new TextEncoder().encode("afterwards")], datagrams: [] },
			];
			client.step = () => outputs.shift() ?? { stream: [], datagrams: [] };
			true;
		}`)
		var heard []byte
		require.Eventually(t, func() bool {
			heard = conn.ReadStream(heard)
			return bytes.HasSuffix(heard, []byte("afterwards")) || conn.Err() != nil
		}, 30*time.Second, 5*time.Millisecond)
		assert.NoError(t, conn.Err())
	})
}

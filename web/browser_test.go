package web_test

import (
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
	"github.com/tickwire/tickwire/web"
)

// connectPage connects a client in Chromium, as the global client, and returns the server's end.
func connectPage(t *testing.T, c quicnet.ServerConfig) (*browsertest.Page, netsys.Conn) {
	page, mux := browsertest.New(t), http.NewServeMux()
	mux.Handle("/", http.FileServerFS(web.Client()))
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)
	c.WebOrigins = []string{site.URL}
	l, err := quicnet.Listen("127.0.0.1:0", c)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	page.Do(chromedp.Navigate(site.URL))
	browsertest.Eval[bool](page, fmt.Sprintf(`import("/index.js").then(({ Client, connect }) => {
		window.client = new Client({ game: "parade" });
		window.connection = connect(client, %q, %q);
		return true;
	})`, l.Addr(), l.Fingerprint()))
	var conn netsys.Conn
	require.Eventually(t, func() bool { conn, _ = l.Accept(); return conn != nil }, 30*time.Second, time.Millisecond)
	return page, conn
}

func TestEveryDatagramOfAStepLeavesThePage(t *testing.T) {
	page, conn := connectPage(t, quicnet.ServerConfig{})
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
}

func TestAPageHearsAGoodbyeThatIsStuckBehindABacklog(t *testing.T) {
	page, conn := connectPage(t, quicnet.ServerConfig{MaxBacklog: 64 << 20})
	// The page takes a piece of the stream every 100 ms, as if its link were slow.
	browsertest.Eval[bool](page, `{
		const { read } = ReadableStreamDefaultReader.prototype;
		ReadableStreamDefaultReader.prototype.read = async function () {
			await new Promise((resume) => setTimeout(resume, 100));
			return read.call(this);
		};
		client.receiveStream = () => {};
		true;
	}`)
	require.NoError(t, conn.Send(make([]byte, 60<<20), nil))
	session.New(conn, session.Config{}).Closef(netsys.TooSlow, "60 MiB wait: <b>é")
	page.Await("client.goodbye")
	assert.Equal(t, "too_slow, 60 MiB wait: <b>é", browsertest.Eval[string](page, "client.goodbye.reason + ', ' + client.goodbye.detail"))
}

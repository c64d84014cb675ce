package live_test

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/internal/pages/floorplan"
	"github.com/tickwire/tickwire/internal/pages/live"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

// setup says how a page reaches the arena.
type setup struct {
	// certificate is the WebSocket's, or its proxy's.
	certificate *tls.Certificate
	proxy       bool
	// blockUDP gives the page a port that never answers.
	blockUDP bool
	// insecure serves the page over http from what the browser takes for another machine.
	insecure bool
	// refuseOrigin has both listeners allow only another site's pages.
	refuseOrigin bool
	// expired tells the page that the self-signed certificate is too old to pin.
	expired bool
	// game and controls are the arena's unless given.
	game     *tickwire.Game
	controls []live.Control
	settings string
	wasm     fs.FS
	// levels is the game's unless given.
	levels floorplan.Levels
}

// site is the arena on both transports, and its page.
type site struct {
	*tickwire.Server
	url string
	// proxied counts the requests that reached the proxy.
	proxied atomic.Int32
	// hung makes requests for the page's files wait for ever.
	hung atomic.Bool
}

func (c setup) serve(t *testing.T) *site {
	mux := http.NewServeMux()
	s := &site{}
	pages := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.hung.Load() {
			<-r.Context().Done()
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(pages.Close)
	s.url = pages.URL
	if c.insecure {
		s.url = fmt.Sprintf("http://%s:%d", browsertest.InsecureHost, pages.Listener.Addr().(*net.TCPAddr).Port)
	}
	origins := []string{s.url}
	if c.refuseOrigin {
		origins = []string{"https://play.example.com"}
	}
	quic, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{WebOrigins: origins})
	require.NoError(t, err)
	config := wsnet.ServerConfig{WebOrigins: origins, Certificate: c.certificate}
	if c.proxy {
		config = wsnet.ServerConfig{WebOrigins: origins, Plain: true}
	}
	ws, err := wsnet.Listen("127.0.0.1:0", config)
	require.NoError(t, err)

	game := *cmp.Or(c.game, new(arena.Game()))
	about := live.Server{
		Game: game.Schema.Game(), Host: "127.0.0.1", Port: quic.Addr().(*net.UDPAddr).Port, Spectators: true,
		Fingerprint: quic.Fingerprint(), PinnedUntil: quic.PinnedUntil(), WebSocket: "wss://" + ws.Addr().String(),
		Controls: []live.Control{
			{Label: "drive", Kind: "Tank", Input: "Drive", Value: `{"X": "$x", "Z": "$z"}`},
			{Label: "aim", Kind: "Tank", Method: "Tank.Aim", Key: "Space", Value: `{"On": "$down"}`},
			{Label: "cannon", Kind: "Tank", Method: "Tank.Fire", Key: "MouseLeft", Value: `{"Target": "$pointer:30"}`},
			{Label: "beam", Kind: "Tank", Method: "Tank.Beam", Key: "MouseRight", Value: `{"Target": "$pointer:40"}`},
		},
	}
	if c.controls != nil {
		about.Controls = c.controls
	}
	if c.proxy {
		about.WebSocket = s.startProxy(t, c.certificate, ws.Addr())
	}
	if c.blockUDP {
		about.Port = browsertest.SilentUDP(t).Port
	}
	if c.expired {
		about.PinnedUntil = time.Now().Add(-time.Hour)
	}
	about.Wasm, about.Levels = c.wasm, floorplan.Of(game.Schema)
	if c.levels != nil {
		about.Levels = c.levels
	}
	live.Route(mux, about)

	s.Server, err = tickwire.NewServer(game, netsys.Combine(quic, ws),
		tickwire.ServerConfig{Settings: []byte(c.settings), Spectators: true, ResumeGrace: time.Minute, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { _, _ = s.Run(t.Context()); _ = s.Close() })
	t.Cleanup(running.Wait)
	return s
}

// startProxy ends TLS in front of a plain listener, under a path of its own, and returns its URL.
func (s *site) startProxy(t *testing.T, certificate *tls.Certificate, plain net.Addr) string {
	forward := http.StripPrefix("/game", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: plain.String()}))
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.proxied.Add(1)
		forward.ServeHTTP(w, r)
	}))
	proxy.TLS = &tls.Config{Certificates: []tls.Certificate{*certificate}}
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	return "wss://" + proxy.Listener.Addr().String() + "/game/tickwire/1"
}

// open shows the page, and names its module "live" for the test's expressions.
func (s *site) open(p *browsertest.Page) {
	p.Do(chromedp.Navigate(s.url))
	browsertest.Eval[bool](p, `import("/live/page.js").then((module) => Boolean(window.live = module))`)
}

func (s *site) end(t *testing.T) {
	require.NoError(t, s.Do(t.Context(), func(*ecs.World) error { s.End("over"); return nil }))
}

func play(p *browsertest.Page) {
	p.AwaitText("role", "watching")
	p.Do(chromedp.Click(chromedp.ID("play")))
	p.Await(`live.visit.client.ready && (window.tank = live.visit.client.mine("Tank")[0])`)
}

func TestWhereUDPIsBlockedAPlayerConvergesOverWebSocket(t *testing.T) {
	certificate := browsertest.Certificate(t)
	for name, c := range map[string]setup{
		"with a trusted certificate": {certificate: certificate, blockUDP: true},
		"through a TLS proxy":        {certificate: certificate, blockUDP: true, proxy: true, expired: true},
	} {
		t.Run(name, func(t *testing.T) {
			p, s := browsertest.New(t, certificate.Leaf), c.serve(t)
			s.open(p)
			play(p)
			assert.Equal(t, "WebSocket", p.Text("transport"))

			// An input goes in datagrams, and a call on the stream.
			browsertest.Eval[bool](p, `{
				window.start = tank.transform;
				for (const code of ["KeyD", "KeyW", "Space"]) document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { code, bubbles: true }));
				true;
			}`)
			p.Await(`Math.hypot(tank.transform.X - start.X, tank.transform.Z - start.Z) > 0.5 && tank.components.Aim.On`)
			s.end(t)
			p.AwaitText("banner", "The match has ended")
			assert.Contains(t, p.Text("reason"), "state equals the server's")
			assert.Empty(t, p.Text("transport"))
			// On a busy machine Chromium gives up on the blocked port before the page does, and logs that.
			for _, problem := range p.Problems() {
				assert.Contains(t, problem, "QUIC_NETWORK_IDLE_TIMEOUT")
			}
		})
	}
}

func TestWhenBothTransportsFailThePageSaysWhatWebSocketNeeds(t *testing.T) {
	trusted := browsertest.Certificate(t)
	p := browsertest.New(t, trusted.Leaf)
	// The console has the cause that the browser hides from the page.
	for cause, c := range map[string]setup{
		"ERR_CERT_AUTHORITY_INVALID": {certificate: browsertest.Certificate(t), blockUDP: true},
		"response code: 403":         {certificate: trusted, refuseOrigin: true, expired: true},
	} {
		c.serve(t).open(p)
		p.AwaitText("banner", "No connection")
		assert.Regexp(t, `WebTransport: .+\n+WebSocket: cannot reach wss://127.0.0.1:\d+: .*origin is not allowed, or the certificate was refused.\n+`+
			`.*needs one that this browser trusts, or a TLS proxy`, p.Text("reason"))
		assert.Equal(t, c.expired, strings.Contains(p.Text("reason"), "certificate has expired"))
		assert.Contains(t, fmt.Sprint(p.Problems()), cause)
	}
}

func TestAPageThatIsNoSecureContextPlaysOverWebSocket(t *testing.T) {
	certificate := browsertest.Certificate(t)
	p, s := browsertest.New(t, certificate.Leaf), setup{certificate: certificate, insecure: true}.serve(t)
	s.open(p)
	play(p)
	assert.Equal(t, "WebSocket", p.Text("transport"))
	s.end(t)
	p.AwaitText("banner", "The match has ended")
	assert.NotContains(t, p.Text("reason"), "state")
	assert.Contains(t, browsertest.Eval[string](p, `live.visit.client.converged().catch(String)`), "only on a page from https")
	assert.Empty(t, p.Problems())
}

// openBlank shows a document of the site that has no client. Its function join connects one, and resolves once that is in or out.
func (s *site) openBlank(p *browsertest.Page) {
	p.Do(chromedp.Navigate(s.url + "/server.json"))
	browsertest.Eval[bool](p, `{
		// So that WebTransport keeps its head start on a busy machine.
		const { setTimeout } = window;
		window.setTimeout = (f, delay) => setTimeout(f, delay > 1000 ? 20 * delay : delay);
		window.join = async (options) => {
			const { Client, connect } = await import("/web/client/index.js");
			const { game, port, fingerprint, websocket } = await (await fetch("server.json")).json();
			const client = new Client({ game, ...options });
			const connection = connect(client, "127.0.0.1:" + port, fingerprint, { websocket });
			await new Promise((resolve) => { client.on("ready", resolve); connection.closed.then(resolve); });
			return { client, connection };
		};
		true;
	}`)
}

func TestAClientThatTheServerRefusesDoesNotFallBack(t *testing.T) {
	certificate := browsertest.Certificate(t)
	p, s := browsertest.New(t, certificate.Leaf), setup{certificate: certificate, proxy: true}.serve(t)
	s.openBlank(p)
	const refusal = `join({ game: "chess" }).then(({ client, connection }) => connection.transport + " " + client.goodbye.reason)`
	assert.Equal(t, "webtransport wrong_game", browsertest.Eval[string](p, refusal))
	assert.Zero(t, s.proxied.Load())

	browsertest.Eval[bool](p, `delete window.WebTransport`)
	assert.Equal(t, "websocket wrong_game", browsertest.Eval[string](p, refusal))
	assert.EqualValues(t, 1, s.proxied.Load())
}

func TestAClientResumesOnEitherTransport(t *testing.T) {
	certificate := browsertest.Certificate(t)
	p, s := browsertest.New(t, certificate.Leaf), setup{certificate: certificate}.serve(t)
	s.openBlank(p)
	assert.Equal(t, []string{"webtransport true", "websocket true", "webtransport true"}, browsertest.Eval[[]string](p, `(async () => {
		const visits = [];
		for (const available of [WebTransport, undefined, WebTransport]) {
			window.WebTransport = available;
			visits.push(await join({ resume: visits.at(-1)?.client.welcome.resume }));
		}
		return visits.map(({ client, connection }) => connection.transport + " " + (client.welcome.peer === visits[0].client.welcome.peer));
	})()`))
}

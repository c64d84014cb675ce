package live_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/internal/pages/live"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/internal/transport/impair"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

// drive is what testdata/driver.js reports.
type drive struct {
	// Ticks, Frames and Millis say for each press of a key how long the tank took to move.
	Ticks, Frames []int
	Millis        []float64
	Badges        string
	Predicted     int
	Ending        string
}

// driveArena has a browser play the arena's WebAssembly on the live page, at a round trip of 100 ms.
func driveArena(t testing.TB, wasm string, presses int, open func(url string)) (d drive) {
	routes := http.NewServeMux()
	pages := httptest.NewServer(routes)
	defer pages.Close()
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	quic, err := quicnet.Listen("", quicnet.ServerConfig{
		Socket: impair.NewSocket(socket, netsys.Conditions{Latency: 50 * time.Millisecond}, 1), WebOrigins: []string{pages.URL},
	})
	require.NoError(t, err)
	server, err := tickwire.NewServer(arena.Game(), quic, tickwire.ServerConfig{Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	ctx, stop := context.WithTimeout(t.Context(), 90*time.Second)
	var running sync.WaitGroup
	running.Go(func() { _, _ = server.Run(ctx) })
	defer running.Wait()
	defer stop()

	live.Route(routes, live.Server{
		Game: "arena", Port: socket.LocalAddr().(*net.UDPAddr).Port, Fingerprint: quic.Fingerprint(), PinnedUntil: quic.PinnedUntil(), Wasm: os.DirFS(wasm),
		Controls: []live.Control{{Label: "drive", Kind: "Tank", Input: "Drive", Value: `{"X": "$x", "Z": "$z"}`}},
	})
	routes.HandleFunc("GET /driver.js", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/driver.js") })
	routes.HandleFunc("GET /driven", func(w http.ResponseWriter, _ *http.Request) {
		page := httptest.NewRecorder()
		routes.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/", nil))
		w.Header().Set("Content-Security-Policy", page.Header().Get("Content-Security-Policy"))
		fmt.Fprint(w, strings.Replace(page.Body.String(), "</head>", `<script type="module" src="driver.js"></script></head>`, 1))
	})
	routes.HandleFunc("POST /end", func(http.ResponseWriter, *http.Request) {
		assert.NoError(t, server.Do(ctx, func(*ecs.World) error { server.End("the drive is over"); return nil }))
	})
	reports := make(chan []byte, 1)
	routes.HandleFunc("POST /report", func(_ http.ResponseWriter, r *http.Request) {
		report, _ := io.ReadAll(r.Body)
		reports <- report
	})

	open(fmt.Sprint(pages.URL, "/driven?presses=", presses))
	select {
	case report := <-reports:
		require.NoError(t, json.Unmarshal(report, &d), "%s", report)
	case <-ctx.Done():
		t.Fatal("the page never reported")
	}
	return d
}

func browsers() map[string]func(testing.TB) func(url string) {
	return map[string]func(testing.TB) func(string){
		"Chromium": func(t testing.TB) func(string) {
			p := browsertest.New(t)
			t.Cleanup(func() { assert.Empty(t, p.Problems()) })
			return func(url string) { p.Do(chromedp.Navigate(url)) }
		},
		"Firefox": func(t testing.TB) func(string) {
			browsertest.FindFirefox(t)
			return func(url string) { browsertest.OpenInFirefox(t, url) }
		},
	}
}

func TestWithTheGamesWebAssemblyAKeyMovesTheTankInTheNextTick(t *testing.T) {
	wasm := browsertest.BuildWasm(t, "cmd/headless")
	routes, sent := http.NewServeMux(), httptest.NewRecorder()
	live.Route(routes, live.Server{Wasm: os.DirFS(wasm)})
	request := httptest.NewRequest(http.MethodGet, "/wasm/game.wasm", nil)
	request.Header.Set("Accept-Encoding", "gzip")
	routes.ServeHTTP(sent, request)
	assert.Equal(t, "gzip", sent.Header().Get("Content-Encoding"))
	assert.LessOrEqual(t, sent.Body.Len(), 2_500_000)

	for name, start := range browsers() {
		t.Run(name, func(t *testing.T) {
			d := driveArena(t, wasm, 4, start(t))
			assert.Equal(t, []int{1, 1, 1, 1}, d.Ticks)
			assert.Equal(t, "playing WebTransport predicting", d.Badges)
			assert.Positive(t, d.Predicted)
			assert.Contains(t, d.Ending, "This page's state equals the server's")
		})
	}
}

// BenchmarkKeyPress is how long a key takes to move the tank on the screen. Run it with -benchtime 1x.
func BenchmarkKeyPress(b *testing.B) {
	const presses = 60
	wasm := browsertest.BuildWasm(b, "cmd/headless")
	for name, start := range browsers() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				d := driveArena(b, wasm, presses, start(b))
				slices.Sort(d.Millis)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(d.Millis[presses/2], "median-ms")
				b.ReportMetric(float64(slices.Max(d.Frames)), "most-frames")
				b.ReportMetric(100*float64(len(slices.DeleteFunc(d.Frames, func(n int) bool { return n > 2 })))/presses, "%-within-2-frames")
			}
		})
	}
}

func TestAStaleOrBrokenWebAssemblyIsNamedAndThePagePlaysWithoutIt(t *testing.T) {
	p := browsertest.New(t)
	wasm := browsertest.BuildWasm(t, "examples/tag")
	s := setup{wasm: os.DirFS(wasm)}.serve(t)
	play := func() {
		p.Await(`!document.getElementById("play").disabled`)
		browsertest.Eval[bool](p, `document.getElementById("play").click(), true`)
	}
	p.Do(chromedp.Navigate(s.url))
	p.AwaitText("role", "watching")
	play()
	p.AwaitText("wasm", `runs "arena" and the client "tag"`)
	p.AwaitText("role", "playing")

	require.NoError(t, os.WriteFile(filepath.Join(wasm, "game.wasm"), []byte("half a file"), 0o600))
	require.NoError(t, os.Chtimes(filepath.Join(wasm, "game.wasm"), time.Time{}, time.Now().Add(time.Hour)))
	p.Do(chromedp.Navigate(s.url))
	p.AwaitText("role", "watching")
	play()
	p.AwaitText("wasm", "did not start")
	p.AwaitText("role", "playing")
}

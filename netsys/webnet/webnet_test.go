//go:build !js

package webnet_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/webnet/internal/testgame"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

// traffic is what goes one way in one step. The last that comes up also has the page's notes.
type traffic struct {
	Stream    []byte
	Datagrams [][]byte
	Notes     []string
}

// playInNode steps a server and a page's script in turn, over a simulated link.
func playInNode(t *testing.T, wasm string, seed uint64, link netsys.Conditions) (page, server []string) {
	node := exec.CommandContext(t.Context(), "node", "testdata/page.js", wasm)
	node.Stderr = t.Output()
	stdin, err := node.StdinPipe()
	require.NoError(t, err)
	stdout, err := node.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, node.Start())
	defer node.Wait() //nolint:errcheck // a failure shows as a missing answer
	defer stdin.Close()

	m := matchtest.NewWith(t, testgame.Game(), matchtest.Config{Server: tickwire.ServerConfig{Seed: seed}})
	obey(m.Server, &server)
	conn, ask, answers := m.Network.Dial(link).Conn(), json.NewEncoder(stdin), json.NewDecoder(stdout)
	for steps := 0; page == nil; steps++ {
		require.Less(t, steps, 3000, "the session does not end: %q", server)
		var up traffic
		down := traffic{Stream: conn.ReadStream(nil)}
		for d, ok := conn.ReadDatagram(); ok; d, ok = conn.ReadDatagram() {
			down.Datagrams = append(down.Datagrams, slices.Clone(d))
		}
		require.NoError(t, ask.Encode(down))
		require.NoError(t, answers.Decode(&up))
		_ = conn.Send(up.Stream, up.Datagrams) // the server closes first
		m.Step(1)
		page = up.Notes
	}
	return page, server
}

// obey has the server do what the page's messages say.
func obey(s *tickwire.Server, notes *[]string) {
	w := s.World
	testgame.Note.Handle(w, func(call rpc.Call, order string) error {
		switch order {
		case "flash":
			e := testgame.Flashes.Spawn(w, components.Nobody())
			defer w.Despawn(e)
			return testgame.Bang.Call(w, e, 7)
		case "ask":
			for _, n := range []int{4, 0} {
				if err := testgame.Double.AskPeer(w, call.From, n, 300, func(reply int, err error) { *notes = append(*notes, fmt.Sprint(reply, " ", err)) }); err != nil {
					return err
				}
			}
		case "crate":
			testgame.Crates.Spawn(w, components.Nobody())
		case "scene":
			crate, _ := testgame.Crates.One(w)
			at, _ := ecs.Get[components.Transform](w, crate)
			*notes = append(*notes, fmt.Sprint("a crate at ", at.Position.Z))
			*notes = append(*notes, fmt.Sprint(len(slices.Collect(testgame.Balls.All(w))), " balls"))
			s.ChangeScene("lake", nil)
		case "end":
			s.End("enough")
		}
		return nil
	})
}

func TestAPagePlaysThroughTheGoClientOnAnyLink(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not on the PATH")
	}
	wasm := browsertest.BuildWasm(t, "netsys/webnet/internal/testgame/program")
	for seed := range uint64(4) {
		link := netsys.Conditions{Latency: 50 * time.Millisecond, Jitter: time.Duration(seed) * 10 * time.Millisecond, Loss: 0.04 * float64(seed)}
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			page, server := playInNode(t, wasm, seed, link)
			assert.Equal(t, []string{
				"welcome 1 Laps=3", "load ", "ready ", "spawn Runner",
				"moves in the next step", "is drawn on the way", "Steer.X is 2, outside -1 to 1",
				"spawn Ball", "a tap between two steps throws a predicted ball", "confirm Ball -1", "the same ball gets its NetID",
				"Badge undefined -> <b>", "Badge <b> -> undefined", "Runner.Wave 5 from 1",
				"spawn Flash", "Flash.Bang 7 on Flash", "despawn Flash destroyed",
				"42", "refused: nothing to double",
				"spawn Crate", "despawn Runner destroyed", "despawn Ball destroyed", "despawn Crate destroyed", "load lake", "ready lake", "spawn Runner",
				"match_ended enough, converged true, 1 entities stay, 8 numbers",
			}, page)
			assert.Equal(t, []string{"8 <nil>", "0 refused: not zero", "a crate at 3", "1 balls"}, server)
		})
	}
}

func TestAGoProgramDialsEitherTransportFromChromium(t *testing.T) {
	certificate := browsertest.Certificate(t)
	page := browsertest.New(t, certificate.Leaf)
	site := httptest.NewServer(http.FileServer(http.Dir(browsertest.BuildWasm(t, "netsys/webnet/internal/testgame/program"))))
	defer site.Close()
	run := func(addr fmt.Stringer, fingerprint, webSocket string) string {
		page.Do(chromedp.Navigate(site.URL))
		browsertest.Eval[bool](page, fmt.Sprintf(`window.target = [%q, %q, %q];
			import("/tickwire/index.js").then(({ runProgram }) => { runProgram("/"); return true; })`, addr, fingerprint, webSocket))
		page.Await("window.result")
		return browsertest.Eval[string](page, "result")
	}
	serve := func(transport netsys.Transport) {
		s, err := tickwire.NewServer(testgame.Game(), transport, tickwire.ServerConfig{WaitFor: 1, Ticks: 15, Logger: slog.New(slog.DiscardHandler)})
		require.NoError(t, err)
		var running sync.WaitGroup
		running.Go(func() { _, _ = s.Run(t.Context()) })
		t.Cleanup(running.Wait)
	}

	quic, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{WebOrigins: []string{site.URL}})
	require.NoError(t, err)
	serve(quic)
	assert.Contains(t, run(quic.Addr(), strings.Repeat("0", 64), ""), "link_failed: cannot reach")
	assert.Equal(t, "error: <nil>, converged: true", run(quic.Addr(), quic.Fingerprint(), ""))

	ws, err := wsnet.Listen("127.0.0.1:0", wsnet.ServerConfig{WebOrigins: []string{site.URL}, Certificate: certificate})
	require.NoError(t, err)
	serve(ws)
	assert.Equal(t, "error: <nil>, converged: true", run(browsertest.SilentUDP(t), "", "wss://"+ws.Addr().String()))
}

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/match/cli"
	"github.com/tickwire/tickwire/netsys/token"
)

const markup = `</script><img src=x onerror=alert(1)>`

// served is the arena under "serve --http".
type served struct {
	Addr, Fingerprint string
	HTTPAddr          string `json:"http_addr"`

	server *tickwire.Server
	// result waits for the command's end, and returns what it printed.
	result func() []byte
}

func run(ctx context.Context, game tickwire.Game, stdout io.Writer, line string, more ...string) int {
	return cli.Run(ctx, game, append(strings.Fields(line), more...), stdout, io.Discard, cli.Bots(arena.Bots()...), controls())
}

func serve(t *testing.T, flags ...string) *served {
	s, game, ready := &served{}, arena.Game(), filepath.Join(t.TempDir(), "ready")
	servers, setUp := make(chan *tickwire.Server, 1), game.Server
	game.Server = func(server *tickwire.Server) error {
		servers <- server
		return setUp(server)
	}
	var stdout bytes.Buffer
	var running sync.WaitGroup
	running.Go(func() {
		assert.Zero(t, run(t.Context(), game, &stdout, "serve --json --listen 127.0.0.1:0 --http 127.0.0.1:0 --ready-file", append([]string{ready}, flags...)...))
	})
	t.Cleanup(running.Wait)
	require.Eventually(t, func() bool {
		text, err := os.ReadFile(ready)
		return err == nil && json.Unmarshal(text, s) == nil
	}, 30*time.Second, 5*time.Millisecond)
	s.server, s.result = <-servers, func() []byte { running.Wait(); return stdout.Bytes() }
	return s
}

func (s *served) addBots(t *testing.T, count int) {
	var running sync.WaitGroup
	running.Go(func() {
		line := fmt.Sprintf("bots --connect %s --fingerprint %s --bots %d", s.Addr, s.Fingerprint, count)
		assert.NotEqual(t, 2, run(t.Context(), arena.Game(), io.Discard, line), "a wrong call")
	})
	t.Cleanup(running.Wait)
}

func (s *served) do(t *testing.T, f func()) {
	require.NoError(t, s.server.Do(t.Context(), func(*ecs.World) error { f(); return nil }))
}

// awaitRuns waits until the server's handler of a method has run so often.
func (s *served) awaitRuns(t *testing.T, method string, want uint64) {
	var runs uint64
	for deadline := time.Now().Add(30 * time.Second); runs < want && time.Now().Before(deadline); {
		s.do(t, func() { runs = s.server.Stats().Calls[method].Executed })
	}
	require.Equal(t, want, runs, method)
}

// open shows the server's page, and names its module "live" for the test's expressions.
func (s *served) open(p *browsertest.Page) {
	p.Do(chromedp.Navigate("http://" + s.HTTPAddr + "/"))
	browsertest.Eval[bool](p, `import("/live/page.js").then((module) => Boolean(window.live = module))`)
}

func textOf(p *browsertest.Page, id string) string {
	return browsertest.Eval[string](p, fmt.Sprintf(`document.getElementById(%q).innerText`, id))
}

func awaitText(p *browsertest.Page, id, text string) {
	p.Await(fmt.Sprintf(`document.getElementById(%q).innerText.includes(%q)`, id, text))
}

func play(p *browsertest.Page, field, text string) {
	browsertest.Eval[string](p, fmt.Sprintf(`document.getElementById(%q).value = %q`, field, text))
	p.Do(chromedp.Click(chromedp.ID("play")))
}

func key(p *browsertest.Page, event, code string) {
	browsertest.Eval[bool](p, fmt.Sprintf(`document.activeElement.dispatchEvent(new KeyboardEvent(%q, {code: %q, bubbles: true}))`, event, code))
}

func TestThePageWatchesBotsMoveAndConverges(t *testing.T) {
	p := browsertest.New(t)
	s := serve(t, "--spectators")
	s.addBots(t, 4)
	s.open(p)
	p.Await(`(window.tanks = [...live.visit.client.entities.values()].filter((e) => e.kind === "Tank")).length === 4`)
	browsertest.Eval[int](p, `(window.starts = tanks.map((e) => e.transform)).length`)
	p.Await(`tanks.filter((e, i) => {
		const now = live.visit.client.transformOf(e);
		return Math.hypot(now.X - starts[i].X, now.Z - starts[i].Z) > 2;
	}).length >= 2`)
	p.Await(`document.getElementById("players").rows.length === 4`)
	p.Await(`tanks.some((e) => {
		const stage = document.getElementById("stage"), [x, y] = live.visit.stage.scene.pixelOf(live.visit.client.transformOf(e));
		return Math.max(...stage.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3)) > 100;
	})`)
	assert.Equal(t, "watching", textOf(p, "role"))

	s.do(t, func() { s.server.End(markup) })
	awaitText(p, "banner", "The match has ended")
	assert.Contains(t, textOf(p, "reason"), markup)
	assert.Contains(t, textOf(p, "reason"), "state equals the server's")
	assert.Empty(t, p.Problems())
	for _, url := range p.Requests() {
		assert.Regexp(t, "^(data:|http://"+s.HTTPAddr+"/)", url)
	}
}

func TestAPlayerDrivesAndItsShotsRunOnTheServer(t *testing.T) {
	p := browsertest.New(t)
	secret := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(secret, bytes.Repeat([]byte("s"), 32), 0o600))
	s := serve(t, "--token-secret-file", secret)
	s.open(p)
	assert.Contains(t, textOf(p, "rules"), "--spectators")
	assert.True(t, browsertest.Eval[bool](p, `document.getElementById("watch").disabled`))

	play(p, "token", "guesswork")
	awaitText(p, "banner", "refused")
	assert.Contains(t, textOf(p, "reason"), "unauthorized")

	signer, err := token.NewKey("arena", bytes.Repeat([]byte("s"), 32))
	require.NoError(t, err)
	pass, err := signer.Issue("ada", time.Now().Add(time.Hour))
	require.NoError(t, err)
	browsertest.Eval[string](p, fmt.Sprintf(`document.getElementById("name").value = %q`, markup))
	play(p, "token", pass)
	p.Await(`window.tank = live.visit.client.mine("Tank")[0], Boolean(tank)`)
	awaitText(p, "players", markup)

	for _, way := range []struct{ key, moved string }{{"KeyD", "tank.transform.X > start.X"}, {"ArrowLeft", "tank.transform.X < start.X"}} {
		browsertest.Eval[bool](p, `Boolean(window.start = tank.transform)`)
		key(p, "keydown", way.key)
		p.Await(way.moved)
		key(p, "keyup", way.key)
	}
	p.Do(chromedp.MouseClickXY(300, 300))
	s.awaitRuns(t, "Tank.Fire", 1)
	key(p, "keydown", "Space")
	p.Await(`tank.components.Aim.On`)
	p.Do(chromedp.MouseClickXY(300, 300, chromedp.ButtonRight))
	s.awaitRuns(t, "Tank.Beam", 1)
	key(p, "keyup", "Space")
	s.awaitRuns(t, "Tank.Aim", 2)

	s.do(t, func() { s.server.End("over") })
	awaitText(p, "reason", "state equals the server's")
	var report struct{ Disconnects map[string]int }
	require.NoError(t, json.Unmarshal(s.result(), &report))
	assert.Equal(t, map[string]int{"unauthorized": 1, "match_ended": 1}, report.Disconnects)
	assert.Zero(t, browsertest.Eval[int](p, `document.images.length`))
	assert.Empty(t, p.Problems())
}

package cli_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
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
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/internal/testing/house"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/cli"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

const levelSamples = "../../level/testdata"

func houseFile(t *testing.T) string { return fileWith(t, string(house.GLTF(20))) }

func TestLevelPrintsTheFilesOwnAxes(t *testing.T) {
	e := call(t, "level --json", houseFile(t))
	assert.Zero(t, e.status, e.stderr)
	name, err := json.Marshal(house.MarkerName)
	require.NoError(t, err)
	assert.JSONEq(t, `{"triangles": 240, "min": [-10, -0.5, -6], "max": [20, 6, 6], "hash": "`+house.Level(20).Hash()+`", "markers": [
		{"name": `+string(name)+`, "position": [-8, 4, 2], "game_position": [8, 4, 2], "half_size": [1, 1, 1]},
		{"name": "spawn", "position": [4, 1, -2], "game_position": [-4, 1, -2], "half_size": [1, 1, 1], "extras": {"note": "<b>red</b>\u009b"}}]}`, e.stdout)

	e = call(t, "level", houseFile(t))
	assert.Regexp(t, `(?s)min +\(-10, -0.5, -6\).*in the file +in the game.*spawn +\(4, 1, -2\) +\(-4, 1, -2\)`, e.stdout)
	assert.NotRegexp(t, "[\x1b\u009b]", e.stdout)
}

func TestLevelAgreesWithAnotherReader(t *testing.T) {
	type facts struct {
		Triangles int
		Min, Max  []float64
	}
	var expected map[string]facts
	text, err := os.ReadFile(filepath.Join(levelSamples, "expected.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &expected))
	require.NotEmpty(t, expected)
	for name, want := range expected {
		var got facts
		e := call(t, "level --json", filepath.Join(levelSamples, name))
		require.NoError(t, json.Unmarshal([]byte(e.stdout), &got), e.stderr)
		assert.Equal(t, want.Triangles, got.Triangles, name)
		assert.InDeltaSlice(t, append(want.Min, want.Max...), append(got.Min, got.Max...), 0.001, name)
		assert.NotRegexp(t, `-0[,\]]`, e.stdout, name)
	}
}

func TestLevelRefusesBadInputAndKeepsItsFiles(t *testing.T) {
	call(t, "level").failsWith(t, 2, "one FILE")
	call(t, "level nowhere.glb").failsWith(t, 2, "readable file", "nowhere.glb")
	call(t, "level", fileWith(t, "\x1b[2J")).failsWith(t, 1, "level")
	call(t, "level a.glb --radius NaN").failsWith(t, 2, "--radius takes a number")
	call(t, "level a.glb --radius 1").failsWith(t, 2, "--height takes at least twice")
	call(t, "level a.glb --step-height 2").failsWith(t, 2, "--step-height takes at most")
	call(t, "level --report /nowhere/a.html", houseFile(t)).failsWith(t, 2, "can be written")

	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(levelSamples+"/blender")))
	file := filepath.Join(dir, "yard apart.gltf")
	for _, part := range []string{file, filepath.Join(dir, "yard apart.bin")} {
		call(t, "level", file, "--report", part).failsWith(t, 2, "another file than the level")
	}
	e := call(t, "level --slope 80", file, "--report", fileWith(t, "an earlier report"))
	assert.Zero(t, e.status)
	assert.Empty(t, e.stderr)
}

func TestSettingsDoNotClashWithTheFlagsOfLevel(t *testing.T) {
	g := testgame.New()
	g.Schema = schema.New("shapes")
	replica.DeclareSettings(g.Schema, struct{ Level, Radius, Height, StepHeight, Slope int32 }{})
	e := callWith(t.Context(), g, "level", houseFile(t), "--radius", "0.5")
	assert.Zero(t, e.status, e.stderr)
	assert.Contains(t, callWith(t.Context(), g, "match", "--help").stdout, "--step-height")
}

func TestSchemaCheckNamesAChangedLevel(t *testing.T) {
	before, after := testgame.New(), testgame.New()
	before.Game, after.Game = house.NewGame(10).Game, house.NewGame(11).Game
	e := callWith(t.Context(), after, "schema", "--check", fileWith(t, callWith(t.Context(), before, "schema").stdout))
	e.failsWith(t, 1, "would break clients")
	assert.Equal(t, "level House is "+house.Level(11).Hash()+" on the server but "+house.Level(10).Hash()+" on the client\n", e.stdout)
}

func TestServeGivesThePlanOfEachLevel(t *testing.T) {
	ready := filepath.Join(t.TempDir(), "ready.json")
	ctx, stop := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	defer serving.Wait()
	defer stop()
	serving.Go(func() {
		cli.Run(ctx, house.NewGame(10).Game, []string{"serve", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--ready-file", ready}, io.Discard, io.Discard)
	})
	var addresses map[string]string
	require.Eventually(t, func() bool {
		text, err := os.ReadFile(ready)
		return err == nil && json.Unmarshal(text, &addresses) == nil
	}, time.Minute, 10*time.Millisecond)
	for _, compress := range []bool{true, false} {
		client := http.Client{Transport: &http.Transport{DisableCompression: !compress, DisableKeepAlives: true}}
		response, err := client.Get("http://" + addresses["http_addr"] + "/live/levels/" + house.Level(40).Hash())
		require.NoError(t, err)
		var plan struct{ X float64 }
		assert.NoError(t, json.NewDecoder(response.Body).Decode(&plan))
		assert.EqualValues(t, -40, plan.X)
		assert.Equal(t, compress, response.Uncompressed)
		response.Body.Close()
	}
}

// countPixels counts the stage's pixels that are wall, tinted as walkable, and pure red.
const countPixels = `{
  const stage = document.getElementById("stage"), { data } = stage.getContext("2d").getImageData(0, 0, stage.width, stage.height);
  const found = { Wall: 0, Walkable: 0, Red: 0 };
  for (let i = 0; i < data.length; i += 4) {
    const [r, g, b] = data.subarray(i, i + 3);
    found.Wall += r === 158 && b === 190;
    found.Walkable += g > r + 40 && g > b;
    found.Red += r === 255 && g === 0;
  }
  found;
}`

type pixels struct{ Wall, Walkable, Red int }

// openReport returns a function that counts the stage's pixels after running a script.
func openReport(t *testing.T, p *browsertest.Page, path string) func(script string) pixels {
	p.Do(chromedp.EmulateViewport(1200, 900), chromedp.Navigate("file://"+path))
	p.Await(`document.getElementById("stage").width !== 300`)
	t.Cleanup(func() { assert.Empty(t, p.Problems()) })
	return func(script string) pixels { return browsertest.Eval[pixels](p, script+";"+countPixels) }
}

func TestTheReportOfALevelShowsItsStoreysAndItsMarkers(t *testing.T) {
	p, page := browsertest.New(t), filepath.Join(t.TempDir(), "level.html")
	area := func(flags string) float64 {
		e := call(t, "level "+flags, houseFile(t), "--report", page)
		require.Zero(t, e.status, e.stderr)
		openReport(t, p, page)
		return browsertest.Eval[float64](p, `parseFloat(document.getElementById("area").textContent)`)
	}
	assert.Less(t, area("--radius 0.8"), area("")-50)

	after := openReport(t, p, page)
	ground := after("")
	assert.Greater(t, ground.Wall, 5000)
	assert.Greater(t, ground.Walkable, 100_000)
	assert.Less(t, after(`document.getElementById("walkable").click()`).Walkable, 1000)
	assert.NotEqual(t, ground.Wall, after(`document.querySelector("#markers .name").click()`).Wall)
	assert.Equal(t, "Y 4.9", p.Text("height-figure"), "the cut goes to the marker upstairs")
	assert.Contains(t, p.Text("markers"), house.MarkerName)
	assert.Contains(t, p.Text("markers"), "<b>red</b>")
	assert.Zero(t, browsertest.Eval[int](p, `document.querySelectorAll("img, b").length`))
	p.Do(chromedp.EmulateViewport(360, 700))
	assert.LessOrEqual(t, browsertest.Eval[int](p, `document.documentElement.scrollWidth`), 360)

	assert.Zero(t, call(t, "level --report", page, fileWith(t, `{"asset": {"version": "2.0"}, "nodes": [{"name": "alone"}]}`)).status)
	openReport(t, p, page)
	assert.Contains(t, p.Text("empty"), "Nothing")
}

func TestAMatchsReportDrawsItsLevelOrSaysWhyNot(t *testing.T) {
	p, dir := browsertest.New(t), t.TempDir()
	page, recording := filepath.Join(dir, "match.html"), filepath.Join(dir, "match.twr")
	run := func(yard float32, args ...string) func(string) pixels {
		var stderr strings.Builder
		idle := match.Bot{Name: "idle", Setup: func(*tickwire.Client) error { return nil }}
		require.Zero(t, cli.Run(t.Context(), house.NewGame(yard).Game, append(args, "--report", page), io.Discard, &stderr, cli.Bots(idle)), "%s", &stderr)
		return openReport(t, p, page)
	}
	after := run(10, "match", "--net", "sim", "--bots", "1", "--ticks", "10", "--record", recording)
	ground := after("")
	assert.Greater(t, ground.Wall, 5000)
	assert.Positive(t, ground.Red)
	assert.Zero(t, after(`Object.assign(document.getElementById("height"), { value: 5 }).dispatchEvent(new Event("input"))`).Red, "the cat downstairs is dimmed")
	assert.Equal(t, ground, run(10, "replay", recording)(""))

	without := run(11, "replay", recording)("")
	assert.Zero(t, without.Wall)
	assert.Positive(t, without.Red)
	assert.Regexp(t, "The level House is not drawn.*"+house.Level(10).Hash(), browsertest.Eval[string](p, `document.querySelector(".no-level").textContent`))
}

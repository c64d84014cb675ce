package report_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
	"github.com/tickwire/tickwire/match/internal/report"
)

const hostile = `</script><img src=x onerror=alert(1)>`

// tools is what the tests do in a page. spot finds the middle of a colour on the stage.
const tools = `
var $ = (selector) => document.querySelector(selector);
var scrub = (tick) => { $("#scrub").value = tick; $("#scrub").dispatchEvent(new Event("input")); };
var effectsUpTo = (last) => {
  const pen = $("#stage").getContext("2d"), seen = { shots: 0, impacts: 0 };
  pen.lineTo = () => seen.shots++;
  pen.arc = (x, y, radius) => (seen.impacts += radius > 3);
  for (let tick = 0; tick < last; tick += 10) scrub(tick);
  delete pen.lineTo, delete pen.arc;
  return seen;
};
var spot = (r, g, b) => {
  const stage = $("#stage"), box = stage.getBoundingClientRect(), found = [];
  const { data } = stage.getContext("2d").getImageData(0, 0, stage.width, stage.height);
  for (let i = 0; i < data.length; i += 4) {
    if (data[i + 3] && Math.hypot(data[i] - r, data[i + 1] - g, data[i + 2] - b) < 4) found.push(i / 4);
  }
  const middle = found[found.length >> 1];
  return found.length ? [box.left + middle % stage.width, box.top + Math.floor(middle / stage.width)] : [];
}; true`

// illegible lists the plot's texts that are under 11 pixels high on the screen, or are cut off.
const illegible = `{
  const svg = [...document.querySelectorAll("#plot svg")].find((svg) => svg.checkVisibility()), edge = svg.getBoundingClientRect();
  [...svg.querySelectorAll("text")].filter((text) => {
    const { left, right } = text.getBoundingClientRect();
    return parseFloat(getComputedStyle(text).fontSize) * svg.getScreenCTM().a < 11 || left < edge.left || right > edge.right;
  }).map((text) => text.textContent);
}`

// pressSpace sends the key with its text, as a keyboard does. chromedp.KeyEvent sends the text apart, where no page can cancel it.
func pressSpace(p *browsertest.Page) {
	for _, event := range []input.DispatchKeyEventParams{{Type: "keyDown", Text: " "}, {Type: "keyUp"}} {
		event.Key, event.Code, event.WindowsVirtualKeyCode = " ", "Space", ' '
		p.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			_, err := chromedp.Call(ctx, input.DispatchKeyEvent, event)
			return err
		}))
	}
}

// inBrowser shows a page, runs check, and asserts that the page stayed quiet.
func inBrowser(t *testing.T, p *browsertest.Page, page string, check func()) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) }))
	defer site.Close()
	before := len(p.Requests())
	p.Do(chromedp.EmulateViewport(1200, 900), chromedp.Navigate(site.URL))
	browsertest.Eval[bool](p, tools)
	p.Await(`!$("#play")?.disabled`)
	check()

	p.Do(chromedp.EmulateViewport(360, 700))
	assert.LessOrEqual(t, browsertest.Eval[int](p, `document.documentElement.scrollWidth`), 360, "it fits a phone")
	assert.Empty(t, p.Problems())
	assert.Equal(t, []string{site.URL + "/"}, p.Requests()[before:])
}

func TestReportsWorkInABrowser(t *testing.T) {
	p := browsertest.New(t)
	text := func(selector string) string {
		return browsertest.Eval[string](p, `$(`+strconv.Quote(selector)+`).textContent`)
	}
	picture := func(tick int) string {
		return browsertest.Eval[string](p, fmt.Sprintf(`scrub(%d), $("#stage").toDataURL()`, tick))
	}

	bots := arena.Bots()
	bots[0].Name = hostile
	file := recordArena(t, bots, 6, 300)
	inBrowser(t, p, pageOf(t, file), func() {
		early, late := picture(20), picture(250)
		assert.NotEqual(t, early, late)
		assert.Equal(t, early, picture(20), "scrubbing back gives the same picture")
		assert.Contains(t, text("#clock"), "tick 20")

		crate := browsertest.Eval[[]float64](p, `spot(0xc9, 0x97, 0x4f)`)
		require.Len(t, crate, 2, "the crate has the colour of its look")
		p.Do(chromedp.MouseClickXY(crate[0], crate[1]))
		assert.Contains(t, text("#entity-name"), "Crate")
		effects := browsertest.Eval[map[string]int](p, `effectsUpTo(200)`)
		assert.Positive(t, effects["shots"])
		assert.Positive(t, effects["impacts"])

		assert.Contains(t, text("#scores"), hostile+"-1")
		browsertest.Eval[bool](p, `$('tr[data-peer="1"]').click(), true`)
		assert.Contains(t, text("#entity-name"), hostile+"-1")
		assert.Contains(t, text("#components"), hostile+"-1")
		assert.Contains(t, text("#components"), "Guns", "owner-only components show too")
		assert.Zero(t, browsertest.Eval[int](p, `document.images.length`))

		picture(200)
		browsertest.Eval[string](p, `$("#speed").value = "16"`)
		p.Do(chromedp.Click(chromedp.CSS("#play")))
		p.Await(`$("#scrub").value === $("#scrub").max && $("#play").textContent === "Play"`)
		browsertest.Eval[string](p, `$("#speed").value = "0.25"`)
		p.Do(chromedp.Click(chromedp.CSS("#play")))
		assert.Equal(t, "Pause", text("#play"))
		p.Do(chromedp.Click(chromedp.CSS("#play")))
		assert.Equal(t, "Play", text("#play"))

		assert.Regexp(t, "Space.*←.*→", text("#keys"))
		for _, focused := range []string{"#play", "#scores .name", "#speed", "#scrub"} {
			picture(100)
			browsertest.Eval[bool](p, `$("`+focused+`").focus(), true`)
			p.Do(chromedp.KeyEvent(kb.ArrowRight + kb.ArrowRight + kb.ArrowLeft))
			assert.Contains(t, text("#clock"), "tick 101", focused)
			pressSpace(p)
			assert.Equal(t, "Pause", text("#play"), focused)
			p.Do(chromedp.KeyEvent(kb.ArrowRight))
			assert.Equal(t, "Play", text("#play"), "a step pauses, from %s", focused)
			assert.Equal(t, "0.25", browsertest.Eval[string](p, `$("#speed").value`), focused)
		}
	})

	inBrowser(t, p, pageOf(t, file[:len(file)/2]), func() {
		assert.Contains(t, text("#cut"), "cut short")
		assert.NotEqual(t, picture(20), picture(9999))
	})

	motes := recordMotes(t, 3, 40, "")
	inBrowser(t, p, pageOf(t, motes), func() {
		assert.NotEqual(t, picture(1), picture(40), "a game without hints is drawn too")
	})
	headerEnd := 27 + binary.LittleEndian.Uint32(motes[15:])
	inBrowser(t, p, pageOf(t, motes[:headerEnd+1]), func() {
		assert.Contains(t, text("header"), " 0 ticks", "so is a recording with nothing in it")
	})

	var sweep []fanoutbench.Result
	for _, n := range []int{10, 30, 100} {
		cost := float64(500 + 20*n + n*n)
		sweep = append(sweep, fanoutbench.Result{Workload: fanoutbench.Workload{Players: n}, ServerCPU: cost, PlainCPU: cost / 2, Ratio: 2})
	}
	page, err := report.Fanout(sweep)
	require.NoError(t, err)
	inBrowser(t, p, string(page), func() {
		assert.Contains(t, text("#fit"), "500 + 20·N + 1·N²")
		assert.Contains(t, text("#plot svg"), "plain quic-go")
		for _, width := range []int64{1200, 740, 700, 360} {
			p.Do(chromedp.EmulateViewport(width, 700))
			assert.Empty(t, browsertest.Eval[[]string](p, illegible), "at a width of %d", width)
		}
	})

	sweep = sweep[:2]
	page, err = report.Fanout(sweep)
	require.NoError(t, err)
	inBrowser(t, p, string(page), func() {
		assert.Contains(t, text("#fit"), "No fit is shown")
		assert.NotContains(t, text("body"), "N²")
	})
}

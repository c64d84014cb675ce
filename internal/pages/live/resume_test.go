package live_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
)

// do runs a function between two of the server's ticks.
func (s *site) do(t *testing.T, f func()) {
	require.NoError(t, s.Do(t.Context(), func(*ecs.World) error { f(); return nil }))
}

func run(p *browsertest.Page, script string) { browsertest.Eval[bool](p, "{"+script+"; true}") }

func press(p *browsertest.Page, event, code string) {
	run(p, `document.activeElement.dispatchEvent(new KeyboardEvent("`+event+`", { code: "`+code+`", bubbles: true }))`)
}

// cuttable lets a test end the page's link with cut(), after which none opens until mend().
const cuttable = `const Real = WebTransport, sessions = [];
	window.mend = () => (window.WebTransport = class extends Real { constructor(...args) { super(...args); sessions.push(this); } });
	window.cut = () => { window.WebTransport = undefined; sessions.at(-1).close(); };
	mend()`

// awaitSameTank waits until the page plays again, and checks that the only tank is the one that it had.
func awaitSameTank(t *testing.T, p *browsertest.Page) {
	p.AwaitText("role", "playing")
	p.Await(`live.visit.client.mine("Tank").length > 0`)
	assert.Equal(t, []int{browsertest.Eval[int](p, `tank.id`)},
		browsertest.Eval[[]int](p, `[...live.visit.client.entities.values()].filter((e) => e.kind === "Tank").map((e) => e.id)`))
	assert.True(t, browsertest.Eval[bool](p, `document.getElementById("banner").hidden`))
	press(p, "keydown", "Space")
	p.Await(`live.visit.client.mine("Tank")[0].components.Aim.On`)
	press(p, "keyup", "Space")
	p.Await(`!live.visit.client.mine("Tank")[0].components.Aim.On`)
}

func TestThePageResumesByItselfAfterTheServerStalls(t *testing.T) {
	t.Parallel()
	p, s := browsertest.New(t), setup{certificate: browsertest.Certificate(t)}.serve(t)
	s.open(p)
	play(p)
	stalled, wake := make(chan struct{}), make(chan struct{})
	go s.Do(t.Context(), func(*ecs.World) error { //nolint:errcheck // the test then waits in vain
		close(stalled)
		select {
		case <-wake:
		case <-t.Context().Done():
		}
		return nil
	})
	<-stalled
	p.AwaitText("notice", "Nothing has come from the server")
	p.AwaitText("banner", "Reconnecting")
	assert.True(t, browsertest.Eval[bool](p, `document.getElementById("play").disabled`))
	close(wake)
	awaitSameTank(t, p)
	s.end(t)
	p.AwaitText("reason", "state equals the server's")
}

func TestALostLinkNeverLeavesAGhost(t *testing.T) {
	p, s := browsertest.New(t), setup{certificate: browsertest.Certificate(t)}.serve(t)
	s.open(p)
	run(p, cuttable)
	play(p)

	// The first attempt fails, and a later one is let in.
	run(p, `window.lost = live.visit.client; cut()`)
	p.Await(`live.visit.client !== lost && live.visit.client.goodbye`)
	assert.Equal(t, "reconnecting", p.Text("role"))
	run(p, `mend()`)
	awaitSameTank(t, p)

	// A person who gives up, and plays again, has the same place.
	run(p, `cut()`)
	p.AwaitText("role", "reconnecting")
	p.Do(chromedp.Click(chromedp.ID("leave")))
	p.AwaitText("banner", "You have left")
	run(p, `mend()`)
	p.Do(chromedp.Click(chromedp.ID("play")))
	awaitSameTank(t, p)

	// Once the server has let the place go, the page says so, and Play gives a new one.
	run(p, `cut()`)
	p.AwaitText("role", "reconnecting")
	s.do(t, func() { s.Kick(s.Peers()[0].ID, "away") })
	run(p, `mend()`)
	p.AwaitText("banner", "Your place in the match is gone")
	p.Do(chromedp.Click(chromedp.ID("play")))
	p.Await(`live.visit.client.mine("Tank")[0]?.id > tank.id`)
}

func TestPlayAgainstAHungServerSaysThatItIsTryingAndThenThatItFailed(t *testing.T) {
	t.Parallel()
	p, s := browsertest.New(t), setup{certificate: browsertest.Certificate(t)}.serve(t)
	s.open(p)
	p.AwaitText("role", "watching")
	s.hung.Store(true)
	p.Do(chromedp.Click(chromedp.ID("play")))
	p.AwaitText("door", "Asking the server")
	p.AwaitText("door", "did not answer")
	assert.NotContains(t, p.Text("door"), "Asking")
	s.hung.Store(false)
	play(p)
	assert.NotContains(t, p.Text("door"), "did not answer")
}

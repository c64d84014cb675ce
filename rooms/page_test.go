package rooms_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/internal/testing/house"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/rooms"
	"github.com/tickwire/tickwire/web"
)

// hostWithPage runs a host until the test ends, and returns it with its page's URL.
func hostWithPage(t *testing.T, game tickwire.Game, controls ...web.Control) (*rooms.Host, string) {
	routes := http.NewServeMux()
	pages := httptest.NewServer(routes)
	t.Cleanup(pages.Close)
	listener, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{WebOrigins: []string{pages.URL}})
	require.NoError(t, err)
	host, err := rooms.NewHost(game, listener, rooms.Config{
		Addr: listener.Addr().String(), Fingerprint: listener.Fingerprint, WebOrigins: []string{pages.URL},
		ReserveFor: time.Hour, Server: tickwire.ServerConfig{Spectators: true, WaitFor: 1, ResumeGrace: time.Minute, Logger: quiet},
	})
	require.NoError(t, err)
	page, err := host.Page(rooms.PageConfig{PinnedUntil: listener.PinnedUntil, Controls: controls})
	require.NoError(t, err)
	routes.Handle("/", page)
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, host.Run(t.Context())) })
	t.Cleanup(running.Wait)
	return host, pages.URL
}

func TestAHostsPageDrawsTheLevelOfARoom(t *testing.T) {
	p := browsertest.New(t)
	_, url := hostWithPage(t, house.NewGame(10).Game)
	p.Do(chromedp.Navigate(url))
	p.AwaitText("play", "Quick match")
	p.Do(chromedp.Click(chromedp.ID("play")))
	p.Await(`document.getElementById("height-figure")?.textContent === "Y 4.9"`)
	assert.Empty(t, p.Problems())
}

func TestABrowserPicksARoomFromTheListAndFollowsAMove(t *testing.T) {
	p, ctx := browsertest.New(t), t.Context()
	host, url := hostWithPage(t, laps())
	const name = `<img src=x onerror="alert(1)">`
	open := func(r rooms.Request) rooms.Ticket {
		r.Create, r.Players = true, []rooms.Player{{}}
		ticket, err := host.Reserve(ctx, r)
		require.NoError(t, err)
		return ticket
	}
	public, private := open(rooms.Request{Properties: map[string]string{"name": name}}), open(rooms.Request{Private: true})
	click := func(selector string) {
		browsertest.Eval[bool](p, fmt.Sprintf("document.querySelector(%q).click(), true", selector))
	}

	p.Do(chromedp.Navigate(url))
	p.AwaitText("rooms", name)
	assert.NotContains(t, p.Text("rooms"), private.Room)
	click("#rooms .watch")
	p.AwaitText("role", "watching")
	click("#rooms .play")
	p.AwaitText("role", "playing")
	p.AwaitText("room", public.Code)
	p.AwaitText("facts", " 1 entity")

	room, _ := host.Room(public.Room)
	require.NoError(t, room.Server().Do(ctx, func(*ecs.World) error {
		room.Move([]components.PeerID{room.Server().Peers()[0].ID}, rooms.Request{Code: private.Code}, nil)
		return nil
	}))
	p.AwaitText("room", private.Room)
	p.AwaitText("role", "playing")
	assert.Empty(t, p.Problems())

	browsertest.Eval[string](p, `document.getElementById("code").value = "NOSUCHCODE"`)
	click("#by-code button")
	p.AwaitText("no-seat", "there is no such room")
	click("#create")
	p.Await(fmt.Sprintf(`!document.getElementById("room").textContent.includes(%q)`, private.Room))
	p.AwaitText("room", "Others join with the code")
}

func TestOnAPhoneAPlayerInARoomResumesAndPlaysByTouch(t *testing.T) {
	p := browsertest.New(t)
	_, url := hostWithPage(t, arena.Game(), web.Control{Label: "aim", Method: "Tank.Aim", Key: "Space", Value: `{"On": true}`})
	tap := func(selector string) {
		at := browsertest.Eval[[2]float64](p, fmt.Sprintf(`((box) => [box.x + 9, box.y + 9])(document.querySelector(%q).getBoundingClientRect())`, selector))
		p.Do(chromedp.TapXY(at[0], at[1]))
	}
	p.Do(chromedp.EmulateViewport(380, 700, chromedp.EmulateMobile, chromedp.EmulateTouch), chromedp.Navigate(url))
	browsertest.Eval[bool](p, `import("/live/page.js").then((module) => {
		window.WebTransport = class extends WebTransport { constructor(...args) { super(...args); window.session = this; } };
		return Boolean(window.live = module);
	})`)
	tap("#play")
	p.Await(`window.tank = live.visit?.client.mine("Tank")[0]`)
	room := p.Text("room")

	browsertest.Eval[bool](p, `window.lost = live.visit.client, session.close(), true`)
	p.Await(`live.visit.client !== lost && live.visit.client.mine("Tank")[0]?.id === tank.id`)
	assert.Equal(t, room, p.Text("room"))
	tap("#pad button")
	p.Await(`live.visit.client.mine("Tank")[0].components.Aim.On`)
	assert.Empty(t, p.Problems())
}

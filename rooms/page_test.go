package rooms_test

import (
	"context"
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
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/rooms"
)

func TestABrowserPicksARoomFromTheListAndFollowsAMove(t *testing.T) {
	p := browsertest.New(t)
	routes := http.NewServeMux()
	pages := httptest.NewServer(routes)
	defer pages.Close()
	listener, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{WebOrigins: []string{pages.URL}})
	require.NoError(t, err)
	host, err := rooms.NewHost(laps(), listener, rooms.Config{
		Addr: listener.Addr().String(), Fingerprint: listener.Fingerprint, WebOrigins: []string{pages.URL},
		ReserveFor: time.Hour, Server: tickwire.ServerConfig{Spectators: true, WaitFor: 1, Logger: quiet},
	})
	require.NoError(t, err)
	page, err := host.Page(rooms.PageConfig{PinnedUntil: listener.PinnedUntil})
	require.NoError(t, err)
	routes.Handle("/", page)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, host.Run(ctx)) })
	defer running.Wait()
	defer stop()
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

	p.Do(chromedp.Navigate(pages.URL))
	p.AwaitText("rooms", name)
	assert.NotContains(t, p.Text("rooms"), private.Room)
	click("#rooms .watch")
	p.AwaitText("role", "watching")
	click("#rooms .play")
	p.AwaitText("role", "playing")
	p.AwaitText("room", public.Code)
	p.AwaitText("facts", " 1 entities")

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

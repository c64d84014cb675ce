package cli

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/match/internal/live"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

// Control lets a player on the page of "serve --http" give an input or make a call.
type Control struct {
	// Label says in a word or two what it does.
	Label string
	// Kind is that of the player's entity that it acts on. By default it acts on the first that the player has.
	Kind string
	// Input names an input, which is given in every tick. Method instead names a server method, a
	// relay or a message, which is called when Key goes down.
	Input, Method string
	// Key is MouseLeft, MouseMiddle, MouseRight, or a key by its place, such as KeyE, Digit1, Space or ShiftLeft.
	Key string
	// Value is the input or the arguments as JSON, in which these strings stand for what the player does:
	//
	//	"$x", "$z"    -1, 0 or 1, from WASD and the arrows
	//	"$pointer"    the point of the world under the pointer
	//	"$down"       whether Key is down; a method is then also called when it goes up
	//	"$down:KeyE"  whether another key is down
	Value string
}

// Controls says how the game is played on the live page. Without any, it can only be watched there.
func Controls(controls ...Control) Option {
	return func(a *app) {
		for _, c := range controls {
			a.controls = append(a.controls, live.Control(c))
		}
	}
}

func webOriginFlag(f *pflag.FlagSet, p *[]string) {
	f.StringSliceVar(p, "web-origin", nil, "let pages of this `ORIGIN` join too, such as https://play.example.com; may be repeated")
}

// listenHTTP opens the address of --http, if there is one, and lets its page join.
func (c *serveCall) listenHTTP() (net.Listener, error) {
	if c.http == "" {
		return nil, nil
	}
	web, err := net.Listen("tcp", c.http)
	if err != nil {
		return nil, fmt.Errorf("cannot serve --http: %w; choose another address", err)
	}
	c.quic.WebOrigins = append(c.quic.WebOrigins, live.Origins(web.Addr().(*net.TCPAddr))...)
	return web, nil
}

// routePage adds the live page to a server's routes.
func (a *app) routePage(mux *http.ServeMux, c *serveCall, listener *quicnet.Listener) error {
	m, err := manifest.Parse(a.game.Schema.Manifest())
	if err == nil {
		err = live.Check(a.controls, m)
	}
	if err != nil {
		return err
	}
	addr := listener.Addr().(*net.UDPAddr)
	s := live.Server{
		Game: m.Game, Version: m.Version, Port: addr.Port, PinnedUntil: listener.PinnedUntil(),
		Spectators: c.server.Spectators, NeedsToken: c.server.Auth != nil, Controls: a.controls,
	}
	if !addr.IP.IsUnspecified() {
		s.Host = addr.IP.String()
	}
	if !s.PinnedUntil.IsZero() {
		s.Fingerprint = listener.Fingerprint()
	} else if leaf := c.quic.Certificate.Leaf; leaf != nil && leaf.VerifyHostname(s.Host) != nil {
		s.Host = "" // a browser must ask by the name on the certificate, as it did for the page
	}
	live.Route(mux, s)
	return nil
}

// warnOfExpiry says when browsers will stop accepting the certificate, and again once they have.
func (a *app) warnOfExpiry(c *serveCall, listener *quicnet.Listener) (stop func()) {
	until := listener.PinnedUntil()
	if len(c.quic.WebOrigins) == 0 || until.IsZero() {
		return func() {}
	}
	printFact(a.stderr, "browsers", "accept this certificate until %s", until.UTC().Format("2006-01-02 15:04 MST"))
	warn := func() {
		a.log.Warn("the certificate has expired, so browsers can no longer join: restart the server, or give it a longer-lived one with --cert")
	}
	if time.Now().After(until) {
		warn()
		return func() {}
	}
	timer := time.AfterFunc(time.Until(until), warn)
	return func() { timer.Stop() }
}

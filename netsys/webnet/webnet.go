// Package webnet runs a game's Go client in a browser, as WebAssembly.
//
// A game that is drawn by JavaScript calls [Expose]. One that is all Go calls [Dial]. Either way the page starts
// the program with web/client/wasm.js, which has the sockets, and this command builds it:
//
//	go run github.com/tickwire/tickwire/web/build .
//
// docs/browser.md is the guide.
package webnet

import (
	"context"
	"errors"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys"
)

// Expose gives the page that started this program a class of clients for the game. It has the
// JavaScript client's interface, and predicts with the game's step functions. Each setup runs for every
// client, after Game.Client. Expose returns only if no such page started the program.
func Expose(game tickwire.Game, setups ...func(*tickwire.Client) error) error {
	return expose(game, func(c *tickwire.Client) (err error) {
		for _, setup := range setups {
			err = errors.Join(err, setup(c))
		}
		return err
	})
}

// ClientConfig configures [Dial].
type ClientConfig struct {
	// Fingerprint is that of a self-signed certificate. Only WebTransport can use it.
	Fingerprint string
	// WebSocket, if set, is the URL to fall back on, such as "wss://play.example.com:7778".
	WebSocket string
}

// Dial connects to the server at a host and UDP port over WebTransport, or else over WebSocket.
// It waits, so call it on a goroutine, and not from a callback of JavaScript's. A failure to connect is a *netsys.Disconnect.
func Dial(ctx context.Context, addr string, c ClientConfig) (netsys.Conn, error) {
	return dial(ctx, addr, c)
}

var errNoPage = errors.New("webnet: this program must be built for js/wasm, and started by a page with web/client/wasm.js")

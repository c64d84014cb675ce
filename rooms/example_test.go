package rooms_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net/http/httptest"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/rooms"
)

// A host runs a match of three ticks for a party of two, who get their seats from its lobby.
func Example() {
	ctx, quiet := context.Background(), slog.New(slog.DiscardHandler)
	game := tickwire.Game{Schema: schema.New("empty")}

	listener := must(quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{}))
	host := must(rooms.NewHost(game, listener, rooms.Config{
		Addr: listener.Addr().String(), Fingerprint: listener.Fingerprint,
		Seats: 2, Server: tickwire.ServerConfig{Ticks: 3, Logger: quiet},
		OnOutcome: func(r rooms.Result) { fmt.Println(r.Ticks, "ticks,", len(r.Identities), "players") },
	}))
	lobby := httptest.NewServer(host.Lobby())
	defer lobby.Close()

	ticket := must(rooms.Client{URL: lobby.URL}.Reserve(ctx, rooms.Request{Party: 2}))
	for _, token := range ticket.Tokens {
		conn := must(quicnet.Dial(ctx, ticket.Addr, quicnet.ClientConfig{Fingerprint: ticket.Fingerprint}))
		client := must(tickwire.NewClient(game, conn, tickwire.ClientConfig{Token: token, Logger: quiet}))
		go func() { _ = client.Run(ctx) }()
	}

	host.Drain() // so that Run returns when the room has ended
	fmt.Println(host.Run(ctx))
	// Output:
	// 3 ticks, 2 players
	// <nil>
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

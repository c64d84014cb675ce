package wsnet_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

// One server listens for QUIC and for WebSocket under one certificate, and a client joins by WebSocket.
func Example() {
	overQUIC := must(quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{}))
	overWebSocket := must(wsnet.Listen("127.0.0.1:0", wsnet.ServerConfig{GetCertificate: overQUIC.Certificate}))

	game, quiet := tickwire.Game{Schema: schema.New("empty")}, slog.New(slog.DiscardHandler)
	server := must(tickwire.NewServer(game, netsys.Combine(overQUIC, overWebSocket), tickwire.ServerConfig{WaitFor: 1, Ticks: 3, Logger: quiet}))
	go func() { must(server.Run(context.Background())) }()

	url := "wss://" + overWebSocket.Addr().String()
	conn := must(wsnet.Dial(context.Background(), url, wsnet.ClientConfig{Fingerprint: overQUIC.Fingerprint()}))
	client := must(tickwire.NewClient(game, conn, tickwire.ClientConfig{Logger: quiet}))
	fmt.Println(client.Run(context.Background()), client.Converged())
	// Output: <nil> true
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

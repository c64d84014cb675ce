package natsdir_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/rooms"
	"github.com/tickwire/tickwire/rooms/natsdir"
)

// Two hosts share a directory, so a code from one opens its room at the other.
func Example() {
	url, stopNATS := startNATS()
	defer stopNATS()
	conn := must(nats.Connect(url, nats.MaxReconnects(-1)))
	defer conn.Close()

	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	game := tickwire.Game{Schema: schema.New("empty")}
	start := func(addr string) *rooms.Host {
		host := must(rooms.NewHost(game, netsys.Combine(), rooms.Config{Addr: addr, Directory: must(natsdir.New(conn, "empty"))}))
		running.Go(func() { _ = host.Run(ctx) })
		return host
	}

	first := start("first.example.com:7777")
	code := must(first.Reserve(ctx, rooms.Request{Create: true, Players: []rooms.Player{{Identity: "ada"}}})).Code
	second := start("second.example.com:7777")
	for second.Stats().Hosts < 2 {
		time.Sleep(10 * time.Millisecond)
	}
	fmt.Println(must(second.Reserve(ctx, rooms.Request{Code: code, Players: []rooms.Player{{Identity: "bob"}}})).Addr)
	// Output: first.example.com:7777
}

// startNATS stands for "nats-server -js".
func startNATS() (url string, stop func()) {
	dir := must(os.MkdirTemp("", "nats"))
	s := must(server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: dir, NoSigs: true}))
	s.Start()
	s.ReadyForConnections(time.Minute)
	return s.ClientURL(), func() {
		s.Shutdown()
		os.RemoveAll(dir)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

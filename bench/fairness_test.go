package bench_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

type stamp struct{ At int64 }

var (
	chatter      = schema.New("chatter")
	_            = replica.Declare[stamp](chatter, "Stamp")
	speaker      = replica.DeclareKind(chatter, "Speaker")
	speak        = rpc.Relay[string](chatter, "Speak", rpc.Reliable)
	announce     = rpc.Message[int64](chatter, "Announce", rpc.Reliable)
	hundredMilli = netsys.Conditions{Latency: 50 * time.Millisecond, Loss: 0.01}
)

func chatterServer(s *tickwire.Server) error {
	clock := speaker.Spawn(s.World, components.Server(), ecs.With(stamp{time.Now().UnixNano()}))
	s.OnJoin(func(p tickwire.Peer) error {
		speaker.Spawn(s.World, components.OwnedBy(p.ID))
		return nil
	})
	s.World.AddSystem("stamp", func(w *ecs.World) error {
		now := time.Now().UnixNano()
		ecs.Set(w, clock, stamp{now})
		return announce.Broadcast(w, now)
	})
	return nil
}

// relayFlatOut sends 30 strings of a kilobyte a tick, which is just inside the default limits.
func relayFlatOut(c *tickwire.Client) error {
	text := strings.Repeat("x", 1000)
	announce.Handle(c.World, func(rpc.Call, int64) error { return nil })
	c.World.AddSystem("relay", func(w *ecs.World) (err error) {
		for e := range speaker.Mine(w) {
			for i := 0; i < 30 && err == nil; i++ {
				err = speak.Call(w, e, rpc.Others, fmt.Sprintf("%02d", i)+text[2:])
			}
		}
		return err
	})
	return nil
}

// ages is how old the server's word was whenever one listener looked.
type ages struct{ state, calls []time.Duration }

func (a *ages) listen(c *tickwire.Client) error {
	speak.Handle(c.World, func(rpc.Call, string) error { return nil })
	announce.Handle(c.World, func(_ rpc.Call, at int64) error {
		a.calls = append(a.calls, time.Since(time.Unix(0, at)))
		return nil
	})
	c.World.AddSystem("look", func(w *ecs.World) error {
		for _, s := range ecs.Each[stamp](w) {
			a.state = append(a.state, time.Since(time.Unix(0, s.At)))
		}
		return nil
	})
	return nil
}

func p99(d []time.Duration) float64 {
	slices.Sort(d)
	return float64(d[len(d)*99/100]) / float64(time.Millisecond)
}

// runOverQUIC connects a client on loopback, and runs it until its connection ends.
func runOverQUIC(b *testing.B, running *sync.WaitGroup, l *quicnet.Listener, g tickwire.Game, link netsys.Conditions, c tickwire.ClientConfig) *tickwire.Client {
	conn, err := quicnet.Dial(b.Context(), l.Addr().String(), quicnet.ClientConfig{Fingerprint: l.Fingerprint(), Conditions: link, Seed: c.Seed})
	require.NoError(b, err)
	c.Logger = slog.New(slog.DiscardHandler)
	client, err := tickwire.NewClient(g, conn, c)
	require.NoError(b, err)
	running.Go(func() {
		_ = client.Run(context.Background()) // the caller asks the client how it ended
		<-conn.Done()
	})
	return client
}

// BenchmarkGreedyPeer plays 30 s over real QUIC. One peer relays all that it may to four others,
// which are at 100 ms and 1% loss.
func BenchmarkGreedyPeer(b *testing.B) {
	game := tickwire.Game{Schema: chatter, Server: chatterServer}
	for b.Loop() {
		listener, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{})
		require.NoError(b, err)
		server, err := tickwire.NewServer(game, listener, tickwire.ServerConfig{WaitFor: 5, Ticks: 900, Logger: slog.New(slog.DiscardHandler)})
		require.NoError(b, err)
		var running sync.WaitGroup
		var heard [4]ages
		clients := []*tickwire.Client{runOverQUIC(b, &running, listener, game, netsys.Conditions{}, tickwire.ClientConfig{Setup: relayFlatOut})}
		for i := range heard {
			clients = append(clients, runOverQUIC(b, &running, listener, game, hundredMilli, tickwire.ClientConfig{Setup: heard[i].listen, Seed: rand.Uint64()}))
		}
		_, err = server.Run(b.Context())
		require.NoError(b, err)
		running.Wait()

		var all ages
		for _, a := range heard {
			all.state, all.calls = append(all.state, a.state...), append(all.calls, a.calls...)
		}
		dropped := slices.DeleteFunc(clients, func(c *tickwire.Client) bool { return c.Disconnected().Reason == netsys.MatchEnded })
		b.ReportMetric(p99(all.state), "state-p99-ms")
		b.ReportMetric(p99(all.calls), "calls-p99-ms")
		b.ReportMetric(float64(len(dropped)), "dropped-peers")
		b.ReportMetric(float64(server.Stats().Calls["Speak"].Dropped[netsys.DropOverLimit]), "refused-relays")
	}
}

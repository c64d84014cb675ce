package bench_test

import (
	"log/slog"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/wsnet"
	"github.com/tickwire/tickwire/rooms"
)

var silent = slog.New(slog.DiscardHandler)

// runHost runs a host of arenas until the benchmark ends.
func runHost(b *testing.B, t netsys.Transport, c rooms.Config) *rooms.Host {
	c.Server.Logger = silent
	host, err := rooms.NewHost(arena.Game(), t, c)
	require.NoError(b, err)
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(b, host.Run(b.Context())) })
	b.Cleanup(running.Wait)
	return host
}

// BenchmarkEmptyRoom is the live heap and stack of an arena that waits for its players. Run it with -benchtime 1x.
func BenchmarkEmptyRoom(b *testing.B) {
	const count = 1000
	inUse := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapInuse + m.StackInuse)
	}
	for b.Loop() {
		host, before := runHost(b, netsys.Combine(), rooms.Config{Addr: "nowhere:1"}), inUse()
		for range count {
			_, err := host.Reserve(b.Context(), rooms.Request{Create: true, Players: make([]rooms.Player, 1)})
			require.NoError(b, err)
		}
		time.Sleep(time.Second)
		require.Equal(b, count, host.Stats().Waiting)
		b.ReportMetric((inUse()-before)/count/1000, "kB/room")
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkBadNeighbours plays eight rooms of four for five seconds, beside one whose system sleeps for a
// second in every tick, and one whose system spins for as long. Run it with -benchtime 1x.
func BenchmarkBadNeighbours(b *testing.B) {
	for _, network := range []string{"quic", "ws+udp", "ws"} {
		b.Run(network, func(b *testing.B) {
			for b.Loop() {
				playBesideBadNeighbours(b, network)
			}
		})
	}
}

func playBesideBadNeighbours(b *testing.B, network string) {
	const goodRooms, seats, ticks = 8, 4, 150
	quic, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{})
	require.NoError(b, err)
	ws, err := wsnet.Listen("127.0.0.1:0", wsnet.ServerConfig{})
	require.NoError(b, err)
	ended := make(chan tickwire.Stats, goodRooms+2)
	host := runHost(b, netsys.Combine(quic, ws), rooms.Config{
		Addr: quic.Addr().String(), Seats: seats, Server: tickwire.ServerConfig{Ticks: ticks},
		Setup:     misbehave,
		OnOutcome: func(r rooms.Result) { ended <- r.Room.Server().Stats() },
	})
	for _, habit := range append([]string{"sleep", "spin"}, make([]string, goodRooms)...) {
		ticket, err := host.Reserve(b.Context(), rooms.Request{Create: true, Properties: map[string]string{"habit": habit}, Players: make([]rooms.Player, seats)})
		require.NoError(b, err)
		for _, token := range ticket.Tokens {
			var conn netsys.Conn
			if network == "quic" {
				conn, err = quicnet.Dial(b.Context(), ticket.Addr, quicnet.ClientConfig{Fingerprint: quic.Fingerprint()})
			} else {
				conn, err = wsnet.Dial(b.Context(), "wss://"+ws.Addr().String(), wsnet.ClientConfig{Fingerprint: ws.Fingerprint(), NoUDP: network == "ws"})
			}
			require.NoError(b, err)
			c, err := tickwire.NewClient(arena.Game(), conn, tickwire.ClientConfig{Token: token, Setup: arena.Bots()[0].Setup, Logger: silent})
			require.NoError(b, err)
			go func() { _ = c.Run(b.Context()) }()
		}
	}
	var skipped uint64
	for range goodRooms {
		stats := <-ended
		require.Equal(b, ticks, stats.Ticks)
		skipped += stats.SkippedTicks
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(skipped), "skipped-ticks")
}

func misbehave(r *rooms.Room) error {
	habit := r.Info().Properties["habit"]
	r.Server().World.AddSystem("habit", func(*ecs.World) error {
		for start := time.Now(); habit != "" && time.Since(start) < time.Second; {
			if habit == "sleep" {
				time.Sleep(time.Second)
			}
		}
		return nil
	})
	return nil
}

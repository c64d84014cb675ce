package bench_test

import (
	"context"
	"log/slog"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/internal/transport/sframe"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

const forgedPerSecond, forgedSeconds, forgedPlayers = 20_000, 5, 16

// keySpy notes a real key id, so that forged packets cost the server a decryption each.
type keySpy struct {
	net.PacketConn
	keyID atomic.Uint64
}

func (s *keySpy) WriteTo(b []byte, to net.Addr) (int, error) {
	h, _ := sframe.ParseHeader(b)
	s.keyID.Store(h.KeyID)
	return s.PacketConn.WriteTo(b, to)
}

// BenchmarkForgedPackets runs the arena over the UDP lane on loopback, while its port gets 20,000 forged packets a second.
func BenchmarkForgedPackets(b *testing.B) {
	listener, err := wsnet.Listen("127.0.0.1:0", wsnet.ServerConfig{})
	require.NoError(b, err)
	quiet := slog.New(slog.DiscardHandler)
	server, err := tickwire.NewServer(arena.Game(), listener, tickwire.ServerConfig{Logger: quiet})
	require.NoError(b, err)
	ctx, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	running.Go(func() { _, _ = server.Run(ctx) })

	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(b, err)
	spy, conns := &keySpy{PacketConn: socket}, []*wsnet.Conn{}
	for i := range forgedPlayers {
		config := wsnet.ClientConfig{Fingerprint: listener.Fingerprint()}
		if i == 0 {
			config.Socket = spy
		}
		conn, err := wsnet.Dial(ctx, "wss://"+listener.Addr().String(), config)
		require.NoError(b, err)
		client, err := tickwire.NewClient(arena.Game(), conn, tickwire.ClientConfig{Logger: quiet})
		require.NoError(b, err)
		conns = append(conns, conn)
		running.Go(func() { _ = client.Run(ctx) })
	}
	allOnUDP := func() bool { return !slices.ContainsFunc(conns, func(c *wsnet.Conn) bool { return !c.OnUDP() }) }
	require.Eventually(b, allOnUDP, 10*time.Second, 10*time.Millisecond)

	sent := 0
	for b.Loop() {
		sent += forge(b, listener.Addr().String(), spy.keyID.Load())
	}
	require.True(b, allOnUDP())
	stop()
	running.Wait()
	stats := server.Stats()
	b.ReportMetric(float64(stats.SkippedTicks), "skipped-ticks")
	b.ReportMetric(float64(stats.TickTime.Max.Microseconds()), "longest-tick-µs")
	b.ReportMetric(float64(listener.Ignored().Forged)/float64(sent), "share-counted")
	b.ReportMetric(0, "ns/op")
}

func forge(b *testing.B, addr string, keyID uint64) (sent int) {
	socket, err := net.Dial("udp", addr)
	require.NoError(b, err)
	defer socket.Close()
	packet := append(sframe.Header{KeyID: keyID, Counter: 1 << 20}.Append(nil), make([]byte, netsys.MaxDatagram)...)
	clock := time.NewTicker(time.Millisecond)
	defer clock.Stop()
	for start := time.Now(); sent < forgedPerSecond*forgedSeconds; <-clock.C {
		for due := int(min(time.Since(start).Seconds(), forgedSeconds) * forgedPerSecond); sent < due; sent++ {
			_, err := socket.Write(packet)
			require.NoError(b, err)
		}
	}
	return sent
}

package replay_test

import (
	"bytes"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/replay"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

var lossy = netsys.Conditions{Loss: 0.05, Latency: 5 * time.Millisecond}

func TestSixteenBotsOverQUICResimulate(t *testing.T) {
	l, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{})
	require.NoError(t, err)
	playAndResimulate(t, l, func(seed uint64) (netsys.Conn, error) {
		return quicnet.Dial(t.Context(), l.Addr().String(), quicnet.ClientConfig{Fingerprint: l.Fingerprint(), Conditions: lossy, Seed: seed})
	})
}

func TestSixteenBotsOverWebSocketAndUDPResimulate(t *testing.T) {
	l, err := wsnet.Listen("127.0.0.1:0", wsnet.ServerConfig{})
	require.NoError(t, err)
	playAndResimulate(t, l, func(seed uint64) (netsys.Conn, error) {
		return wsnet.Dial(t.Context(), "wss://"+l.Addr().String(), wsnet.ClientConfig{Fingerprint: l.Fingerprint(), Conditions: lossy, Seed: seed})
	})
}

// playAndResimulate plays the arena in real time, with a late join, a leave and a resume.
func playAndResimulate(t *testing.T, transport netsys.Transport, dial func(seed uint64) (netsys.Conn, error)) {
	t.Parallel()
	game, readies := arena.Game(), 0
	server, err := tickwire.NewServer(game, transport, tickwire.ServerConfig{TickRate: 60, ResumeGrace: time.Minute, Logger: quiet})
	require.NoError(t, err)
	server.OnReady(func(tickwire.Peer) error { readies++; return nil })
	var file bytes.Buffer
	recorder, err := replay.Record(server, &file, replay.About{Inputs: true})
	require.NoError(t, err)

	var clients []*tickwire.Client
	var conns []netsys.Conn
	clock := time.NewTicker(time.Second / 60)
	defer clock.Stop()
	until := func(done func() bool) {
		for left := 3600; !done(); left-- {
			require.Positive(t, left, "it did not happen within a minute")
			<-clock.C
			require.NoError(t, server.Step())
			for _, c := range clients {
				_ = c.Step() // some are disconnected
			}
		}
	}
	connect := func() netsys.Conn {
		conn, err := dial(uint64(len(conns)))
		require.NoError(t, err)
		conns = append(conns, conn)
		return conn
	}
	join := func() {
		bot := arena.Bots()[len(clients)%len(arena.Bots())]
		c, err := tickwire.NewClient(game, connect(), tickwire.ClientConfig{Name: fmt.Sprint(bot.Name, len(clients)), Setup: bot.Setup, Logger: quiet})
		require.NoError(t, err)
		clients = append(clients, c)
		require.NoError(t, c.Step())
		require.NoError(t, server.Step())
	}
	for range 16 {
		join()
	}
	until(func() bool { return readies == 16 && server.Stats().Ticks > 60 })
	join()
	clients[0].Close()
	require.NoError(t, clients[1].Resume(connect()))
	until(func() bool { return readies == 18 && len(server.Peers()) == 16 })
	last := server.Stats().Ticks + 30
	until(func() bool { return server.Stats().Ticks == last })
	server.End("enough")
	until(func() bool { _, over := server.Outcome(); return over })
	assert.Positive(t, server.Stats().Traffic.PacketsLost)
	for _, c := range clients {
		c.Close()
	}
	require.NoError(t, server.Close())
	require.NoError(t, recorder.Close())

	r := resimulate(t, file.Bytes(), game)
	require.NoError(t, r.RunTo(0))
	outcome, _ := server.Outcome()
	assert.Equal(t, outcome.StateHash, r.StateHash())
	assert.Equal(t, server.Stats().UpdateBytes, r.Server.Stats().UpdateBytes, "even what it sent is the same")
}

// BenchmarkTick reports the server's median tick, in a simulated match of 16 bots.
func BenchmarkTick(b *testing.B) {
	for name, c := range map[string]match.Config{"unrecorded": {}, "state": {Record: io.Discard}, "inputs": {Record: io.Discard, RecordInputs: true}} {
		b.Run(name, func(b *testing.B) {
			var sum time.Duration
			for b.Loop() {
				sum += playArena(b, c).Server.TickTime.P50
			}
			b.ReportMetric(sum.Seconds()*1e6/float64(b.N), "µs/tick")
		})
	}
}

// BenchmarkResimulate runs a minute of that match again.
func BenchmarkResimulate(b *testing.B) {
	var file bytes.Buffer
	playArena(b, match.Config{Record: &file, RecordInputs: true})
	for b.Loop() {
		require.NoError(b, resimulate(b, file.Bytes(), arena.Game()).RunTo(0))
	}
}

func playArena(b *testing.B, c match.Config) match.Result {
	c.Bots, c.Players, c.Ticks, c.Net, c.Links = arena.Bots(), 16, 1800, match.Sim, []match.Link{{Conditions: lossy}}
	c.Logger = quiet
	result, err := match.Run(b.Context(), arena.Game(), c)
	require.NoError(b, err)
	return result
}

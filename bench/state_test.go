package bench_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/internal/tools/fanoutbench"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

// BenchmarkWander is 500 entities that all move in every tick. An update is counted in the client's
// callback. Its bytes are the record's alone, and with all headers: the engine's, or QUIC's too.
func BenchmarkWander(b *testing.B) {
	b.Run("engine", func(b *testing.B) {
		g := wanderers(500, 1).start(b)
		g.loop(b)
		b.ReportMetric(g.perTick(g.moves), "updates/tick")
		b.ReportMetric(g.recordBytes()/float64(g.moves), "record-B/update")
		b.ReportMetric(float64(g.network.sent.bytes)/float64(g.moves), "B/update")
	})
	b.Run("quic", func(b *testing.B) {
		g := &planeGame{rig: rig{tb: b}, plane: wanderers(500, 1)}
		g.connectOverQUIC()
		second := func() {
			for range fanoutbench.TickRate {
				g.stepOne(g.server)
				time.Sleep(time.Second / fanoutbench.TickRate)
				g.stepOne(g.rig.clients[0])
				g.ticks++
			}
		}
		second()
		g.reset()
		for b.Loop() {
			second()
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(g.perTick(g.moves), "updates/tick")
		b.ReportMetric(g.recordBytes()/float64(g.moves), "record-B/update")
		b.ReportMetric(float64(g.engine.Stats().Traffic.BytesSent-g.atReset.Traffic.BytesSent)/float64(g.moves), "B/update")
	})
}

func (g *planeGame) connectOverQUIC() {
	listener, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{})
	require.NoError(g.tb, err)
	g.tb.Cleanup(func() { assert.NoError(g.tb, listener.Close()) })
	g.connect(listener, func() netsys.Conn {
		conn, err := quicnet.Dial(g.tb.Context(), listener.Addr().String(), quicnet.ClientConfig{Fingerprint: listener.Fingerprint()})
		require.NoError(g.tb, err)
		return conn
	})
}

func idlers(entities int) plane {
	p := wanderers(entities, 1)
	p.idle = true
	return p
}

// BenchmarkIdle is a client that sees entities that never change. The bytes are heartbeats.
func BenchmarkIdle(b *testing.B) {
	for _, entities := range []int{0, 10_000} {
		b.Run(fmt.Sprint("entities=", entities), func(b *testing.B) {
			g := idlers(entities).start(b)
			require.Equal(b, entities, g.spawns)
			g.loop(b)
			b.ReportMetric(g.perTick(int(g.serverTime)), "server-ns/tick")
			b.ReportMetric(g.recordBytes(), "record-B")
			b.ReportMetric(g.bytesPerClientTick(), "B/tick")
		})
	}
}

// BenchmarkCrowd is moving players at constant density, who see those within 40 m. More of a small
// crowd stands near an edge, so each of them sees a few less.
func BenchmarkCrowd(b *testing.B) {
	for _, players := range []int{128, 2048} {
		b.Run(fmt.Sprint("players=", players), func(b *testing.B) {
			g := crowd(players).start(b)
			g.loop(b)
			b.ReportMetric(g.perTick(int(g.serverTime))/float64(players), "server-ns/player")
			b.ReportMetric(g.perTick(g.moves)/float64(players), "updates/client")
			b.ReportMetric(g.bytesPerClientTick(), "B/client")
		})
	}
}

// BenchmarkEntities is the server's time and memory for wanderers that four clients see. The smaller
// world is a tenth of the larger, which is about the most whose updates all fit in a tick.
func BenchmarkEntities(b *testing.B) {
	for _, entities := range []int{500, 5000} {
		b.Run(fmt.Sprint("entities=", entities), func(b *testing.B) {
			before := fanoutbench.LiveMemory()
			g := wanderers(entities, 4).start(b)
			g.loop(b)
			b.ReportMetric(g.perTick(g.moves), "updates/tick")
			b.ReportMetric(g.perTick(int(g.serverTime)), "server-ns/tick")
			g.rig.clients = nil
			b.ReportMetric(float64(fanoutbench.LiveMemory()-before)/1000, "server-kB")
			runtime.KeepAlive(g)
		})
	}
}

func TestAWanderingUpdateTakesAtMostTwoBytes(t *testing.T) {
	g := wanderers(500, 1).start(t)
	g.step(60)
	require.Equal(t, 500*60, g.moves)
	assert.LessOrEqual(t, float64(g.network.sent.bytes)/float64(g.moves), 2.0, "with the engine's headers")
}

func TestIdleEntitiesCostNoBytes(t *testing.T) {
	empty, full := idlers(0).start(t), idlers(10_000).start(t)
	require.Equal(t, 10_000, full.spawns)
	empty.step(60)
	full.step(60)
	assert.Zero(t, full.recordBytes())
	assert.Equal(t, empty.network.sent, full.network.sent, "both send only heartbeats")
}

func TestBytesPerClientStayFlatAsACrowdGrows(t *testing.T) {
	fixture.SkipIfShort(t)
	small, large := crowd(128).start(t), crowd(2048).start(t)
	small.step(30)
	large.step(30)
	require.Greater(t, small.perTick(small.moves), 128*8.0)
	require.Greater(t, large.perTick(large.moves), 2048*8.0)
	// Sixteen times the players make the gaps between NetIDs 4 bits longer, which their code doubles.
	// Fewer stand near an edge, so each sees a few more.
	assert.InEpsilon(t, small.perTick(small.moves)/128, large.perTick(large.moves)/2048, 0.2, "updates for each client")
	perUpdate := func(g *planeGame) float64 { return float64(g.network.sent.bytes) / float64(g.moves) }
	assert.InDelta(t, perUpdate(small), perUpdate(large), 1)
}

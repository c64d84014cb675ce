package wsnet_test

import (
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/tickwire/tickwire/internal/testing/wstest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

// These tests send one client the fan-out of 256 players, which is about 128 kB a second.

const (
	fanOut = 256
	second = 30
	// latency makes a round trip of 100 ms.
	latency = 50 * time.Millisecond
)

func startFanOut(t *testing.T, c netsys.Conditions, seed uint64) (*wstest.Match, *wstest.Player, *wstest.Link) {
	m := wstest.New(t, wsnet.ServerConfig{}).NewMatch(fanOut)
	link, p := m.Impair(c, seed), m.Join(wsnet.ClientConfig{})
	m.Play(second)
	return m, p, link
}

func TestRandomLossAndJitterDoNotSlowTheLane(t *testing.T) {
	for seed := range uint64(3) {
		for _, c := range []netsys.Conditions{
			{Latency: latency, Loss: 0.05},
			{Latency: latency, Loss: 0.05, Jitter: 20 * time.Millisecond},
			{Latency: latency, Loss: 0.05, Burst: 3},
		} {
			synctest.Test(t, func(t *testing.T) {
				m, p, _ := startFanOut(t, c, seed)
				share := m.Share(p, 30*second)
				t.Logf("seed %d, %+v: %.3f", seed, c, share)
				assert.GreaterOrEqual(t, share, 0.9)
				assert.True(t, p.Conn.OnUDP())
			})
		}
	}
}

func TestOnACappedLinkTheQueueStaysUnderTwoTicks(t *testing.T) {
	for _, bandwidth := range []int{30_000, 60_000, 100_000} {
		for _, latency := range []time.Duration{10 * time.Millisecond, latency} {
			synctest.Test(t, func(t *testing.T) {
				m, p, link := startFanOut(t, netsys.Conditions{Latency: latency, Bandwidth: bandwidth}, 1)
				m.Play(3 * second)
				link.Queues()
				before := p.Conn.Stats().BytesReceived
				m.Play(60 * second)
				queues, used := link.Queues(), float64(p.Conn.Stats().BytesReceived-before)/60/float64(bandwidth)
				slices.Sort(queues)
				t.Logf("%d B/s, %v: used %.2f; queue median %v, longest %v", bandwidth, latency, used, queues[len(queues)/2], slices.Max(queues))
				assert.Less(t, slices.Max(queues), 2*wstest.Tick)
				assert.Greater(t, used, 0.75)
			})
		}
	}
}

func TestTheLaneSpeedsUpAgainWhenTheCapIsLifted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, p, link := startFanOut(t, netsys.Conditions{Latency: latency, Bandwidth: 30_000}, 1)
		assert.Less(t, m.Share(p, 10*second), 0.3)
		link.Set(netsys.Conditions{Latency: latency}, netsys.Conditions{Latency: latency})
		m.Play(12 * second)
		assert.Greater(t, m.Share(p, 3*second), 0.99)
	})
}

func TestHeavyLossWithNoQueueSlowsTheLane(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, p, link := startFanOut(t, netsys.Conditions{Latency: latency}, 1)
		// A policer drops what is over its rate, and delays nothing.
		const allowed = 50_000
		policer, offered := rate.NewLimiter(allowed, 8000), 0
		m.Intercept(func(packet wstest.Packet) {
			down := packet.From == wstest.ServerAddr
			if down {
				offered += len(packet.Bytes)
			}
			if !down || policer.AllowN(time.Now(), len(packet.Bytes)) {
				link.Carry(packet)
			}
		})
		m.Play(5 * second)
		offered = 0
		share := m.Share(p, 20*second)
		t.Log(offered/20, share)
		assert.Less(t, offered/20, allowed*5/4)
		assert.Greater(t, share, 0.25)
	})
}

func TestAQUICConnectionOnTheSameLinkGetsAtLeastAThird(t *testing.T) {
	for _, bandwidth := range []int{60_000, 120_000} {
		synctest.Test(t, func(t *testing.T) {
			m, p, _ := startFanOut(t, netsys.Conditions{Latency: latency, Bandwidth: bandwidth}, 1)
			from, to := connectQUIC(t, m)
			const seconds = 60
			before, byQUIC := p.Conn.Stats().BytesReceived, 0
			for range seconds * second {
				if from.Stats().Backlog < bandwidth {
					require.NoError(t, from.Send(make([]byte, bandwidth), nil))
				}
				m.Play(1)
				byQUIC += len(to.ReadStream(nil))
			}
			byLane := int(p.Conn.Stats().BytesReceived - before)
			t.Logf("%d B/s: QUIC %d, the lane %d", bandwidth, byQUIC/seconds, byLane/seconds)
			assert.Greater(t, byQUIC/seconds, bandwidth/3)
			assert.Greater(t, byLane/seconds, bandwidth/8, "nor does the lane starve")
		})
	}
}

func connectQUIC(t *testing.T, m *wstest.Match) (server, client netsys.Conn) {
	l, err := quicnet.Listen("", quicnet.ServerConfig{Socket: m.Socket(netip.AddrPortFrom(wstest.ServerAddr.Addr(), 4433))})
	require.NoError(t, err)
	conn, err := quicnet.Dial(t.Context(), l.Addr().String(), quicnet.ClientConfig{Fingerprint: l.Fingerprint(), Socket: m.Socket(wstest.ClientAddr(99))})
	require.NoError(t, err)
	t.Cleanup(func() {
		conn.Close()
		assert.NoError(t, l.Close())
		<-conn.Done()
	})
	require.NoError(t, conn.Send([]byte{0}, nil))
	for ok := false; !ok; server, ok = l.Accept() {
		m.Play(1)
	}
	return server, conn
}

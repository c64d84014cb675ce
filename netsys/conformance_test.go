package netsys_test

import (
	"bytes"
	"math/rand/v2"
	"net"
	"testing"
	"testing/synctest"
	"time"

	virtual "github.com/quic-go/quic-go/testutils/simnet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tickwire/tickwire/internal/testing/wstest"
	"github.com/tickwire/tickwire/internal/transport/pipe"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/simnet"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

const tick = 10 * time.Millisecond

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// pair is a connection, and the way to let one tick of virtual time pass on it.
type pair struct {
	a, b netsys.Conn
	step func()
}

func overPipe(*testing.T) pair {
	a, b := pipe.New()
	return pair{a, b, func() {}}
}

func overSimnet(t *testing.T) pair {
	n := simnet.New(1)
	client := n.Dial(netsys.Conditions{Latency: time.Millisecond}).Conn()
	server, ok := n.Accept()
	require.True(t, ok)
	return pair{client, server, func() { n.Advance(tick) }}
}

func overQUIC(t *testing.T) pair {
	router := &virtual.PerfectRouter{}
	socket := func(port int) net.PacketConn {
		return virtual.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}, router)
	}
	l, err := quicnet.Listen("", quicnet.ServerConfig{Socket: socket(1)})
	require.NoError(t, err)
	client, err := quicnet.Dial(t.Context(), l.Addr().String(), quicnet.ClientConfig{
		Fingerprint: l.Fingerprint(), Socket: socket(2), Conditions: netsys.Conditions{Latency: time.Millisecond},
	})
	require.NoError(t, err)
	t.Cleanup(func() {
		client.Close()
		assert.NoError(t, l.Close())
		<-client.Done()
	})
	step := func() { time.Sleep(tick); synctest.Wait() }
	require.NoError(t, client.Send([]byte{0}, nil))
	step()
	server, ok := l.Accept()
	require.True(t, ok)
	require.Len(t, server.ReadStream(nil), 1)
	return pair{client, server, step}
}

func overWebSocket(udp bool) func(*testing.T) pair {
	return func(t *testing.T) pair {
		n := wstest.New(t, wsnet.ServerConfig{NoUDP: !udp})
		client, server := n.Connect(wsnet.ClientConfig{})
		if udp {
			n.Until(func() bool { return client.OnUDP() && server.OnUDP() }, client, server)
		}
		return pair{client, server, func() { time.Sleep(tick); synctest.Wait() }}
	}
}

// conform runs a test on every transport, from each end.
func conform(t *testing.T, test func(*testing.T, pair)) {
	for name, connect := range map[string]func(*testing.T) pair{
		"pipe": overPipe, "simnet": overSimnet, "quicnet": overQUIC,
		"wsnet": overWebSocket(false), "wsnet with UDP": overWebSocket(true),
	} {
		t.Run(name+"/from the client", func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, connect(t)) })
		})
		t.Run(name+"/from the server", func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := connect(t)
				test(t, pair{p.b, p.a, p.step})
			})
		})
	}
}

func (p pair) until(t *testing.T, done func() bool) {
	t.Helper()
	for i := 0; !done(); i++ {
		require.Less(t, i, 200, "still waiting after two seconds")
		p.step()
	}
}

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func datagramsOf(c netsys.Conn) (got [][]byte) {
	for d, ok := c.ReadDatagram(); ok; d, ok = c.ReadDatagram() {
		got = append(got, append([]byte{}, d...))
	}
	return got
}

func requireReason(t *testing.T, want netsys.Reason, err error) {
	t.Helper()
	var d *netsys.Disconnect
	require.ErrorAs(t, err, &d)
	require.Equal(t, want, d.Reason, d.Detail)
}

func TestSendCopiesBothLanes(t *testing.T) {
	conform(t, func(t *testing.T, p pair) {
		stream, largest := []byte("commit"), noise(netsys.MaxDatagram)
		require.NoError(t, p.a.Send(stream, [][]byte{largest, {}, {7}}))
		clear(stream)
		clear(largest)
		p.step()
		assert.Equal(t, "old commit", string(p.b.ReadStream([]byte("old "))))
		assert.Equal(t, [][]byte{noise(netsys.MaxDatagram), {}, {7}}, datagramsOf(p.b))
		assert.Empty(t, p.b.ReadStream(nil))
		assert.NoError(t, p.b.Err())

		sent := p.a.Stats()
		assert.EqualValues(t, 3, sent.DatagramsSent)
		assert.Zero(t, sent.Backlog)
		assert.Positive(t, sent.PacketsSent)
		assert.Greater(t, sent.BytesSent, uint64(netsys.MaxDatagram))
		assert.Greater(t, p.b.Stats().BytesReceived, uint64(netsys.MaxDatagram))
	})
}

func TestStreamKeepsItsOrderAcrossSendsOfAnySize(t *testing.T) {
	conform(t, func(t *testing.T, p pair) {
		want, random := noise(1<<20), rand.New(rand.NewPCG(1, 1))
		var got []byte
		for rest := want; len(rest) > 0; {
			n := min(len(rest), random.IntN(2<<random.IntN(17)))
			require.NoError(t, p.a.Send(rest[:n], make([][]byte, random.IntN(2))))
			rest = rest[n:]
			if random.IntN(3) == 0 {
				p.step()
				got = p.b.ReadStream(got)
			}
		}
		p.until(t, func() bool { got = p.b.ReadStream(got); return len(got) >= len(want) })
		assert.True(t, bytes.Equal(want, got))
	})
}

func TestOversizedDatagramRefusesTheWholeSend(t *testing.T) {
	conform(t, func(t *testing.T, p pair) {
		assert.ErrorContains(t, p.a.Send([]byte("x"), [][]byte{{1}, noise(netsys.MaxDatagram + 1)}), "1151 bytes")
		require.NoError(t, p.a.Send([]byte("y"), nil))
		p.step()
		assert.Equal(t, "y", string(p.b.ReadStream(nil)))
		assert.Empty(t, datagramsOf(p.b))
	})
}

func TestPeerThatDoesNotReadIsTooSlowButGetsDatagrams(t *testing.T) {
	conform(t, func(t *testing.T, p pair) {
		chunk, taken := noise(1<<20), 0
		for p.a.Send(chunk, nil) == nil {
			taken += len(chunk)
			require.LessOrEqual(t, taken, 9<<20)
			p.step()
		}
		assert.GreaterOrEqual(t, taken, 8<<20)
		requireReason(t, netsys.TooSlow, p.a.Send(chunk, [][]byte{{1}}))
		assert.Greater(t, p.a.Stats().Backlog, 7<<20)
		require.NoError(t, p.a.Send(nil, [][]byte{{2}}))
		p.step()
		assert.Equal(t, [][]byte{{2}}, datagramsOf(p.b))
	})
}

func TestUnreadDatagramsAreBounded(t *testing.T) {
	conform(t, func(t *testing.T, p pair) {
		for range 100 {
			require.NoError(t, p.a.Send(nil, make([][]byte, 20)))
			p.step()
		}
		kept := len(datagramsOf(p.b))
		assert.GreaterOrEqual(t, kept, 128)
		assert.LessOrEqual(t, kept, 1024)
	})
}

func TestLastWordsWaitForALateReader(t *testing.T) {
	conform(t, func(t *testing.T, p pair) {
		require.NoError(t, p.a.Send([]byte("goodbye"), nil))
		p.a.Close()
		p.a.Close()
		requireReason(t, netsys.Left, p.a.Send([]byte("more"), nil))
		for range 500 {
			p.step()
		}
		assert.NoError(t, p.b.Err(), "the stream has not been read")
		assert.NoError(t, p.b.Send([]byte("unheard"), nil), "an error here would hide the goodbye")
		assert.Equal(t, "goodbye", string(p.b.ReadStream(nil)))
		requireReason(t, netsys.Left, p.b.Err())
		requireReason(t, netsys.Left, p.b.Send([]byte("unheard"), nil))
		requireReason(t, netsys.Left, p.a.Err())
	})
}

func TestClosingAtOnceLosesNothing(t *testing.T) {
	conform(t, func(t *testing.T, p pair) {
		long := noise(1 << 20)
		require.NoError(t, p.a.Send(long, nil))
		require.NoError(t, p.b.Send([]byte("short"), nil))
		p.a.Close()
		p.b.Close()
		var atA, atB []byte
		p.until(t, func() bool {
			atA, atB = p.a.ReadStream(atA), p.b.ReadStream(atB)
			return p.a.Err() != nil && p.b.Err() != nil
		})
		assert.Equal(t, "short", string(atA))
		assert.True(t, bytes.Equal(long, atB))
		requireReason(t, netsys.Left, p.a.Err())
		requireReason(t, netsys.Left, p.b.Err())
	})
}

package quicnet_test

import (
	"log"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

// quic-go warns about socket buffers once in a process, so all the tests watch for it together.
func TestMain(m *testing.M) {
	log.SetOutput(forbiddenLog{})
	goleak.VerifyTestMain(m)
}

type forbiddenLog struct{}

func (forbiddenLog) Write(line []byte) (int, error) {
	panic("the transport must not print: " + string(line))
}

func listenOnLoopback(t testing.TB) *quicnet.Listener {
	l, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	return l
}

// crowd dials n clients at once, and returns both ends, in no common order.
func crowd(t testing.TB, l *quicnet.Listener, n int, c netsys.Conditions) (clients []*quicnet.Conn, servers []netsys.Conn) {
	clients = make([]*quicnet.Conn, n)
	var dials sync.WaitGroup
	for i := range clients {
		dials.Go(func() {
			conn, err := quicnet.Dial(t.Context(), l.Addr().String(), quicnet.ClientConfig{Fingerprint: l.Fingerprint(), Conditions: c})
			if assert.NoError(t, err) {
				clients[i] = conn
				assert.NoError(t, conn.Send([]byte("hello"), nil))
				t.Cleanup(func() { conn.Close(); <-conn.Done() })
			}
		})
	}
	dials.Wait()
	require.Eventually(t, func() bool {
		for conn, ok := l.Accept(); ok; conn, ok = l.Accept() {
			servers = append(servers, conn)
		}
		return len(servers) == n || l.Refusals() != quicnet.Refusals{}
	}, 10*time.Second, time.Millisecond)
	require.Zero(t, l.Refusals())
	return clients, servers
}

func TestEveryClientHearsTheServersGoodbyeOverUDP(t *testing.T) {
	for _, c := range []netsys.Conditions{{}, {Latency: 2 * time.Millisecond, Duplicate: 0.2}} {
		l := listenOnLoopback(t)
		clients, servers := crowd(t, l, 128, c)
		for _, s := range servers {
			require.NoError(t, s.Send([]byte("goodbye"), nil))
		}
		require.NoError(t, l.Close())
		for _, client := range clients {
			<-client.Done()
			assert.Equal(t, "goodbye", string(client.ReadStream(nil)))
			requireReason(t, netsys.Left, client.Err())
		}
		assert.Zero(t, l.Refusals())
	}
}

func TestDatagramsCrossUDP(t *testing.T) {
	clients, servers := crowd(t, listenOnLoopback(t), 1, netsys.Conditions{})
	require.Eventually(t, func() bool {
		assert.NoError(t, servers[0].Send(nil, [][]byte{make([]byte, netsys.MaxDatagram)}))
		d, _ := clients[0].ReadDatagram()
		return len(d) == netsys.MaxDatagram
	}, 10*time.Second, time.Millisecond)
}

func TestListenSaysWhatIsWrongInOneLine(t *testing.T) {
	taken := listenOnLoopback(t).Addr().String()
	for _, c := range []struct {
		addr, want string
		config     quicnet.ServerConfig
	}{
		{addr: taken, want: "cannot listen on"},
		{addr: "127.0.0.1", want: "missing port"},
		{addr: "127.0.0.1:0", want: "MaxConns -1", config: quicnet.ServerConfig{MaxConns: -1}},
		{addr: "127.0.0.1:0", want: "MaxAddressDials -1", config: quicnet.ServerConfig{MaxAddressDials: -1}},
		{addr: "127.0.0.1:0", want: "ResetSecret has 5 bytes", config: quicnet.ServerConfig{ResetSecret: []byte("short")}},
	} {
		_, err := quicnet.Listen(c.addr, c.config)
		require.ErrorContains(t, err, c.want)
		assert.False(t, strings.Contains(err.Error(), "\n"))
		t.Log(err)
	}
}

// BenchmarkTickOf256Clients sends each client a small commit and a small datagram, and waits for
// the commits. Time and memory cover both ends.
func BenchmarkTickOf256Clients(b *testing.B) {
	clients, servers := crowd(b, listenOnLoopback(b), 256, netsys.Conditions{})
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	packets := func() (n uint64) {
		for _, s := range servers {
			n += s.Stats().PacketsSent
		}
		return n
	}
	stream, datagrams, buf, before := make([]byte, 20), [][]byte{make([]byte, 100)}, []byte(nil), packets()
	for b.Loop() {
		for _, s := range servers {
			require.NoError(b, s.Send(stream, datagrams))
		}
		for _, c := range clients {
			for buf = buf[:0]; len(buf) < len(stream) && c.Err() == nil; runtime.Gosched() {
				buf = c.ReadStream(buf)
			}
			c.ReadDatagram()
		}
	}
	b.ReportMetric(float64(packets()-before)/float64(b.N*len(servers)), "packets/send")
	b.ReportMetric(float64(memory.HeapAlloc+memory.StackInuse)/float64(len(servers))/1024, "idle-KiB/pair")
}

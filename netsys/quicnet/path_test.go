package quicnet_test

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

// ipv4Headers is what IPv4 and UDP add to a packet.
const ipv4Headers = 28

// narrowRelay passes one client's packets to a server and back, and drops those over its MTU in silence.
func narrowRelay(t *testing.T, server net.Addr, mtu *atomic.Int64) (addr string) {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	var relaying sync.WaitGroup
	t.Cleanup(func() { _ = socket.Close(); relaying.Wait() })
	relaying.Go(func() {
		var client net.Addr
		for buf := make([]byte, 2000); ; {
			n, from, err := socket.ReadFrom(buf)
			if err != nil {
				return
			}
			to := client
			if from.String() != server.String() {
				client, to = from, server
			}
			if int64(n+ipv4Headers) <= mtu.Load() {
				_, _ = socket.WriteTo(buf[:n], to)
			}
		}
	})
	return socket.LocalAddr().String()
}

// It needs real sockets, as quic-go probes for a larger MTU on no others.
func TestEverythingArrivesAfterThePathsMTUFalls(t *testing.T) {
	var mtu atomic.Int64
	mtu.Store(1500)
	l := listenOnLoopback(t)
	client, err := quicnet.Dial(t.Context(), narrowRelay(t, l.Addr(), &mtu), quicnet.ClientConfig{Fingerprint: l.Fingerprint()})
	require.NoError(t, err)
	t.Cleanup(func() { client.Close(); <-client.Done() })
	require.NoError(t, client.Send([]byte{0}, nil))
	var server netsys.Conn
	require.Eventually(t, func() bool { server, _ = l.Accept(); return server != nil }, 10*time.Second, ms)
	server.ReadStream(nil)

	exchange := func(size int) {
		require.NoError(t, client.Send(make([]byte, size), nil))
		require.NoError(t, server.Send(make([]byte, size), nil))
		var up, down []byte
		require.Eventually(t, func() bool {
			up, down = server.ReadStream(up), client.ReadStream(down)
			return len(up) == size && len(down) == size
		}, 5*time.Second, ms, "%d bytes each way", size)
	}
	for range 200 { // many more round trips than a search for the MTU takes
		exchange(100)
	}
	mtu.Store(1400)
	exchange(50_000)
	assert.Eventually(t, func() bool {
		assert.NoError(t, server.Send(make([]byte, 2000), [][]byte{make([]byte, netsys.MaxDatagram)}))
		d, _ := client.ReadDatagram()
		return len(d) == netsys.MaxDatagram
	}, 5*time.Second, ms)
}

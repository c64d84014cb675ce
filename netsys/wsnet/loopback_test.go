package wsnet_test

import (
	"bytes"
	"net"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// spin calls step until it reports true. Real sockets cannot be stepped by hand.
func spin(t *testing.T, step func() bool) {
	t.Helper()
	for start := time.Now(); !step(); runtime.Gosched() {
		require.Less(t, time.Since(start), 20*time.Second)
	}
}

func datagramsOf(c netsys.Conn) (got [][]byte) {
	for d, ok := c.ReadDatagram(); ok; d, ok = c.ReadDatagram() {
		got = append(got, bytes.Clone(d))
	}
	return got
}

func listen(t *testing.T, addr string, c wsnet.ServerConfig) *wsnet.Listener {
	l, err := wsnet.Listen(addr, c)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	return l
}

func connect(t *testing.T, l *wsnet.Listener, url string) (client, server *wsnet.Conn) {
	client, err := wsnet.Dial(t.Context(), url, wsnet.ClientConfig{Fingerprint: l.Fingerprint()})
	require.NoError(t, err)
	t.Cleanup(func() {
		client.Close()
		<-client.Done()
	})
	require.NoError(t, client.Send([]byte{0}, nil))
	spin(t, func() bool {
		conn, ok := l.Accept()
		server, _ = conn.(*wsnet.Conn)
		return ok
	})
	require.Len(t, server.ReadStream(nil), 1)
	return client, server
}

func TestTrainsCrossARealSocketInBothDirections(t *testing.T) {
	for name, c := range map[string]struct {
		listen, scheme, host string
	}{
		"TLS":       {"127.0.0.1:0", "wss://", "127.0.0.1"},
		"no TLS":    {"127.0.0.1:0", "ws://", "127.0.0.1"},
		"by a name": {"localhost:0", "wss://", "localhost"},
	} {
		t.Run(name, func(t *testing.T) {
			l := listen(t, c.listen, wsnet.ServerConfig{Plain: c.scheme == "ws://"})
			_, port, _ := net.SplitHostPort(l.Addr().String())
			client, server := connect(t, l, c.scheme+net.JoinHostPort(c.host, port))
			spin(t, func() bool {
				require.Empty(t, append(datagramsOf(client), datagramsOf(server)...))
				return client.OnUDP() && server.OnUDP()
			})
			full := bytes.Repeat([]byte{7}, netsys.MaxDatagram)
			train := [][]byte{full, full, full, {1, 2}, {}, full}
			for _, ends := range [][2]*wsnet.Conn{{server, client}, {client, server}} {
				require.NoError(t, ends[0].Send(nil, train))
				var got [][]byte
				spin(t, func() bool {
					got = append(got, datagramsOf(ends[1])...)
					return len(got) >= len(train)
				})
				assert.Equal(t, train, got)
				assert.Positive(t, ends[0].Stats().RTT)
			}
			assert.Zero(t, l.Ignored())
		})
	}
}

func TestAStreamLargerThanTheKernelsBuffersArrivesWhole(t *testing.T) {
	l := listen(t, "127.0.0.1:0", wsnet.ServerConfig{})
	client, server := connect(t, l, "wss://"+l.Addr().String())
	want := bytes.Repeat([]byte("0123456789abcde"), 400_000)
	require.NoError(t, server.Send(want, nil))
	server.Close()
	var got []byte
	spin(t, func() bool {
		got = client.ReadStream(got)
		return client.Err() != nil
	})
	assert.True(t, bytes.Equal(want, got))
	requireReason(t, netsys.Left, client.Err())
}

func requireReason(t *testing.T, want netsys.Reason, err error) {
	t.Helper()
	var d *netsys.Disconnect
	require.ErrorAs(t, err, &d)
	require.Equal(t, want, d.Reason, d.Detail)
}

func TestDialSaysWhyItFailed(t *testing.T) {
	secure, plain := listen(t, "127.0.0.1:0", wsnet.ServerConfig{}), listen(t, "127.0.0.1:0", wsnet.ServerConfig{Plain: true})
	full := listen(t, "127.0.0.1:0", wsnet.ServerConfig{MaxConns: 1})
	connect(t, full, "wss://"+full.Addr().String())
	for _, c := range []struct {
		url, pin string
		reason   netsys.Reason
		detail   string
	}{
		{secure.Addr().String(), "", netsys.LinkFailed, "is not a WebSocket URL"},
		{"wss://" + secure.Addr().String(), "", netsys.Untrusted, "pin the fingerprint"},
		{"wss://" + secure.Addr().String(), full.Fingerprint(), netsys.Untrusted, "its fingerprint is " + secure.Fingerprint()},
		{"wss://" + secure.Addr().String() + "/chat", secure.Fingerprint(), netsys.WrongVersion, "status 404"},
		{"ws://" + secure.Addr().String(), "", netsys.WrongVersion, "the scheme"},
		{"ws://" + plain.Addr().String(), secure.Fingerprint(), netsys.Untrusted, "use wss://"},
		{"wss://" + plain.Addr().String(), "", netsys.Untrusted, "has no TLS"},
		{"wss://" + full.Addr().String(), full.Fingerprint(), netsys.Full, "try again later"},
	} {
		_, err := wsnet.Dial(t.Context(), c.url, wsnet.ClientConfig{Fingerprint: c.pin})
		requireReason(t, c.reason, err)
		assert.ErrorContains(t, err, c.detail)
	}
	assert.Equal(t, wsnet.Refusals{Full: 1}, full.Refusals())
}

func TestListenNamesThePortThatIsTaken(t *testing.T) {
	l := listen(t, "127.0.0.1:0", wsnet.ServerConfig{NoUDP: true})
	_, err := wsnet.Listen(l.Addr().String(), wsnet.ServerConfig{})
	require.ErrorContains(t, err, "TCP port")

	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer udp.Close()
	_, err = wsnet.Listen(udp.LocalAddr().String(), wsnet.ServerConfig{})
	assert.ErrorContains(t, err, "UDP port")
}

func TestDatagramsThatWereSentBeforeACloseCanStillBeRead(t *testing.T) {
	for _, serverCloses := range []bool{false, true} {
		l := listen(t, "127.0.0.1:0", wsnet.ServerConfig{})
		from, to := connect(t, l, "wss://"+l.Addr().String())
		spin(t, func() bool {
			require.Empty(t, append(datagramsOf(from), datagramsOf(to)...))
			return from.OnUDP() && to.OnUDP()
		})
		if serverCloses {
			from, to = to, from
		}
		require.NoError(t, from.Send(nil, [][]byte{{1}, {2}}))
		from.Close()
		<-to.Done()
		assert.Equal(t, [][]byte{{1}, {2}}, datagramsOf(to))
	}
}

func TestAListenerMayCloseDuringHandshakes(t *testing.T) {
	for range 50 {
		l := listen(t, "127.0.0.1:0", wsnet.ServerConfig{Plain: true})
		dialled, ended := make(chan struct{}, 8), make(chan error)
		for range 8 {
			go func() {
				conn, err := wsnet.Dial(t.Context(), "ws://"+l.Addr().String(), wsnet.ClientConfig{})
				dialled <- struct{}{}
				if err == nil {
					<-conn.Done()
					err = conn.Err()
				}
				ended <- err
			}()
		}
		<-dialled
		require.NoError(t, l.Close())
		for range 8 {
			require.Error(t, <-ended)
		}
	}
}

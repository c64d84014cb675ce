// Package wstest connects WebSocket clients to a listener in the virtual time of package synctest.
package wstest

import (
	"cmp"
	"net"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netsys/wsnet"
)

// Tick is the time that [Network.Step] lets pass.
const Tick = time.Second / 30

// ServerAddr is where the listener is, for both TCP and UDP.
var ServerAddr = netip.MustParseAddrPort("192.0.2.1:4434")

// Network is a listener and the ways to it.
type Network struct {
	*Router
	Listener *wsnet.Listener

	t       *testing.T
	tcp     *listener
	clients uint16
}

// New starts a listener, which is closed at the end of the test.
func New(t *testing.T, c wsnet.ServerConfig) *Network {
	n := &Network{Router: newRouter(), t: t, tcp: &listener{conns: make(chan net.Conn), closed: make(chan struct{})}}
	c.Listener, c.Socket = n.tcp, n.Socket(ServerAddr)
	var err error
	n.Listener, err = wsnet.Listen("", c)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, n.Listener.Close()) })
	return n
}

// ClientAddr returns the address of the client of that number, from 1, in the order of [Network.DialTCP].
func ClientAddr(number uint16) netip.AddrPort {
	return netip.AddrPortFrom(netip.MustParseAddr("198.51.100.1"), 1000+number)
}

// DialTCP returns a client's end of a new TCP connection.
func (n *Network) DialTCP() *Stream {
	n.clients++
	ours, theirs := net.Pipe()
	n.tcp.conns <- &Stream{Conn: theirs, remote: ClientAddr(n.clients)}
	return &Stream{Conn: ours, remote: ServerAddr}
}

// Dial connects a client, with a socket at its [ClientAddr] unless the configuration has one.
func (n *Network) Dial(c wsnet.ClientConfig) (*wsnet.Conn, error) {
	if c.Conn == nil {
		c.Conn = n.DialTCP()
	}
	if c.Socket == nil {
		c.Socket = n.Socket(ClientAddr(n.clients))
	}
	c.Fingerprint = cmp.Or(c.Fingerprint, n.Listener.Fingerprint())
	conn, err := wsnet.Dial(n.t.Context(), "wss://"+ServerAddr.String(), c)
	if err == nil {
		n.t.Cleanup(func() {
			conn.Close()
			<-conn.Done()
		})
	}
	return conn, err
}

// Connect returns both ends of a new connection.
func (n *Network) Connect(c wsnet.ClientConfig) (client, server *wsnet.Conn) {
	client, err := n.Dial(c)
	require.NoError(n.t, err)
	require.NoError(n.t, client.Send([]byte{0}, nil))
	synctest.Wait()
	accepted, ok := n.Listener.Accept()
	require.True(n.t, ok)
	require.Len(n.t, accepted.ReadStream(nil), 1)
	return client, accepted.(*wsnet.Conn)
}

// Step lets a tick pass.
func (*Network) Step() {
	time.Sleep(Tick)
	synctest.Wait()
}

// Until steps and reads some connections' datagrams until something holds, for at most five seconds.
func (n *Network) Until(done func() bool, conns ...*wsnet.Conn) {
	n.t.Helper()
	for start := time.Now(); !done(); n.Step() {
		require.Less(n.t, time.Since(start), 5*time.Second)
		for _, c := range conns {
			for _, more := c.ReadDatagram(); more; _, more = c.ReadDatagram() {
			}
		}
	}
}

// Stream is one end of a TCP connection.
type Stream struct {
	net.Conn
	remote netip.AddrPort
	stall  atomic.Pointer[chan struct{}]
}

// RemoteAddr implements [net.Conn].
func (s *Stream) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(s.remote) }

// Stall keeps what arrives from being read, until the returned function is called.
func (s *Stream) Stall() (resume func()) {
	resumed := make(chan struct{})
	s.stall.Store(&resumed)
	return func() { close(resumed) }
}

func (s *Stream) Read(b []byte) (int, error) {
	n, err := s.Conn.Read(b)
	if resumed := s.stall.Load(); resumed != nil {
		<-*resumed
	}
	return n, err
}

type listener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	close(l.closed)
	return nil
}

func (*listener) Addr() net.Addr { return net.TCPAddrFromAddrPort(ServerAddr) }

package fanoutbench

import (
	"context"
	"net"

	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

const loopback = "127.0.0.1:0"

// Net is the transport that the engine runs on.
type Net string

// The transports.
const (
	QUIC      Net = "quic"
	WebSocket Net = "ws"
	// UDPLane is WebSocket with its UDP lane.
	UDPLane Net = "ws+udp"
)

// Title returns the transport's name for a heading.
func (n Net) Title() string {
	switch n {
	case WebSocket:
		return "WebSocket"
	case UDPLane:
		return "WebSocket with UDP"
	default:
		return "QUIC"
	}
}

type listener interface {
	netsys.Transport
	Addr() net.Addr
	Fingerprint() string
}

// listen returns a listener whose connections report to a tap.
func (n Net) listen(t *tap) (listener, error) {
	if n == QUIC {
		l, err := quicnet.Listen(loopback, quicnet.ServerConfig{})
		return quicListener{l, t}, err
	}
	l, err := wsnet.Listen(loopback, wsnet.ServerConfig{NoUDP: n == WebSocket})
	return wsListener{l, t}, err
}

func (n Net) dial(ctx context.Context, o childConfig, seed uint64) (netsys.Conn, error) {
	if n == QUIC {
		return quicnet.Dial(ctx, o.Addr, quicnet.ClientConfig{Fingerprint: o.Fingerprint, Conditions: o.Link, Seed: seed})
	}
	return wsnet.Dial(ctx, "wss://"+o.Addr, wsnet.ClientConfig{Fingerprint: o.Fingerprint, Conditions: o.Link, Seed: seed, NoUDP: n == WebSocket})
}

// The tapped listeners and connections embed the concrete types, so that the engine still finds
// their optional methods.
type quicListener struct {
	*quicnet.Listener
	tap *tap
}

func (l quicListener) Accept() (netsys.Conn, bool) {
	conn, ok := l.Listener.Accept()
	if !ok {
		return nil, false
	}
	return &quicConn{conn.(*quicnet.Conn), l.tap.add(conn)}, true
}

type quicConn struct {
	*quicnet.Conn
	tapped tappedConn
}

func (c *quicConn) Send(stream []byte, datagrams [][]byte) error {
	return c.tapped.send(stream, datagrams)
}
func (c *quicConn) ReadDatagram() ([]byte, bool) { return c.tapped.readDatagram() }

type wsListener struct {
	*wsnet.Listener
	tap *tap
}

func (l wsListener) Accept() (netsys.Conn, bool) {
	conn, ok := l.Listener.Accept()
	if !ok {
		return nil, false
	}
	return &wsConn{conn.(*wsnet.Conn), l.tap.add(conn)}, true
}

type wsConn struct {
	*wsnet.Conn
	tapped tappedConn
}

func (c *wsConn) Send(stream []byte, datagrams [][]byte) error {
	return c.tapped.send(stream, datagrams)
}
func (c *wsConn) ReadDatagram() ([]byte, bool) { return c.tapped.readDatagram() }

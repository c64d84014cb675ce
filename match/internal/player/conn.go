package player

import (
	"sync"

	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/netsys"
)

// revocableConn can be taken from a client, so that one that hung and wakes cannot reach the network.
type revocableConn struct {
	mu   sync.Mutex
	conn netsys.Conn
}

// revoke returns the connection. From then on the client finds it closed.
func (c *revocableConn) revoke() netsys.Conn {
	c.mu.Lock()
	defer c.mu.Unlock()
	conn := c.conn
	c.conn = closedConn{}
	return conn
}

func (c *revocableConn) Send(stream []byte, datagrams [][]byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.conn.Send(stream, datagrams)
}

func (c *revocableConn) ReadStream(buf []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.conn.ReadStream(buf)
}

// ReadDatagram's result stays valid after revoke, since nobody reads from the connection again.
func (c *revocableConn) ReadDatagram() ([]byte, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.conn.ReadDatagram()
}

func (c *revocableConn) Stats() netsys.Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.conn.Stats()
}

func (c *revocableConn) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.conn.Err()
}

func (c *revocableConn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.conn.Close()
}

// The transports' connections all carry goodbyes, and wrapping one must not hide that.
var _ contract.GoodbyeConn = (*revocableConn)(nil)

func (c *revocableConn) CloseWithGoodbye(message []byte, why netsys.Disconnect) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if conn, ok := c.conn.(contract.GoodbyeConn); ok {
		conn.CloseWithGoodbye(message, why)
	}
}

func (c *revocableConn) PeerGoodbye() (netsys.Disconnect, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if conn, ok := c.conn.(contract.GoodbyeConn); ok {
		return conn.PeerGoodbye()
	}
	return netsys.Disconnect{}, false
}

type closedConn struct{}

func (c closedConn) Send([]byte, [][]byte) error { return c.Err() }
func (closedConn) ReadStream(buf []byte) []byte  { return buf }
func (closedConn) ReadDatagram() ([]byte, bool)  { return nil, false }
func (closedConn) Stats() netsys.Stats           { return netsys.Stats{} }
func (closedConn) Err() error                    { return &netsys.Disconnect{Reason: netsys.Left} }
func (closedConn) Close()                        {}

package bench_test

import (
	"time"

	"github.com/tickwire/tickwire/internal/transport/queue"
	"github.com/tickwire/tickwire/netsys"
)

// memoryNetwork is a perfect transport for one goroutine. It copies what it is sent, as any transport
// must, and has no locks or limits to add to what is measured.
type memoryNetwork struct {
	waiting []netsys.Conn
	// sent is what all the server's ends have sent.
	sent traffic
}

type traffic struct {
	bytes, datagrams int
	// copying is the time spent in the sends of at least timedSend bytes.
	copying time.Duration
}

// timedSend is large enough that reading the clock adds little to a send.
const timedSend = 8 << 10

func (n *memoryNetwork) dial() netsys.Conn {
	server, client := &memoryConn{sent: &n.sent}, &memoryConn{sent: new(traffic)}
	server.peer, client.peer = client, server
	n.waiting = append(n.waiting, server)
	// A header grows with the ticks. The queues have room for that, or they would allocate where the engine does not.
	for _, c := range []*memoryConn{server, client} {
		c.datagrams.Push(make([]byte, 64))
		c.datagrams.Pop()
	}
	return client
}

func (n *memoryNetwork) Accept() (netsys.Conn, bool) {
	if len(n.waiting) == 0 {
		return nil, false
	}
	conn := n.waiting[0]
	n.waiting = n.waiting[1:]
	return conn, true
}

func (*memoryNetwork) Close() error { return nil }

// memoryConn holds what has been sent to it.
type memoryConn struct {
	peer      *memoryConn
	sent      *traffic
	stream    []byte
	datagrams queue.Datagrams
}

func (c *memoryConn) Send(stream []byte, datagrams [][]byte) error {
	if len(stream)+len(datagrams)*netsys.MaxDatagram < timedSend {
		c.copy(stream, datagrams)
		return nil
	}
	start := time.Now()
	c.copy(stream, datagrams)
	c.sent.copying += time.Since(start)
	return nil
}

func (c *memoryConn) copy(stream []byte, datagrams [][]byte) {
	c.peer.stream = append(c.peer.stream, stream...)
	c.sent.bytes += len(stream)
	for _, d := range datagrams {
		c.peer.datagrams.Push(d)
		c.sent.bytes += len(d)
	}
	c.sent.datagrams += len(datagrams)
}

func (c *memoryConn) ReadStream(buf []byte) []byte {
	buf, c.stream = append(buf, c.stream...), c.stream[:0]
	return buf
}

func (c *memoryConn) ReadDatagram() ([]byte, bool) {
	if c.datagrams.Len() == 0 {
		return nil, false
	}
	return c.datagrams.Pop(), true
}

func (*memoryConn) Stats() netsys.Stats { return netsys.Stats{} }
func (*memoryConn) Err() error          { return nil }
func (*memoryConn) Close()              {}

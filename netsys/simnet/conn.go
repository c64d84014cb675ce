package simnet

import (
	"time"

	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/netsys"
)

// closeWait is how long a closed end waits for the other end, as in quicnet. After that, Err
// reports the close without an answer.
const closeWait = 3 * time.Second

// conn is either end of a link.
type conn struct {
	link          *Link
	out, in       *Path
	closed        bool
	closeDeadline time.Duration
	// goodbye is why this end closed, if it said. peerGoodbye is the other end's, once it has
	// overtaken the stream.
	goodbye, peerGoodbye *netsys.Disconnect
}

func (c *conn) Send(stream []byte, datagrams [][]byte) error {
	if c.closed {
		return contract.Closed()
	}
	if c.in.stream.ended || c.link.failure != nil {
		return c.Err()
	}
	if err := contract.CheckSend(stream, datagrams, c.out.backlog(), defaults.MaxBacklog); err != nil {
		return err
	}
	c.queue(stream, datagrams)
	return nil
}

func (c *conn) queue(stream []byte, datagrams [][]byte) {
	out := c.out
	if out.tap != nil {
		out.tap(stream, datagrams)
	}
	if len(stream) > 0 {
		out.stream.bytes.Push(stream...)
		out.stream.unsent += len(stream)
		out.advanceStream()
	}
	for _, d := range datagrams {
		out.sendDatagram(d)
	}
	out.deliver()
}

func (c *conn) ReadStream(buf []byte) []byte {
	s := &c.in.stream
	buf = append(buf, s.bytes.Pop(s.arrived)...)
	s.arrived = 0
	return buf
}

func (c *conn) ReadDatagram() ([]byte, bool) { return c.in.readDatagram() }

func (c *conn) Stats() netsys.Stats {
	stats := c.out.sender
	stats.RTT, stats.Window, stats.Backlog = c.link.rtt, c.link.window, c.out.backlog()
	stats.BytesReceived, stats.DatagramsDropped = c.in.receiver.BytesReceived, c.in.receiver.DatagramsDropped
	return stats
}

func (c *conn) Err() error {
	if c.in.stream.arrived > 0 {
		return nil
	}
	if c.link.failure != nil {
		return c.link.failure
	}
	if c.closed && c.link.network.now >= c.closeDeadline {
		c.in.stream.abandoned = true // nothing may arrive after the error
		return contract.Closed()
	}
	if c.in.stream.ended {
		return contract.Closed()
	}
	return nil
}

func (c *conn) Close() {
	if c.closed {
		return
	}
	c.closed, c.closeDeadline = true, c.link.network.now+closeWait
	c.out.stream.closing = true
	if c.link.cut {
		c.closeDeadline = c.link.network.now
		c.out.stream.abandoned, c.in.stream.abandoned = true, true
	}
	c.link.deliver()
}

var _ contract.GoodbyeConn = (*conn)(nil)

func (c *conn) CloseWithGoodbye(message []byte, why netsys.Disconnect) {
	if !c.closed && !c.in.stream.ended && c.link.failure == nil {
		c.goodbye = &why
		c.queue(message, nil)
	}
	c.Close()
}

func (c *conn) PeerGoodbye() (netsys.Disconnect, bool) {
	if c.peerGoodbye == nil || c.Err() == nil {
		return netsys.Disconnect{}, false
	}
	return *c.peerGoodbye, true
}

// overtake ends the stream at the deadline of a goodbye that is still on its way, and gives the peer
// the reason instead.
func (c *conn) overtake(peer *conn) {
	s := &c.out.stream
	if c.goodbye == nil || c.link.network.now < c.closeDeadline || c.link.cut || c.out.model.LosesAll() || s.ended || s.abandoned {
		return
	}
	s.ended, s.abandoned, peer.peerGoodbye = true, true, c.goodbye
}

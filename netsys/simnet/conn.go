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
}

func (c *conn) Send(stream []byte, datagrams [][]byte) error {
	if c.closed {
		return contract.Closed()
	}
	if c.in.stream.ended || c.link.failure != nil {
		return c.Err()
	}
	out := c.out
	if err := contract.CheckSend(stream, datagrams, out.backlog(), defaults.MaxBacklog); err != nil {
		return err
	}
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
	return nil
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

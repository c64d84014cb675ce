// Package pagelink is a connection whose socket belongs to a web page. The page's JavaScript gives it
// what arrives, and takes what it sends.
package pagelink

import (
	"cmp"
	"time"

	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/internal/transport/queue"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxUnreadDatagrams covers a second at eight datagrams a tick. Past it the oldest is dropped and counted.
	maxUnreadDatagrams = 256
	// maxUnreadStream is above any backlog that a server allows by default. A page cannot make its
	// browser wait, so past it the connection ends.
	maxUnreadStream = 256 << 20
)

// Conn is a [netsys.Conn]. A page has one thread, so it has no lock.
type Conn struct {
	// Write is given each Send's output, which it must not keep.
	Write func(stream []byte, datagrams [][]byte)
	// OnClose, if set, runs once, at Close.
	OnClose func()

	unread    []byte
	datagrams queue.Datagrams
	ended     error
	closed    bool
	stats     netsys.Stats
	greetedAt time.Time
}

// PushStream adds the stream's next bytes.
func (c *Conn) PushStream(b []byte) {
	// Browsers do not tell the round trip, so the time from the hello to its answer stands for it.
	if c.stats.RTT == 0 && !c.greetedAt.IsZero() {
		c.stats.RTT = max(time.Since(c.greetedAt), time.Microsecond)
	}
	if len(c.unread)+len(b) > maxUnreadStream {
		c.End(netsys.TooSlow, "the client has stopped reading what the server sends")
	}
	if c.ended == nil {
		c.unread = append(c.unread, b...)
		c.stats.BytesReceived += uint64(len(b))
	}
}

// PushDatagram adds a datagram.
func (c *Conn) PushDatagram(b []byte) {
	if c.datagrams.Len() == maxUnreadDatagrams {
		c.datagrams.Pop()
		c.stats.DatagramsDropped++
	}
	c.datagrams.Push(b)
	c.stats.BytesReceived += uint64(len(b))
}

// End says why nothing more will arrive. Only the first call counts.
func (c *Conn) End(reason netsys.Reason, detail string) {
	if c.ended == nil {
		c.ended = &netsys.Disconnect{Reason: reason, Detail: detail}
	}
}

// Send passes a tick's output to the page, which bounds its own backlog.
func (c *Conn) Send(stream []byte, datagrams [][]byte) error {
	if err := cmp.Or(c.Err(), contract.CheckSend(nil, datagrams, 0, 0)); err != nil || c.closed {
		return err
	}
	if c.greetedAt.IsZero() {
		c.greetedAt = time.Now()
	}
	c.stats.BytesSent += uint64(len(stream))
	for _, d := range datagrams {
		c.stats.BytesSent, c.stats.DatagramsSent = c.stats.BytesSent+uint64(len(d)), c.stats.DatagramsSent+1
	}
	c.Write(stream, datagrams)
	return nil
}

// StartClock says that the hello leaves only now, since the link was not open before.
func (c *Conn) StartClock() { c.greetedAt = time.Now() }

// ReadStream appends the stream bytes that have arrived.
func (c *Conn) ReadStream(buf []byte) []byte {
	buf, c.unread = append(buf, c.unread...), nil
	return buf
}

// ReadDatagram returns the next datagram that has arrived.
func (c *Conn) ReadDatagram() ([]byte, bool) {
	if c.datagrams.Len() == 0 {
		return nil, false
	}
	return c.datagrams.Pop(), true
}

// Stats has no window, since the browser keeps that to itself.
func (c *Conn) Stats() netsys.Stats { return c.stats }

// Err is nil until the connection has ended and its stream has been read.
func (c *Conn) Err() error {
	if len(c.unread) > 0 {
		return nil
	}
	return c.ended
}

// Close has the page finish the stream.
func (c *Conn) Close() {
	if c.closed {
		return
	}
	c.closed, c.ended = true, cmp.Or(c.ended, contract.Closed())
	if c.OnClose != nil {
		c.OnClose()
	}
}

package wsnet

import (
	"context"
	"encoding/binary"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// The methods in this file put messages together. Their caller holds c.mu, and ends with flush.

// messages is storage that connections share, which keeps it in the processor's cache.
var messages = sync.Pool{New: func() any { return new(make([]byte, 0, maxMessage)) }}

func (c *Conn) add(t recordType, body []byte) {
	switch {
	case c.message == nil:
		c.message = messages.Get().(*[]byte)
		c.tcp.cork(true)
	case len(*c.message)+maxRecordHead+len(body) > maxMessage || c.records == maxRecords:
		c.writeMessage()
	}
	*c.message, c.records = appendRecord(*c.message, t, body), c.records+1
}

func (c *Conn) addNumber(t recordType, n uint64) {
	var storage [binary.MaxVarintLen64]byte
	c.add(t, binary.AppendUvarint(storage[:0], n))
}

// addStream adds as much of the stream as there is credit for, and returns how much. After its last byte comes the end.
func (c *Conn) addStream() (bytes int) {
	for c.unsent.Len() > 0 && c.credit > 0 {
		n := min(c.unsent.Len(), c.credit, maxMessage-maxRecordHead)
		c.add(streamRecord, c.unsent.Pop(n))
		c.credit, bytes = c.credit-n, bytes+n
	}
	if c.closing && c.unsent.Len() == 0 && !c.endSent {
		c.EndTick() // the last datagrams must not find the peer gone
		c.add(endRecord, nil)
		c.endSent = true
	}
	return bytes
}

// addDatagrams is for those that go over TCP. In a stall they would only be stale when they arrived.
func (c *Conn) addDatagrams(datagrams [][]byte) {
	now := time.Since(c.start)
	if c.control.Overdue(now) > stallAfter || c.tcp.blocked() {
		c.stats.DatagramsDropped += uint64(len(datagrams))
		return
	}
	c.addPing(now)
	for _, d := range datagrams {
		c.add(datagramRecord, d)
	}
	c.stats.DatagramsSent += uint64(len(datagrams))
}

func (c *Conn) addPing(now time.Duration) {
	if c.control.RequestDue(now, pingGap) {
		c.pings++
		c.control.Request(c.pings, now)
		c.addNumber(pingRecord, c.pings)
	}
}

// writeMessage ignores an error, which the reading goroutine meets too.
func (c *Conn) writeMessage() {
	b := *c.message
	_ = c.ws.Write(context.Background(), websocket.MessageBinary, b)
	c.control.Sent(len(b))
	c.stats.BytesSent += uint64(len(b))
	c.stats.PacketsSent++
	*c.message, c.records = b[:0], 0
}

func (c *Conn) flush() {
	if c.message == nil {
		return
	}
	c.writeMessage()
	c.tcp.cork(false)
	messages.Put(c.message)
	c.message = nil
}

package quicnet

import (
	"cmp"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/internal/transport/queue"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxUnread bounds the stream bytes that wait for ReadStream. At the limit the connection stops
	// reading, and flow control makes the peer wait.
	maxUnread = 256 << 10
	// The read buffer starts small, as most connections are quiet, and doubles when it fills.
	minReadBuffer, maxReadBuffer = 512, 16 << 10
)

// Conn is one end of a QUIC connection, and a [netsys.Conn].
//
// It keeps one goroutine, which reads the stream and cleans up when the connection ends. Other
// goroutines run only while there is something to hand to QUIC.
type Conn struct {
	session    session
	maxBacklog int
	workers    sync.WaitGroup
	// hasRoom wakes readStream when ReadStream empties a full queue.
	hasRoom chan struct{}
	done    chan struct{}
	writer  *sharedWriter
	// next links the sharedWriter's list, and is guarded by the sharedWriter's lock.
	next *Conn

	mu        sync.Mutex
	stream    streamWriter
	datagrams datagramWriter
	unread    queue.FIFO[byte]
	// closed is set by Close. closing is set by Close too, or when the peer's stream ends or fails.
	closed, closing bool
	deadline        *time.Timer
	// answered, if set, is called by the first Send. A refusal is a goodbye and no Send, so a refused
	// connection counts against its address for as long as it lingers.
	answered func()
	err      error
	// goodbye is the text that says why this side closed, if it does. peerGoodbye is the other side's.
	goodbye, peerGoodbye string
}

func newConn(s session, maxBacklog int, writer *sharedWriter) *Conn {
	c := &Conn{session: s, maxBacklog: maxBacklog, writer: writer, hasRoom: make(chan struct{}, 1), done: make(chan struct{})}
	c.datagrams.pool = &writer.bursts
	return c
}

// Send queues stream bytes and datagrams, and never waits. A datagram that QUIC cannot take within
// 100 ms is dropped and counted. Once the peer has closed, what is sent is discarded.
func (c *Conn) Send(stream []byte, datagrams [][]byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return contract.Closed()
	}
	if c.closing {
		return c.finalErr()
	}
	if err := contract.CheckSend(stream, datagrams, c.stream.backlog(), c.maxBacklog); err != nil {
		return err
	}
	if c.answered != nil {
		c.answered()
		c.answered = nil
	}
	c.stream.queue.Push(stream...)
	if len(datagrams) > 0 {
		c.datagrams.push(datagrams)
	}
	if len(datagrams) == 0 || c.datagrams.busy {
		c.pushStream()
		return nil
	}
	// writeDatagrams sends the stream bytes too, so that both lanes can share a packet.
	c.datagrams.busy = true
	c.workers.Add(1)
	c.writer.add(c)
	return nil
}

// ReadStream appends to buf the stream bytes that have arrived.
func (c *Conn) ReadStream(buf []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unread.Len() >= maxUnread {
		signal(c.hasRoom)
	}
	return append(buf, c.unread.Pop(c.unread.Len())...)
}

// ReadDatagram returns the next datagram that has arrived. Up to 128 wait, and further ones are
// dropped. Only a page's are then counted.
func (c *Conn) ReadDatagram() ([]byte, bool) {
	for {
		d, ok := c.session.pollDatagram()
		if len(d) <= netsys.MaxDatagram {
			return d, ok
		}
		c.mu.Lock()
		c.datagrams.dropped++
		c.mu.Unlock()
	}
}

// Stats describes the path and the traffic so far. Backlog leaves out up to 32 KiB that QUIC has
// taken and not yet sent.
func (c *Conn) Stats() netsys.Stats {
	stats := c.session.pathStats()
	c.mu.Lock()
	defer c.mu.Unlock()
	stats.Backlog = c.stream.backlog()
	stats.DatagramsSent = c.datagrams.sent
	stats.DatagramsDropped += c.datagrams.dropped
	return stats
}

// Err is nil until the connection has ended and its stream has been read. From then on it is a
// [*netsys.Disconnect].
func (c *Conn) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.finalErr()
}

// Close ends the connection in the background, giving the peer three seconds to take what is queued.
// What the peer sent before it heard of the close can still be read.
func (c *Conn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.beginClose()
}

// Done is closed once the connection and its goroutines are gone, and a client's socket too.
// A process waits for it after Close, so that its last bytes leave.
func (c *Conn) Done() <-chan struct{} { return c.done }

func (c *Conn) finalErr() error {
	if c.unread.Len() > 0 {
		return nil
	}
	return c.err
}

// beginClose flushes and finishes the stream, and gives the peer contract.CloseWait to answer. The caller
// holds c.mu.
func (c *Conn) beginClose() {
	if c.closing {
		return
	}
	c.closing = true
	why := cmp.Or(c.goodbye, "the stream was not finished within "+contract.CloseWait.String()+" of closing")
	c.deadline = time.AfterFunc(contract.CloseWait, func() { c.session.end(codeTimedOut, why) })
	c.startFlush()
}

// run serves the connection until it has ended, then calls release.
func (c *Conn) run(release func()) {
	err := c.readStream()

	c.mu.Lock()
	c.err, c.peerGoodbye = toDisconnect(err), goodbyeIn(err)
	c.beginClose()
	c.mu.Unlock()

	if errors.Is(err, io.EOF) {
		c.session.exchangeReceipts()
		c.session.end(codeFinished, "")
	} else {
		c.session.end(codeProtocol, "the stream was reset")
	}
	c.deadline.Stop()
	c.workers.Wait()
	release()
	close(c.done)
}

// readStream fills the unread queue until the stream ends.
func (c *Conn) readStream() error {
	buf, room := make([]byte, minReadBuffer), maxUnread
	for {
		n, err := c.session.Read(buf[:min(len(buf), room)])
		room = c.store(buf[:n])
		if err != nil {
			return err
		}
		if n == len(buf) && n < maxReadBuffer {
			buf = make([]byte, 2*n)
		}
		for room <= 0 {
			select {
			case <-c.hasRoom:
				room = c.store(nil)
			case <-c.session.ended():
				room = 1 // so that the next Read reports why the session ended
			}
		}
	}
}

// store keeps bytes for ReadStream, and returns the room that is left.
func (c *Conn) store(p []byte) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unread.Push(p...)
	return maxUnread - c.unread.Len()
}

// signal wakes the receiver of ch without waiting.
func signal(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

package quicnet

import (
	"sync"
	"time"

	"github.com/tickwire/tickwire/internal/transport/queue"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxQueuedDatagrams is four ticks at the engine's top rate. Past it, the oldest is dropped.
	maxQueuedDatagrams = 128
	// maxDatagramAge is about three ticks. By then newer state has replaced a datagram's, so it is dropped.
	maxDatagramAge = 100 * time.Millisecond
	// streamTurn is how many bytes QUIC sends before datagrams resume after an overload: its own
	// queue of 32 datagrams, and as much again for the stream.
	streamTurn = 2 * 32 * netsys.MaxDatagram
	// quietRounds round trips with the window unused end the stream's turn early. One would not do,
	// as a loss can stall a busy connection for two.
	quietRounds = 3
)

// burst is the datagrams of one Send.
type burst struct {
	queue.Datagrams
	queuedAt time.Time
}

// datagramWriter is the state of the datagram lane's sending half. The Conn's lock guards it.
type datagramWriter struct {
	pool   *sync.Pool
	bursts queue.FIFO[*burst]
	queued int
	// busy is true from the call to the courier until the queue is empty, and overloaded if datagrams were dropped meanwhile.
	busy, overloaded bool
	sent, dropped    uint64
}

func (w *datagramWriter) push(datagrams [][]byte) {
	b, ok := w.pool.Get().(*burst)
	if !ok {
		b = new(burst)
	}
	b.queuedAt = time.Now()
	excess := max(0, len(datagrams)-maxQueuedDatagrams)
	for _, d := range datagrams[excess:] {
		b.Push(d)
	}
	w.dropped += uint64(excess)
	w.bursts.Push(b)
	w.queued += b.Len()
	w.dropOld(b.queuedAt)
}

// dropOld drops the bursts that are stale, or the oldest while there are too many datagrams.
func (w *datagramWriter) dropOld(now time.Time) {
	for w.queued > maxQueuedDatagrams || w.queued > 0 && now.Sub(w.bursts.Items()[0].queuedAt) > maxDatagramAge {
		w.discard(w.pop())
	}
}

func (w *datagramWriter) pop() *burst {
	b := w.bursts.Pop(1)[0]
	w.queued -= b.Len()
	return b
}

// discard counts what is left of a burst as dropped, and gives back its storage.
func (w *datagramWriter) discard(b *burst) {
	for b.Len() > 0 {
		b.Pop()
		w.dropped++
		w.overloaded = w.busy
	}
	w.pool.Put(b)
}

// writeDatagrams runs while datagrams wait.
func (c *Conn) writeDatagrams() {
	defer c.workers.Done()
	c.mu.Lock()
	defer c.mu.Unlock()
	w := &c.datagrams
	c.pushStream()
	for w.dropOld(time.Now()); w.queued > 0; w.dropOld(time.Now()) {
		b := w.pop()
		c.mu.Unlock()
		sent, failed := c.writeBurst(b)
		c.mu.Lock()
		w.sent, w.dropped = w.sent+sent, w.dropped+failed
		if w.discard(b); w.overloaded {
			c.mu.Unlock()
			c.yieldToStream()
			c.mu.Lock()
			w.dropOld(time.Now())
			w.overloaded = false
		}
	}
	w.busy, w.overloaded = false, false
}

// writeBurst hands datagrams to QUIC, which may make it wait, until the rest are stale.
func (c *Conn) writeBurst(b *burst) (sent, failed uint64) {
	for b.Len() > 0 && time.Since(b.queuedAt) <= maxDatagramAge {
		if c.session.sendDatagram(b.Pop()) == nil {
			sent++
		} else {
			failed++
		}
	}
	return sent, failed
}

// yieldToStream holds back datagrams for a while. QUIC sends them before stream data, so if they
// were topped up for as long as an overload lasts, the stream would starve.
func (c *Conn) yieldToStream() {
	last := c.session.pathStats()
	until := last.BytesSent + streamTurn
	for quiet := 0; quiet < quietRounds && last.BytesSent < until; {
		select {
		case <-time.After(max(last.RTT, time.Millisecond)):
		case <-c.session.ended():
			return
		}
		now := c.session.pathStats()
		if quiet++; now.BytesSent-last.BytesSent >= uint64(now.Window/2) {
			quiet = 0
		}
		last = now
	}
}

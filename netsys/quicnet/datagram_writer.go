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
	// maxDatagramAge is about three ticks. An older datagram is dropped, as newer state has replaced it.
	maxDatagramAge = 100 * time.Millisecond
	// streamYieldBytes is how many bytes QUIC must send after an overload before datagrams resume: enough
	// for quic-go's own queue of 32 datagrams, and as much again for the stream.
	streamYieldBytes = 2 * 32 * netsys.MaxDatagram
	// idleRoundTrips is how many round trips in a row must leave the congestion window mostly unused
	// for datagrams to resume sooner. One would not do, as a loss can stall a busy connection for two.
	idleRoundTrips = 3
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
	// busy is true from sharedWriter.add until the queue is empty. overloaded is set when a datagram
	// is dropped while busy.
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

// writeDatagrams hands the queued stream bytes and datagrams to QUIC, until no datagram is left.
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
		w.discard(b)
		if w.overloaded {
			c.mu.Unlock()
			c.yieldToStream()
			c.mu.Lock()
			w.dropOld(time.Now())
			w.overloaded = false
		}
	}
	w.busy, w.overloaded = false, false
}

// writeBurst hands a burst's datagrams to QUIC, which may block. It stops if the burst goes stale.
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

// yieldToStream holds back datagrams for a while. quic-go sends datagrams before stream data, so
// refilling its queue throughout an overload would starve the stream.
func (c *Conn) yieldToStream() {
	last := c.session.pathStats()
	until := last.BytesSent + streamYieldBytes
	for idle := 0; idle < idleRoundTrips && last.BytesSent < until; {
		select {
		case <-time.After(max(last.RTT, time.Millisecond)):
		case <-c.session.ended():
			return
		}
		now := c.session.pathStats()
		idle++
		if now.BytesSent-last.BytesSent >= uint64(now.Window/2) {
			idle = 0
		}
		last = now
	}
}

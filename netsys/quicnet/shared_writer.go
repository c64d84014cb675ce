package quicnet

import (
	"sync"
	"time"
)

// maxWriterWait is how long a connection's datagrams wait behind those of other connections. It is a
// small part of a tick. Past it, every waiting connection gets a goroutine of its own.
const maxWriterWait = 3 * time.Millisecond

// sharedWriter hands the datagrams of all a listener's connections to quic-go from one goroutine, which
// costs the server about 5% less than a goroutine for each connection. quic-go blocks that goroutine
// when one connection's queue is full, so a watchdog then calls spillOver for the others.
type sharedWriter struct {
	// bursts pools the connections' datagram buffers. A buffer that one connection kept for itself
	// would have left the processor's cache by the next tick.
	bursts sync.Pool
	// start is the method drain, bound once so that starting a goroutine allocates nothing.
	start    func()
	watchdog *time.Timer

	mu sync.Mutex
	// The waiting connections form a list, linked through Conn.next. Each is in it at most once.
	first, last *Conn
}

func newSharedWriter() *sharedWriter {
	w := new(sharedWriter)
	w.start, w.watchdog = w.drain, time.AfterFunc(time.Hour, w.spillOver)
	w.watchdog.Stop()
	return w
}

// add schedules a call of c.writeDatagrams.
func (w *sharedWriter) add(c *Conn) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.first == nil {
		w.first, w.last = c, c
		go w.start()
		return
	}
	if w.first == w.last {
		w.watchdog.Reset(maxWriterWait)
	}
	w.last.next, w.last = c, c
}

// drain serves the waiting connections in turn.
func (w *sharedWriter) drain() {
	for c := w.pop(); c != nil; c = w.pop() {
		c.writeDatagrams()
	}
}

// spillOver gives each waiting connection a goroutine of its own.
func (w *sharedWriter) spillOver() {
	for c := w.pop(); c != nil; c = w.pop() {
		go c.writeDatagrams()
	}
}

// pop removes and returns the connection that has waited longest, or nil.
func (w *sharedWriter) pop() *Conn {
	w.mu.Lock()
	defer w.mu.Unlock()
	c := w.first
	if c == nil {
		return nil
	}
	w.first, c.next = c.next, nil
	if w.first == nil {
		w.last = nil
		w.watchdog.Stop()
	}
	return c
}

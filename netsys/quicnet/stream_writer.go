package quicnet

import "github.com/tickwire/tickwire/internal/transport/queue"

// maxUnflushed is how many stream bytes may go to quic-go in non-blocking writes. quic-go would
// buffer up to the peer's whole window, out of sight of the backlog. Past the limit, a goroutine
// makes a blocking write, which returns once the earlier bytes have been sent.
const maxUnflushed = 32 << 10

// streamWriter is the state of the stream's sending half. The Conn's lock guards it.
type streamWriter struct {
	queue     queue.FIFO[byte]
	unflushed int
	// flushing is true while a goroutine owns the stream. writing is the size of the chunk that
	// the goroutine is writing.
	flushing bool
	writing  int
	chunk    []byte
}

func (w *streamWriter) backlog() int { return w.queue.Len() + w.writing }

// pushStream hands the queued bytes to QUIC without blocking, or else starts a flush. The caller
// holds c.mu.
func (c *Conn) pushStream() {
	w := &c.stream
	n := w.queue.Len()
	if n == 0 || w.flushing {
		return
	}
	if w.unflushed+n > maxUnflushed || !c.session.tryWrite(w.queue.Items()) {
		c.startFlush()
		return
	}
	w.unflushed += n
	w.queue.Pop(n)
}

// startFlush runs flush in a goroutine, unless one is running. The caller holds c.mu.
func (c *Conn) startFlush() {
	if !c.stream.flushing {
		c.stream.flushing = true
		c.workers.Go(c.flush)
	}
}

// flush writes until the queue is empty, and finishes the stream if the connection is closing.
func (c *Conn) flush() {
	for {
		chunk, finish := c.nextChunk()
		var err error
		if finish {
			err = c.session.Close()
		} else if len(chunk) > 0 {
			_, err = c.session.Write(chunk)
		}
		if err != nil {
			c.session.end(codeProtocol, "the peer stopped reading the stream")
		}
		if err != nil || len(chunk) == 0 {
			return
		}
	}
}

// nextChunk takes bytes from the queue. If there are none, the flush is over. On a closing
// connection finish is then true, and flushing stays set so that no flush starts again.
func (c *Conn) nextChunk() (chunk []byte, finish bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w := &c.stream
	w.chunk = append(w.chunk[:0], w.queue.Pop(min(w.queue.Len(), maxUnflushed))...)
	w.writing, w.unflushed = len(w.chunk), 0
	if w.writing > 0 {
		return w.chunk, false
	}
	w.flushing = c.closing
	return nil, c.closing
}

package quicnet

import "github.com/tickwire/tickwire/internal/transport/queue"

// maxUnconfirmed is how many bytes may go to QUIC without waiting. Only the peer's window bounds
// what QUIC buffers, so after this many comes a write that waits until they have all been sent.
const maxUnconfirmed = 32 << 10

// streamWriter is the state of the stream's sending half. The Conn's lock guards it.
type streamWriter struct {
	queue       queue.FIFO[byte]
	unconfirmed int
	// flushing is true while a goroutine owns the stream. writing is the size of its chunk.
	flushing bool
	writing  int
	chunk    []byte
}

func (w *streamWriter) backlog() int { return w.queue.Len() + w.writing }

// pushStream hands the queue to QUIC, or else to a goroutine that can wait. It needs the lock.
func (c *Conn) pushStream() {
	w := &c.stream
	n := w.queue.Len()
	if n == 0 || w.flushing {
		return
	}
	if w.unconfirmed+n > maxUnconfirmed || !c.session.tryWrite(w.queue.Items()) {
		c.startFlush()
		return
	}
	w.unconfirmed += n
	w.queue.Pop(n)
}

// startFlush needs the lock.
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

// nextChunk takes bytes from the queue. If there are none, it either gives up the stream or says
// to finish it, after which no flush starts again.
func (c *Conn) nextChunk() (chunk []byte, finish bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w := &c.stream
	w.chunk = append(w.chunk[:0], w.queue.Pop(min(w.queue.Len(), maxUnconfirmed))...)
	w.writing, w.unconfirmed = len(w.chunk), 0
	if w.writing > 0 {
		return w.chunk, false
	}
	w.flushing = c.closing
	return nil, c.closing
}

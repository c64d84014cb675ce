package wsnet

import (
	"errors"
	"io"
	"time"

	"github.com/coder/websocket"

	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/netsys"
)

// ending is how far a connection has got with closing. Each side finishes its half of the stream
// with an end record, and the WebSocket closes when both have.
type ending struct {
	// closed is set by Close. closing is set by Close too, or when the peer's stream ends or fails.
	closed, closing   bool
	endSent, endHeard bool
	deadline          *time.Timer
	err               error
	peerGoodbye       string
}

var _ contract.GoodbyeConn = (*Conn)(nil)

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
	c.flush()
}

// CloseWithGoodbye is for the engine. It queues a last message, whatever the backlog, and closes. A
// peer that has not taken the stream within three seconds is given why instead.
func (c *Conn) CloseWithGoodbye(message []byte, why netsys.Disconnect) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closing {
		c.unsent.Push(message...)
		if c.unsent.Len() > c.credit {
			c.add(goodbyeRecord, []byte(contract.GoodbyeText(why)))
		}
	}
	c.closed = true
	c.beginClose()
	c.flush()
}

// PeerGoodbye is for the engine. Once Err is not nil, it returns the reason that the peer gave in
// place of the rest of its stream, if there was one. The text is the peer's, unchecked.
func (c *Conn) PeerGoodbye() (why netsys.Disconnect, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.endHeard || c.finalErr() == nil {
		return why, false
	}
	return contract.ParseGoodbye(c.peerGoodbye)
}

// Done is closed once the connection, its goroutines and its sockets are gone. A process waits for it
// after Close, so that its last bytes leave.
func (c *Conn) Done() <-chan struct{} { return c.done }

func (c *Conn) finalErr() error {
	if c.unread.Len() > 0 {
		return nil
	}
	return c.err
}

// beginClose finishes the stream, and gives the peer a time to answer. The caller holds c.mu, and flushes.
func (c *Conn) beginClose() {
	if c.closing {
		return
	}
	c.closing = true
	c.deadline = time.AfterFunc(contract.CloseWait, func() {
		c.fail(contract.Disconnectf(netsys.Left, "the connection was closed, and the peer did not answer within %v", contract.CloseWait))
		_ = c.tcp.Close()
	})
	if c.err == nil || c.endHeard {
		c.addStream()
	}
}

func (c *Conn) hearEnd() {
	c.endHeard = true
	if c.err == nil {
		c.err = contract.Closed()
	}
	c.beginClose()
}

// fail notes why the connection has ended, unless that is known already.
func (c *Conn) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err == nil {
		c.err = toDisconnect(err)
	}
	c.beginClose()
	c.flush()
}

// toDisconnect quotes and cuts short any text that may come from the peer.
func toDisconnect(err error) error {
	if why, ok := errors.AsType[*netsys.Disconnect](err); ok {
		return why
	}
	switch {
	case websocket.CloseStatus(err) == codePageClosed:
		return contract.ErrPageClosed
	case errors.Is(err, websocket.ErrMessageTooBig):
		return contract.Disconnectf(netsys.OverLimit, "a WebSocket message is over the limit of %d bytes", maxMessage)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return contract.Disconnectf(netsys.LinkFailed, "the peer closed its socket before the end of its stream")
	default:
		return contract.Disconnectf(netsys.LinkFailed, "%.300q", err)
	}
}

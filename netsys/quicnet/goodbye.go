package quicnet

import (
	"errors"

	"github.com/quic-go/quic-go"

	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/netsys"
)

var _ contract.GoodbyeConn = (*Conn)(nil)

// CloseWithGoodbye is for the engine. It queues a last message, whatever the backlog, and closes. A
// peer that has not taken the stream within three seconds is given why instead.
func (c *Conn) CloseWithGoodbye(message []byte, why netsys.Disconnect) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closing {
		c.stream.queue.Push(message...)
		goodbye := contract.GoodbyeText(why)
		c.goodbye = goodbye
		c.workers.Go(func() { c.session.announceGoodbye(goodbye) })
	}
	c.closed = true
	c.beginClose()
}

// PeerGoodbye is for the engine. Once Err is not nil, it returns the reason that the peer gave in
// place of the rest of its stream, if there was one. The text is the peer's, unchecked.
func (c *Conn) PeerGoodbye() (why netsys.Disconnect, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.finalErr() == nil {
		return why, false
	}
	return contract.ParseGoodbye(c.peerGoodbye)
}

// goodbyeIn returns the text with which the peer closed the connection at its deadline, if it did.
func goodbyeIn(err error) string {
	if e, ok := errors.AsType[*quic.ApplicationError](err); ok && e.Remote && e.ErrorCode == quic.ApplicationErrorCode(codeTimedOut) {
		return e.ErrorMessage
	}
	return ""
}

package quicnet

import (
	"errors"
	"strings"

	"github.com/quic-go/quic-go"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// A goodbye that travels apart from the stream is the text "goodbye REASON: DETAIL". A peer that
	// does not know the form shows the text as the detail of a time-out.
	goodbyePrefix, goodbyeSeparator = "goodbye ", ": "
	// maxCloseText fits one packet, without which quic-go sends no close at all. The rest is cut off.
	maxCloseText = 1000
)

var _ contract.GoodbyeConn = (*Conn)(nil)

// CloseWithGoodbye is for the engine. It queues a last message, whatever the backlog, and closes. A
// peer that has not taken the stream within three seconds is given why instead.
func (c *Conn) CloseWithGoodbye(message []byte, why netsys.Disconnect) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closing {
		c.stream.queue.Push(message...)
		goodbye := text.Printable(goodbyePrefix+string(why.Reason)+goodbyeSeparator+why.Detail, maxCloseText)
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
	rest, ok := strings.CutPrefix(c.peerGoodbye, goodbyePrefix)
	if !ok || c.finalErr() == nil {
		return why, false
	}
	reason, detail, ok := strings.Cut(rest, goodbyeSeparator)
	return netsys.Disconnect{Reason: netsys.Reason(reason), Detail: detail}, ok
}

// goodbyeIn returns the text with which the peer closed the connection at its deadline, if it did.
func goodbyeIn(err error) string {
	if e, ok := errors.AsType[*quic.ApplicationError](err); ok && e.Remote && e.ErrorCode == quic.ApplicationErrorCode(codeTimedOut) {
		return e.ErrorMessage
	}
	return ""
}

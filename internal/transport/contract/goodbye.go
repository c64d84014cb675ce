package contract

import (
	"strings"
	"time"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/netsys"
)

// CloseWait is how long a closing connection waits for its peer. What is undelivered then is lost.
const CloseWait = 3 * time.Second

const (
	// A goodbye that travels apart from the stream is the text "goodbye REASON: DETAIL". A peer that
	// does not know the form shows the text as the detail of a time-out.
	goodbyePrefix, goodbyeSeparator = "goodbye ", ": "
	// maxGoodbyeText fits one packet, without which quic-go sends no close at all. The rest is cut off.
	maxGoodbyeText = 1000
)

// GoodbyeConn is a [netsys.Conn] on which a backlog cannot hide why the connection was closed.
type GoodbyeConn interface {
	// CloseWithGoodbye queues a last message, whatever the backlog, and closes. If the peer has not
	// taken the stream by the transport's deadline, the rest is lost and the peer is given why instead.
	CloseWithGoodbye(message []byte, why netsys.Disconnect)
	// PeerGoodbye returns the reason that the peer gave in place of the rest of its stream, once Err
	// is not nil. It is the peer's own text, unchecked, and the detail may have been cut short.
	PeerGoodbye() (why netsys.Disconnect, ok bool)
}

// GoodbyeText returns the text of a goodbye that travels apart from the stream.
func GoodbyeText(why netsys.Disconnect) string {
	return text.Printable(goodbyePrefix+string(why.Reason)+goodbyeSeparator+why.Detail, maxGoodbyeText)
}

// ParseGoodbye reads what [GoodbyeText] wrote. It reports false for any other text.
func ParseGoodbye(goodbye string) (netsys.Disconnect, bool) {
	rest, ok := strings.CutPrefix(goodbye, goodbyePrefix)
	if !ok {
		return netsys.Disconnect{}, false
	}
	reason, detail, ok := strings.Cut(rest, goodbyeSeparator)
	return netsys.Disconnect{Reason: netsys.Reason(reason), Detail: detail}, ok
}

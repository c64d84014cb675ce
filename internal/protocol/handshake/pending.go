package handshake

import (
	"encoding/json"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// PendingConn is a connection that has been neither welcomed nor refused. To refuse it, close its Session.
type PendingConn struct {
	Session *session.Session
	// Hello is set once an [Acceptor] has handed the connection on. Its protocol is ours, and its name is printable.
	Hello wire.Hello

	received, pollsLeft int
}

// Poll is for each tick in which a connection that has said hello still waits for its answer. It
// ends the session if the client leaves or floods.
func (c *PendingConn) Poll() {
	c.Session.Poll()
	c.pollsLeft--
	if _, left := c.Session.Message(wire.TypeGoodbye); left {
		c.Session.Abandon(&netsys.Disconnect{Reason: netsys.Left})
	}
	c.checkFlood()
}

// Expired reports whether the connection has used up its [Timeout].
func (c *PendingConn) Expired() bool { return c.pollsLeft <= 0 }

// pollHello reports whether a hello has come. It ends the session if the hello is bad or overdue.
func (c *PendingConn) pollHello() bool {
	s := c.Session
	s.Poll()
	body, heard := s.Message(wire.TypeHello)
	if heard {
		c.parseHello(body)
	}
	c.checkFlood()
	if !heard {
		if c.Expired() {
			s.Closef(netsys.TimedOut, "no hello came within %.0f s", Timeout.Seconds())
		}
		c.pollsLeft--
	}
	return heard
}

func (c *PendingConn) parseHello(body []byte) {
	h := &c.Hello
	if err := json.Unmarshal(body, h); err != nil {
		c.Session.Closef(netsys.Malformed, "bad hello: %v", err)
	} else if h.Protocol != wire.Version {
		c.Session.Closef(netsys.WrongVersion, "the server speaks protocol %d and the client %d", wire.Version, h.Protocol)
	}
	h.Name = text.Printable(h.Name, MaxName)
}

func (c *PendingConn) checkFlood() {
	c.received += c.Session.Received()
	if c.received > 2*maxHello {
		c.Session.Closef(netsys.OverLimit, "it sent %d bytes before it was welcomed", c.received)
	}
}

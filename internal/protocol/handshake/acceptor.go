// Package handshake reads the hello on a server's new connections. It needs no match and no world:
// whoever holds an [Acceptor] decides which match each hello is for.
package handshake

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire/internal/base/pace"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxHello holds a large token. A longer hello is refused as soon as its length is read.
	maxHello = 16 << 10
	// MaxName is how much of a peer's name is kept, in bytes. The rest is cut off.
	MaxName = 64
	// maxPending bounds the connections that have not been answered yet. Another is refused as full.
	maxPending = 2048
	// Timeout is the time for the hello and its authentication together. After it the join is refused.
	Timeout = 5 * time.Second
)

// Acceptor holds new connections until they have said hello.
type Acceptor struct {
	config  session.Config
	pending []*PendingConn
	// greeted and refused are the storage of Poll's results.
	greeted []*PendingConn
	refused []*netsys.Disconnect
}

// NewAcceptor returns an acceptor that is polled tickRate times a second. A connection that is
// silent for longer than the timeout is closed.
func NewAcceptor(tickRate int, timeout time.Duration) *Acceptor {
	config := session.NewConfig(tickRate, maxHello, timeout)
	config.FromClient = true
	return &Acceptor{config: config}
}

// Add starts the handshake on a connection, or closes it and returns why. Admitting is the number
// of connections that Poll has handed on and that still wait for their answer.
func (a *Acceptor) Add(conn netsys.Conn, admitting int) *netsys.Disconnect {
	s := session.New(conn, a.config)
	if len(a.pending)+admitting >= maxPending {
		s.Closef(netsys.Full, "%d others are joining", maxPending)
		return s.Ended()
	}
	a.pending = append(a.pending, &PendingConn{Session: s, pollsLeft: pace.Ticks(Timeout, a.config.TickRate)})
	return nil
}

// Poll never waits. It hands on the connections whose hello has come, and says why others have
// ended. Both lists are good until the next Poll.
func (a *Acceptor) Poll() (greeted []*PendingConn, refused []*netsys.Disconnect) {
	a.greeted, a.refused = a.greeted[:0], a.refused[:0]
	a.pending = slices.DeleteFunc(a.pending, func(c *PendingConn) bool {
		heard := c.pollHello()
		switch why := c.Session.Ended(); {
		case why != nil:
			a.refused = append(a.refused, why)
		case heard:
			a.greeted = append(a.greeted, c)
		default:
			return false
		}
		return true
	})
	return a.greeted, a.refused
}

// SessionConfig returns the limits that a session has until it is welcomed.
func (a *Acceptor) SessionConfig() session.Config { return a.config }

// Len returns how many connections have yet to say hello.
func (a *Acceptor) Len() int { return len(a.pending) }

// Close refuses the connections that have not said hello, and returns why each ended.
func (a *Acceptor) Close(g wire.Goodbye) (refused []*netsys.Disconnect) {
	for _, c := range a.pending {
		c.Session.Close(g)
		refused = append(refused, c.Session.Ended())
	}
	a.pending = nil
	return refused
}

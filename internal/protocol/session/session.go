// Package session turns a connection's two lanes into frames: it frames the stream, holds each
// datagram until its gate, acknowledges, and keeps the budget. It knows no entities, sockets or
// clocks. Time is the number of calls to Poll.
package session

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/pace"
	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/netsys"
)

// maxDetail bounds the text of a goodbye, in bytes. The rest is cut off.
const maxDetail = 4096

// Config holds a session's limits, in ticks and bytes.
type Config struct {
	TickRate int
	// SendInterval is how many ticks' budget this side may save up for one send. Zero means one.
	SendInterval int
	// FromClient is set on the server's side.
	FromClient bool
	// MaxMessage is the largest message that the other side may send.
	MaxMessage int
	// Timeout is how long the other side may be silent.
	Timeout int
	// StallTimeout is how long it may leave commits unapplied.
	StallTimeout int
}

// NewConfig gives a stream three times as long to stall as the other side may be silent, since one
// large commit on a slow link is not a fault.
func NewConfig(tickRate, maxMessage int, timeout time.Duration) Config {
	ticks := pace.Ticks(timeout, tickRate)
	return Config{TickRate: tickRate, MaxMessage: maxMessage, Timeout: ticks, StallTimeout: 3 * ticks}
}

// Session is one side of a connection.
type Session struct {
	// Config may change between ticks, as it does at the welcome.
	Config Config
	// OnAck, if set, hears which datagrams the other side has applied.
	OnAck func(newest uint32, missing uint64)

	conn   netsys.Conn
	in     inbox
	out    outbox
	budget budget
	now    int
	ended  *netsys.Disconnect
	digest string
	// packing is nil until UsePacking.
	packing *wire.Packing
	// journaled is conn if that is recorded or played back, and otherwise nil.
	journaled Journaled
}

// New starts a session.
func New(conn netsys.Conn, c Config) *Session { return &Session{Config: c, conn: conn} }

// Ended returns why the session ended, or nil while it lasts.
func (s *Session) Ended() *netsys.Disconnect { return s.ended }

// Digest returns the digest in the other side's goodbye, if it had one.
func (s *Session) Digest() string { return s.digest }

// Committed returns the last commit that we have sent.
func (s *Session) Committed() components.Tick { return s.out.committed }

// Seen returns the last of our commits that the other side has applied.
func (s *Session) Seen() components.Tick { return s.out.seen }

// Applied returns the last of the other side's commits that Next has handed out.
func (s *Session) Applied() components.Tick { return s.in.applied }

// DeferAck keeps back the acknowledgement of a commit that Next has handed out, and of all later
// ones. With 0 they are all acknowledged again.
func (s *Session) DeferAck(commit components.Tick) { s.in.deferred = commit }

// acknowledged returns the stamp up to which the other side is told that its commits are applied.
func (s *Session) acknowledged() components.Tick {
	if s.in.deferred != 0 {
		return s.in.deferred - 1
	}
	return s.in.applied
}

// Lossy reports whether a packet was lost in either direction in the last few seconds.
func (s *Session) Lossy() bool {
	lostAt := max(s.budget.lostAt, s.in.gapAt)
	return lostAt > 0 && s.now-lostAt < 5*s.Config.TickRate
}

// Close says goodbye and closes the connection. Only the first ending counts.
func (s *Session) Close(g wire.Goodbye) {
	if s.ended != nil {
		return
	}
	g.Detail = text.Printable(g.Detail, maxDetail)
	message, why := wire.AppendGoodbye(nil, g), netsys.Disconnect{Reason: g.Reason, Detail: g.Detail}
	if conn, ok := s.conn.(contract.GoodbyeConn); ok {
		conn.CloseWithGoodbye(message, why)
	} else {
		_ = s.conn.Send(message, nil) // a link too backed up to take the goodbye is closed without it
	}
	s.end(&why)
}

// Closef is Close with a formatted detail.
func (s *Session) Closef(reason netsys.Reason, format string, args ...any) {
	s.Close(wire.Goodbye{Reason: reason, Detail: fmt.Sprintf(format, args...)})
}

// Abandon closes the connection with no goodbye, so that the other side keeps the peer's place. If the
// connection has already ended with a goodbye that overtook the stream, that goodbye replaces why.
func (s *Session) Abandon(why *netsys.Disconnect) {
	if conn, ok := s.conn.(contract.GoodbyeConn); ok {
		if goodbye, said := conn.PeerGoodbye(); said {
			why = s.checkGoodbye(goodbye)
		}
	}
	s.end(why)
}

func (s *Session) end(why *netsys.Disconnect) {
	if s.ended == nil {
		s.ended = why
		s.conn.Close()
	}
}

func (s *Session) hearGoodbye(body []byte) {
	var g wire.Goodbye
	if err := json.Unmarshal(body, &g); err != nil {
		s.Closef(netsys.Malformed, "bad goodbye: %v", err)
		return
	}
	s.digest = g.Digest
	s.end(s.checkGoodbye(netsys.Disconnect{Reason: g.Reason, Detail: g.Detail}))
}

// checkGoodbye makes the other side's words fit for logs and metrics.
func (s *Session) checkGoodbye(g netsys.Disconnect) *netsys.Disconnect {
	if s.Config.FromClient && g.Reason != netsys.SchemaMismatch && g.Reason != netsys.TimedOut {
		// The reason is counted and labels metrics, so a client does not get to invent one.
		if g.Reason != netsys.Left {
			g.Detail = fmt.Sprintf("%s: %s", g.Reason, g.Detail)
		}
		g.Reason = netsys.Left
	}
	return &netsys.Disconnect{Reason: netsys.Reason(text.Printable(string(g.Reason), 64)), Detail: text.Printable(g.Detail, maxDetail)}
}

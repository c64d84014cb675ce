package session

import (
	"bytes"
	"time"

	"github.com/tickwire/tickwire/netsys"
)

// Journaled is a connection whose answers are being recorded, or played back. Only the budget calls its Stats.
type Journaled interface {
	netsys.Conn
	// RTT and Counters are the statistics that the game is shown.
	RTT() time.Duration
	Counters() netsys.Stats
	// Traffic is the statistics for reports, which are not recorded.
	Traffic() netsys.Stats
	// Overclaimed reports whether the other side is at fault for acknowledging what was never sent. It is
	// not if it was answering another run of the server.
	Overclaimed() bool
}

// Handover is all that a session keeps of its handshake.
type Handover struct {
	Polls, HeardAt int
	// Unread is the stream bytes that followed the hello.
	Unread []byte
}

// Handover describes a session that has read its hello and has sent nothing.
func (s *Session) Handover() Handover {
	return Handover{Polls: s.now, HeardAt: s.in.heardAt, Unread: s.in.stream[s.in.read:]}
}

// Journal puts another connection in front of the session's.
func (s *Session) Journal(tap func(netsys.Conn) Journaled) {
	s.journaled = tap(s.conn)
	s.conn = s.journaled
}

// TakeOver returns a session that goes on where another's handshake ended.
func TakeOver(conn Journaled, c Config, h Handover) *Session {
	return &Session{Config: c, conn: conn, journaled: conn, now: h.Polls, in: inbox{heardAt: h.HeardAt, stream: bytes.Clone(h.Unread)}}
}

// Stats returns the connection's statistics, for reports.
func (s *Session) Stats() netsys.Stats {
	if s.journaled != nil {
		return s.journaled.Traffic()
	}
	return s.conn.Stats()
}

// RTT returns the round trip, for the game.
func (s *Session) RTT() time.Duration {
	if s.journaled != nil {
		return s.journaled.RTT()
	}
	return s.conn.Stats().RTT
}

// GameStats returns the round trip and the counts of bytes and packets, for the game.
func (s *Session) GameStats() netsys.Stats {
	if s.journaled == nil {
		return s.conn.Stats()
	}
	stats := s.journaled.Counters()
	stats.RTT = s.journaled.RTT()
	return stats
}

package session

import (
	"math"
	"slices"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/internal/transport/queue"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// heartbeatsPerSecond is how often an idle side shows that it is there, and acknowledges commits.
	heartbeatsPerSecond = 2
	// maxPadding is 2% of a full datagram. One that is shorter by more is left as it is.
	maxPadding = 24
	// lastSeq leaves room for one more tick of datagrams before their numbers wrap. Past it the
	// session ends as a lost link, so that the peer may resume.
	lastSeq = math.MaxUint32 - MaxDatagramsPerTick
)

// Buffers holds one tick's output of one session, from Begin to Flush. Sessions that one goroutine
// uses in turn can share them.
type Buffers struct {
	stream    []byte
	datagrams [][]byte
	storage   [MaxDatagramsPerTick][]byte
}

type outbox struct {
	*Buffers
	stamp     components.Tick
	committed components.Tick
	seen      components.Tick
	seq       uint32
	// acknowledged is the newest datagram that the other side has applied.
	acknowledged uint32
	// announced is the Seen of every packed datagram from announcedIn on.
	announced   components.Tick
	announcedIn uint32
	ackDue      bool
	sentAt      int
	// progressAt is when the oldest commit that the other side has not applied last got further.
	progressAt int

	// streamed counts the bytes given to the stream, and backlog is how many of them the network had
	// yet to take when this tick began. drained is the most that it has been known to have taken.
	streamed, drained uint64
	backlog           int
	// unapplied lists the commits after seen, oldest first.
	unapplied queue.FIFO[sentCommit]
}

// sentCommit is where a commit lies on the stream.
type sentCommit struct {
	stamp      components.Tick
	start, end uint64
}

// SendMessage sends a message of the handshake at once.
func (s *Session) SendMessage(message []byte) { s.send(message, nil) }

// Begin starts a tick's output: at most one Commit, then datagrams, then Flush. Stamps must ascend.
func (s *Session) Begin(stamp components.Tick, b *Buffers) {
	s.out.stamp, s.out.Buffers = stamp, b
	s.out.stream, s.out.datagrams = s.out.stream[:0], s.out.datagrams[:0]
	path := s.conn.Stats()
	s.budget.refill(path, s.now, s.Config.TickRate, max(s.Config.SendInterval, 1))
	s.out.noteProgress(path.Backlog, s.now)
	if s.out.seq > lastSeq {
		s.Closef(netsys.LinkFailed, "the connection has used up its datagram numbers: resume on a new one")
	}
}

// noteProgress forgets the commits that have been applied. The network taking more of the oldest
// other one counts as progress too, since a large commit on a slow link is not a stall.
func (out *outbox) noteProgress(backlog, now int) {
	for out.unapplied.Len() > 0 && out.unapplied.Items()[0].stamp <= out.seen {
		out.unapplied.Pop(1)
	}
	out.backlog = backlog
	drained := out.streamed - min(uint64(backlog), out.streamed)
	if drained > out.drained && out.unapplied.Len() > 0 && out.drained < out.unapplied.Items()[0].end {
		out.progressAt = now
	}
	out.drained = max(out.drained, drained)
}

// Backlog returns how many stream bytes the network had yet to take when this tick's output began.
func (s *Session) Backlog() int { return s.out.backlog }

// InFlight returns the bytes of the commits that the other side had not applied by then.
func (s *Session) InFlight() int {
	if s.out.unapplied.Len() == 0 {
		return 0
	}
	return int(s.out.streamed - s.out.unapplied.Items()[0].start)
}

// Rate returns the bytes a second that the link carries, by its congestion window.
func (s *Session) Rate() int {
	return min(s.budget.perTick, boundless/s.Config.TickRate) * s.Config.TickRate
}

// Spare returns how many more bytes the link can take in this tick, on either lane. It may be negative.
func (s *Session) Spare() int { return s.budget.credit - s.budget.debt }

// Commit puts sections on the stream. It is charged to the budget but never held back by it.
func (s *Session) Commit(sections *wire.Sections) {
	out := &s.out
	if out.seen == out.committed {
		out.progressAt = s.now
	}
	out.committed = out.stamp
	out.stream = wire.AppendCommit(out.stream, wire.Header{Stamp: out.stamp, Seen: s.acknowledged()}, sections)
	out.unapplied.Push(sentCommit{out.stamp, out.streamed, out.streamed + uint64(len(out.stream))})
	s.budget.chargeStream(len(out.stream) + PacketOverhead*(1+len(out.stream)/netsys.MaxDatagram))
}

// Allowance returns how many more bytes of sections this tick's datagrams should carry.
func (s *Session) Allowance() int {
	return max(0, min(s.budget.credit, s.DatagramsLeft()*wire.DatagramRoom))
}

// DatagramsLeft returns how many more datagrams this tick can hold.
func (s *Session) DatagramsLeft() int { return MaxDatagramsPerTick - len(s.out.datagrams) }

// NextDatagram returns the number that the next datagram will have.
func (s *Session) NextDatagram() uint32 { return s.out.seq + 1 }

// Datagram adds a datagram. DatagramsLeft must not be 0.
func (s *Session) Datagram(sections *wire.Sections) {
	out := &s.out
	storage := &out.storage[len(out.datagrams)]
	*storage = slices.Grow(*storage, netsys.MaxDatagram) // with room to be padded
	out.datagrams = append(out.datagrams, s.appendDatagram(*storage, sections))
	s.added(1)
}

// Chunks adds a datagram for each chunk, and borrows their storage until Flush. There must be
// from one to DatagramsLeft of them.
func (s *Session) Chunks(chunks []wire.Chunk) {
	s.out.datagrams = wire.AppendChunks(s.out.datagrams, s.nextHeader(), chunks, s.packing != nil)
	s.added(len(chunks))
}

func (s *Session) nextHeader() wire.Header {
	out := &s.out
	return wire.Header{
		Stamp: out.stamp, Seen: s.acknowledged(), Gate: out.committed,
		Seq: s.NextDatagram(), Ack: s.in.acks.newest, Missing: s.in.acks.missing,
	}
}

// added accounts for the last n datagrams.
func (s *Session) added(n int) {
	out := &s.out
	out.seq, out.ackDue = out.seq+uint32(n), false
	for _, d := range out.datagrams[len(out.datagrams)-n:] {
		s.budget.credit -= len(d) + PacketOverhead
	}
}

// Flush hands the tick's output to the transport, with an acknowledgement or a heartbeat if one is due.
func (s *Session) Flush() {
	out := &s.out
	idle := len(out.stream) == 0 && s.now-out.sentAt >= s.Config.TickRate/heartbeatsPerSecond
	if len(out.datagrams) == 0 && (out.ackDue || idle) {
		s.Datagram(&wire.Sections{})
	}
	if len(out.stream) > 0 || len(out.datagrams) > 0 {
		out.sentAt = s.now
		s.padToOneSize()
		s.send(out.stream, out.datagrams)
	}
	if out.seen < out.committed && s.now-out.progressAt > s.Config.StallTimeout {
		s.Closef(netsys.TooSlow, "no commit was applied for %s", s.seconds(s.Config.StallTimeout))
	}
}

// EndTick tells a transport that batches that every session has been flushed.
func (s *Session) EndTick() {
	if conn, ok := s.conn.(contract.BatchedConn); ok {
		conn.EndTick()
	}
}

// padToOneSize pads all but the last datagram to one size, where that takes only a few bytes. A kernel
// passes packets of one size through as one, for about the price of one.
func (s *Session) padToOneSize() {
	out := s.out.Buffers
	if len(out.datagrams) < 2 {
		return
	}
	size := 0
	for _, d := range out.datagrams {
		size = max(size, len(d))
	}
	for i, d := range out.datagrams[:len(out.datagrams)-1] {
		if size-len(d) <= maxPadding {
			out.datagrams[i] = wire.Pad(d, size)
			s.budget.credit -= size - len(d)
		}
	}
}

func (s *Session) send(stream []byte, datagrams [][]byte) {
	if s.ended != nil {
		return
	}
	s.out.streamed += uint64(len(stream))
	// Any other failure shows when the stream has been read, which may still hold a goodbye.
	if err := s.conn.Send(stream, datagrams); err != nil && AsDisconnect(err).Reason == netsys.TooSlow {
		s.Close(wire.Goodbye{Reason: netsys.TooSlow, Detail: AsDisconnect(err).Detail})
	}
}

func (s *Session) seconds(ticks int) time.Duration {
	return time.Duration(ticks) * time.Second / time.Duration(s.Config.TickRate)
}

package session

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxHeldDatagrams covers a one-second stream stall at eight datagrams a tick. Past it the
	// oldest is dropped unacknowledged, so its state is sent again.
	maxHeldDatagrams = 256
	// maxReadsPerTick keeps a flood from holding up the tick. The rest wait in the transport.
	maxReadsPerTick = 512
	// keptBuffer is the most stream storage that a session keeps once it is idle again.
	keptBuffer = 32 << 10
	// spareDatagrams is how many buffers for held datagrams a session keeps for reuse.
	spareDatagrams = 32
)

// Frame is a commit or a datagram that is due.
type Frame struct {
	wire.Frame
	// Commit is false for a datagram.
	Commit bool
	// Early marks a datagram ahead of its gate. Only its state and inputs may be applied now;
	// it comes again when the gate is reached.
	Early bool
}

type heldDatagram struct {
	bytes []byte
	gate  components.Tick
	shown bool
}

type inbox struct {
	stream  []byte
	read    int // how much of stream has been handed out
	applied components.Tick
	// deferred is the first commit that must not be acknowledged yet, or 0.
	deferred components.Tick
	held     []heldDatagram
	spare    [][]byte
	window   window
	acks     acks
	frame    Frame
	reads    int
	bytes    int
	heardAt  int
	gapAt    int
}

// Poll begins a tick: it takes in the stream bytes that have arrived. Next or Message hands them out.
func (s *Session) Poll() {
	s.now++
	in := &s.in
	if in.read > 0 {
		in.stream, in.read = slices.Delete(in.stream, 0, in.read), 0
	}
	if len(in.stream) == 0 && cap(in.stream) > keptBuffer {
		in.stream = nil
	}
	in.reads, in.bytes = 0, 0
	// More than the longest message holds a whole one, so the sender can wait until that is taken.
	if s.ended != nil || len(in.stream) > s.Config.MaxMessage+binary.MaxVarintLen64 {
		return
	}
	had := len(in.stream)
	in.stream = s.conn.ReadStream(in.stream)
	s.heard(len(in.stream) - had)
}

// Received returns the number of bytes taken in since Poll.
func (s *Session) Received() int { return s.in.bytes }

func (s *Session) heard(bytes int) {
	if bytes > 0 {
		s.in.bytes += bytes
		s.in.heardAt = s.now
	}
}

// Message returns the body of the next message, which must be of the given type or a goodbye.
// The body is good until the next Poll.
func (s *Session) Message(want wire.Type) ([]byte, bool) {
	if s.ended != nil {
		return nil, false
	}
	t, body, size, err := wire.SplitMessage(s.in.stream[s.in.read:], s.Config.MaxMessage)
	s.in.read += size
	switch {
	case errors.Is(err, wire.ErrTooLong):
		s.Closef(netsys.OverLimit, "%v", err)
	case err != nil:
		s.Closef(netsys.Malformed, "%v", err)
	case size == 0:
		s.checkLink()
	case t == want:
		return body, true
	case t == wire.TypeGoodbye:
		s.hearGoodbye(body)
	default:
		s.Closef(netsys.Malformed, "expected a message of type %d and got type %d", want, t)
	}
	return nil, false
}

// checkLink runs once the stream has nothing more to give, so an ending never overtakes a commit.
func (s *Session) checkLink() {
	if err := s.conn.Err(); err != nil {
		why := *AsDisconnect(err) // a copy, as the game gets it and ErrPageClosed is shared
		if why.Reason == netsys.Left && !errors.Is(err, contract.ErrPageClosed) {
			why = netsys.Disconnect{Reason: netsys.LinkFailed, Detail: "the connection closed without a goodbye"}
		}
		s.Abandon(&why)
	} else if s.now-s.in.heardAt > s.Config.Timeout {
		s.Closef(netsys.TimedOut, "nothing arrived for %s", s.seconds(s.Config.Timeout))
	}
}

// Next returns the next frame that is due, which is good until the following call. A datagram
// comes after the commit that is its gate and, if it arrived in time, before the next commit.
func (s *Session) Next() (*Frame, bool) {
	for s.ended == nil {
		if s.release() {
			return s.handOut(), true
		}
		if datagram, ok := s.readDatagram(); ok {
			if s.admit(datagram) {
				return s.handOut(), true
			}
			continue
		}
		if s.nextCommit() || s.ended == nil && s.preview() {
			return &s.in.frame, true
		}
		break
	}
	return nil, false
}

func (s *Session) readDatagram() ([]byte, bool) {
	s.in.reads++
	if s.in.reads > maxReadsPerTick {
		return nil, false
	}
	return s.conn.ReadDatagram()
}

// admit parses a new datagram and reports whether it is due. One ahead of its gate is held.
func (s *Session) admit(datagram []byte) bool {
	in, f := &s.in, &s.in.frame
	s.heard(len(datagram))
	if err := s.parseDatagram(datagram); err != nil {
		s.Closef(netsys.Malformed, "bad datagram: %v", err)
		return false
	}
	if f.Seq > in.window.newest+1 {
		in.gapAt = s.now
	}
	if !in.window.first(f.Seq) || !s.hearAcks(&f.Header) {
		return false
	}
	if f.Gate > in.applied {
		in.hold(datagram, f.Gate)
	}
	return f.Gate <= in.applied
}

func (in *inbox) hold(datagram []byte, gate components.Tick) {
	if len(in.held) == maxHeldDatagrams {
		in.unhold(0)
	}
	var buf []byte
	if last := len(in.spare) - 1; last >= 0 {
		buf, in.spare = in.spare[last][:0], in.spare[:last]
	}
	in.held = append(in.held, heldDatagram{bytes: append(buf, datagram...), gate: gate})
}

func (in *inbox) unhold(i int) {
	if len(in.spare) < spareDatagrams {
		in.spare = append(in.spare, in.held[i].bytes)
	}
	in.held = slices.Delete(in.held, i, i+1)
}

func (s *Session) release() bool {
	in := &s.in
	for i := range in.held {
		if in.held[i].gate <= in.applied {
			_ = s.parseDatagram(in.held[i].bytes) // it parsed when it arrived
			in.unhold(i)
			return true
		}
	}
	return false
}

func (s *Session) preview() bool {
	in := &s.in
	for i := range in.held {
		if h := &in.held[i]; !h.shown {
			h.shown = true
			_ = s.parseDatagram(h.bytes) // it parsed when it arrived
			in.frame.Commit, in.frame.Early = false, true
			return true
		}
	}
	return false
}

func (s *Session) handOut() *Frame {
	f := &s.in.frame
	f.Commit, f.Early = false, false
	s.in.acks.add(f.Seq)
	s.out.ackDue = s.out.ackDue || len(f.Sections[wire.State])+len(f.Sections[wire.Motion]) > 0
	return f
}

func (s *Session) nextCommit() bool {
	body, ok := s.Message(wire.TypeCommit)
	if !ok {
		return false
	}
	f := &s.in.frame
	if err := f.ParseCommit(body); err != nil {
		s.Closef(netsys.Malformed, "bad commit: %v", err)
		return false
	}
	if f.Stamp <= s.in.applied {
		s.Closef(netsys.Malformed, "commit %d came after commit %d", f.Stamp, s.in.applied)
		return false
	}
	f.Commit, f.Early = true, false
	s.in.applied = f.Stamp
	if len(f.Sections[wire.Entities]) > 0 {
		// A datagram that waits for a later commit may hold state that needed only this one.
		for i := range s.in.held {
			s.in.held[i].shown = false
		}
	}
	// Commits that only call can wait for a heartbeat: nothing at the sender waits for them.
	s.out.ackDue = s.out.ackDue || len(f.Sections[wire.State])+len(f.Sections[wire.Entities]) > 0
	return s.hearAcks(&f.Header)
}

func (s *Session) hearAcks(h *wire.Header) bool {
	if h.Seen > s.out.committed || h.Ack > s.out.seq {
		if s.journaled == nil || s.journaled.Overclaimed() {
			s.Closef(netsys.Malformed, "it acknowledged something that was never sent")
			return false
		}
		h.Seen, h.Ack = min(h.Seen, s.out.committed), min(h.Ack, s.out.seq)
	}
	if h.Seen > s.out.seen {
		s.out.seen, s.out.progressAt = h.Seen, s.now
	}
	s.out.acknowledged = max(s.out.acknowledged, h.Ack)
	if h.Ack > 0 && s.OnAck != nil {
		s.OnAck(h.Ack, h.Missing)
	}
	return true
}

// AsDisconnect returns the reason in a connection's error.
func AsDisconnect(err error) *netsys.Disconnect {
	if why, ok := errors.AsType[*netsys.Disconnect](err); ok {
		return why
	}
	return &netsys.Disconnect{Reason: netsys.LinkFailed, Detail: err.Error()}
}

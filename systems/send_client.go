package systems

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// syncsPerSecond is how often a client with nothing to steer has its clock measured, so that its
// first input is on time.
const syncsPerSecond = 5

// clientSender puts together a client's output.
type clientSender struct {
	frames
	writes []write
	item   []byte
}

func (s *clientSender) send(st *netstate.State) {
	c := st.Client
	if c.Session.Ended() != nil {
		return
	}
	s.begin(st, c.Session, c.Clock.Steps)
	tick := s.st.World.Tick()
	clock := s.keep(wire.Clock, wire.AppendClock(s.reuse(wire.Clock), tick, c.Lag(tick)))
	s.writes = gatherWrites(s.st, s.writes[:0])
	s.sendCommit(clock)

	syncs := len(s.st.Inputs) > 0 && !s.st.Ending &&
		(len(s.st.Driven) > 0 || int(c.Clock.Steps)%max(1, s.st.World.TickRate()/syncsPerSecond) == 0)
	if syncs || c.Pack != nil && len(c.Pack.Chunks) > 0 {
		s.datagram[wire.Clock] = clock
	}
	if syncs {
		s.sendInputs()
	}
	s.sendWrites()
	s.finish(c.Pack)
}

func (s *clientSender) sendCommit(clock []byte) {
	c := s.st.Client
	b := s.reuse(wire.Writes)
	for _, w := range s.writes {
		if w.inCommit {
			b = wire.AppendWrite(b, w.Write)
		}
	}
	s.commit = wire.Sections{wire.Writes: s.keep(wire.Writes, b)}
	if c.Pack != nil && len(c.Pack.Commit) > 0 {
		s.commit[wire.Clock], s.commit[wire.Calls] = clock, c.Pack.Commit
	}
	if s.commit.Size() > 0 {
		s.session.Commit(&s.commit)
		c.Committed(c.Clock.Steps)
	}
}

// sendInputs goes before the budget: a late input costs more than a queued byte.
func (s *clientSender) sendInputs() {
	track := ecs.Resource[wire.InputTrack](s.st.World)
	for _, e := range s.st.Driven {
		for _, d := range e.Drives {
			unacknowledged(s.st, e, d, track)
			if len(track.Inputs) > 0 && !e.Dead {
				s.item = wire.AppendInputs(s.item[:0], track, s.st.World.Tick())
				s.addItem(wire.Inputs)
			}
		}
	}
}

// sendWrites starts at another write each step, so that a tight budget starves none.
func (s *clientSender) sendWrites() {
	for i := range s.writes {
		w := s.writes[(i+int(s.st.Client.Clock.Steps))%len(s.writes)]
		if !w.inCommit && s.session.Allowance() > s.load() {
			s.item = wire.AppendWrite(s.item[:0], w.Write)
			s.addItem(wire.Writes)
		}
	}
}

// addItem appends s.item to a section of the open datagram, or of the next if it is full.
func (s *clientSender) addItem(section wire.Section) {
	if !s.makeRoom(len(s.item)) {
		return
	}
	b := s.datagram[section]
	if b == nil {
		b = s.reuse(section)
	}
	s.datagram[section] = s.keep(section, append(b, s.item...))
}

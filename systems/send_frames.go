package systems

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/fanout"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// usualDatagramHeader is what the budget reckons for a datagram beyond its sections.
const usualDatagramHeader = 16

func cost(bytes, datagrams int) int {
	return bytes + datagrams*(usualDatagramHeader+session.PacketOverhead)
}

// frames is one connection's commit and its open datagram, as either side fills them.
type frames struct {
	st               *netstate.State
	session          *session.Session
	commit, datagram wire.Sections
	// storage backs the sections of both.
	storage wire.Sections
	trimmed fanout.Pack
}

func (s *frames) begin(st *netstate.State, to *session.Session, stamp components.Tick) {
	s.st, s.session = st, to
	to.Begin(stamp)
}

// reuse returns a section's storage, empty, and keep takes it back once it has grown.
func (s *frames) reuse(section wire.Section) []byte { return s.storage[section][:0] }

func (s *frames) keep(section wire.Section, b []byte) []byte {
	s.storage[section] = b
	return b
}

// load returns how much of the open datagram's room is taken.
func (s *frames) load() (bytes int) {
	for _, section := range [...]wire.Section{wire.Inputs, wire.Writes, wire.State, wire.Calls} {
		if n := len(s.datagram[section]); n > 0 {
			bytes += n + wire.SectionOverhead
		}
	}
	return bytes
}

// makeRoom closes the open datagram if so many more bytes would not fit, and reports whether
// there is then a datagram to put them in.
func (s *frames) makeRoom(bytes int) bool {
	if s.load()+bytes > wire.DatagramRoom {
		s.closeDatagram()
	}
	return s.session.DatagramsLeft() > 0
}

func (s *frames) closeDatagram() {
	left := s.session.DatagramsLeft()
	// A clock or a timing is worth a datagram of its own only if none has carried it.
	timed := left == session.MaxDatagramsPerTick && len(s.datagram[wire.Clock])+len(s.datagram[wire.Timing]) > 0
	if left == 0 || !timed && s.load() == 0 {
		return
	}
	s.session.Datagram(&s.datagram)
	s.datagram = wire.Sections{wire.Clock: s.datagram[wire.Clock]}
}

// finish adds the unreliable calls, as they are if the budget holds them all, and hands the tick's
// output to the transport.
func (s *frames) finish(pack *fanout.Pack) {
	if pack != nil && len(pack.Chunks) > 0 {
		s.makeRoom(len(pack.Chunks[0].Calls()))
		bytes, datagrams := s.session.Allowance()-s.load(), s.session.DatagramsLeft()
		if pack.ChunkBytes > bytes || len(pack.Chunks) > datagrams {
			pack = s.trim(pack, bytes, datagrams)
		}
		for i, chunk := range pack.Chunks {
			// The first joins what is open, and each of a client's needs the clock.
			if i > 0 && s.st.Server != nil {
				s.session.Chunks(pack.Chunks[i:])
				break
			}
			s.makeRoom(len(chunk.Calls()))
			s.datagram[wire.Calls] = chunk.Calls()
			s.closeDatagram()
		}
	}
	s.closeDatagram()
	s.datagram = wire.Sections{}
	s.session.Flush()
}

func (s *frames) trim(pack *fanout.Pack, bytes, datagrams int) *fanout.Pack {
	if s.load() > 0 {
		datagrams-- // the first chunk may no longer fit beside what is open
	}
	// A multiplier near 2³² over the golden ratio spreads the starting points evenly.
	turn := uint32(s.st.World.Tick()) * 2654435769
	dropped := s.trimmed.Trim(pack, turn, bytes, datagrams)
	for len(dropped) > 0 {
		first, n := dropped[0], 1
		for n < len(dropped) && dropped[n].Method == first.Method {
			n++
		}
		run := netstate.Dropped{Method: methodAt(s.st, first.Method), Entity: first.Entity, From: s.st.Self(), Reason: netsys.DropNoBudget, Count: n}
		s.st.Drop(run, "the link had no room for it in its tick")
		dropped = dropped[n:]
	}
	return &s.trimmed
}

package systems

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// Send gives each connection its commit, if it has one, and as many datagrams as its budget holds.
func Send(w *ecs.World) error {
	st := netstate.Of(w)
	if st.Client != nil {
		ecs.Resource[clientSender](w).send(st)
	} else {
		s := ecs.Resource[serverSender](w)
		for _, p := range st.Server.Peers {
			if p.Session != nil && p.Session.Ended() == nil {
				s.send(st, p)
			}
		}
		st.Server.Sent()
	}
	st.Outbox.Plan.Tally(func(method uint32, calls, bytes int) { countSent(st, method, calls, bytes) })
	return nil
}

// serverSender puts together one peer's output after another, in the same storage.
type serverSender struct {
	frames
	peer     *netstate.Peer
	entities []*netstate.Entity
	records  []record
	state    wire.StateWriter
	// slots is the entities in state, if that is for a datagram.
	slots []int32
}

func (s *serverSender) send(st *netstate.State, p *netstate.Peer) {
	s.peer = p
	s.begin(st, p.Session, st.Server.Now)

	s.addNotices()
	s.addEntities()
	s.gatherState()
	s.addReliableCalls()
	s.addDespawns()
	if s.commit.Size() > 0 || !p.Confirm.Empty() {
		s.session.Commit(&s.commit)
		s.commit = wire.Sections{}
	}

	if p.Arrived > p.Timed {
		p.Timed = p.Arrived
		s.datagram[wire.Timing] = s.keep(wire.Timing, wire.AppendNumber(s.reuse(wire.Timing), p.Arrived))
	}
	s.sendState()
	s.finish(p.Pack)

	p.Confirm.Clear()
	if p.Parting != nil {
		s.session.Close(*p.Parting)
	}
}

func (s *serverSender) now() components.Tick { return s.st.Server.Now }

// methodAt returns the method that has this index on the wire.
func methodAt(st *netstate.State, index uint32) *netstate.Method {
	if c := st.Client; c != nil {
		return c.Remote[index].Method
	}
	return &st.Methods[index]
}

func countSent(st *netstate.State, method uint32, calls, bytes int) {
	m := methodAt(st, method)
	m.Stats.Bytes += uint64(bytes)
	// The server counts a relay's receivers when it passes it on.
	if st.Server != nil || m.Kind != manifest.Relay {
		m.Stats.Expected += uint64(calls)
	}
}

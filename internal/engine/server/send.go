package server

import (
	"cmp"

	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// sender is the storage in which one peer's frames after another's are put together.
type sender struct {
	core.Frames
	entities []*entity
	whole    wire.Entity
	// records wait for a datagram, and large ones for the stream.
	records, large []record
	state          wire.StateWriter
	motion         motion.Writer
	// remainders backs the records that have lost their Transform to a code.
	remainders []byte
	// codes backs the histories' codes for a whole tick.
	codes []sharedCode
	// numbers backs the items' numbers, and mask is that of one remainder.
	numbers []motion.Code
	mask    []byte
	// slots is the entities in the open datagram's records.
	slots []int32
	parts []byte
	// exactStates backs the records' exact states. exact is those in the commit, and then those in the open datagram.
	exactStates, exact []byte
	corners            []corner
	cornerBytes        []byte
	snapshot           core.Snapshot
}

func (s *sender) commitExact(item []byte) {
	s.exact = append(s.exact, item...)
	s.Commit[wire.Exact] = s.exact
}

// send gives a peer this tick's frames: first the commit, then datagrams with state, then with calls.
func (s *Server) send(p *peer) {
	out := &s.sender
	out.Begin(s.State, p.session, s.now)
	out.exactStates, out.exact, out.remainders = out.exactStates[:0], out.exact[:0], out.remainders[:0]
	out.numbers = out.numbers[:0]

	s.addNotices(p)
	s.addEntities(p)
	records := s.gatherState(p)
	s.noteExtraSamples(p)
	s.addReliableCalls(p)
	s.addDespawns(p)
	s.addRemaining(p)
	if out.Commit.Size() > 0 || !p.confirm.Empty() {
		out.SendCommit()
	}

	if stamp := s.takeTiming(p); stamp != 0 {
		out.Datagram[wire.Timing] = out.Filled(wire.Timing, wire.AppendNumber(out.Buffer(wire.Timing), stamp))
	}
	s.sendState(p, records)
	s.noteOverdue(p, records)
	s.sendCorners(p)
	out.Finish(p.pack)

	if p.goodbye != nil {
		p.session.Close(*p.goodbye)
	}
}

// addNotices tells a peer what has changed about the match as a whole.
func (s *Server) addNotices(p *peer) {
	commit, sent := &s.sender.Commit, &p.noticesSent
	if sent.scene == 0 && s.phase > filling {
		sent.scene, p.loadingSince = s.now, cmp.Or(p.loadingSince, s.now)
		commit[wire.Scene] = wire.AppendScene(nil, s.Scene)
	}
	if sent.master != s.Master {
		sent.master = s.Master
		commit[wire.Master] = wire.AppendNumber(nil, s.Master)
	}
	if sent.scene != 0 && sent.waiting != s.waiting() {
		sent.waiting = s.waiting()
		commit[wire.Waiting] = wire.AppendSwitch(nil, sent.waiting)
	}
	if s.phase == ending && !sent.ending {
		sent.ending = true
		commit[wire.Ending] = wire.AppendSwitch(nil, true)
	}
}

func (s *Server) addReliableCalls(p *peer) {
	var section []byte
	if p.pack != nil {
		section = p.pack.Commit
	}
	if missed := s.missedCalls(p); len(missed) > 0 {
		section = append(missed, section...)
	}
	s.sender.Commit[wire.Calls] = section
}

func (s *Server) addDespawns(p *peer) {
	out, v := &s.sender, p.view
	b := out.Buffer(wire.Despawns)
	for slot := range v.Left.All() {
		b = wire.AppendDespawn(b, s.slots.All[slot].ID, false)
	}
	for _, e := range s.dying {
		if v.Visible.Has(e.Slot) && !v.Absent.Has(e.Slot) {
			b = wire.AppendDespawn(b, e.ID, true)
		}
		v.Forget(e.Slot)
	}
	out.Commit[wire.Despawns] = out.Filled(wire.Despawns, b)
}

package systems

import (
	"cmp"
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

func (s *serverSender) addNotices() {
	st, told := s.st, &s.peer.Told
	if told.Scene == 0 && (st.Server.Open || st.Ending) {
		told.Scene = s.now()
		s.peer.LoadingSince = cmp.Or(s.peer.LoadingSince, s.now())
		s.commit[wire.Scene] = wire.AppendScene(nil, st.Scene)
	}
	if told.Master != st.Master {
		told.Master = st.Master
		s.commit[wire.Master] = wire.AppendNumber(nil, st.Master)
	}
	if told.Scene != 0 && told.Waiting != st.Waiting {
		told.Waiting = st.Waiting
		s.commit[wire.Waiting] = wire.AppendSwitch(nil, st.Waiting)
	}
	if st.Ending && !told.Ending {
		told.Ending = true
		s.commit[wire.Ending] = wire.AppendSwitch(nil, true)
	}
}

// addEntities sends whole what has entered the view or changed its components, owner or holder.
func (s *serverSender) addEntities() {
	sv, v := s.st.Server, s.peer.View
	s.entities = s.entities[:0]
	for slot := range v.Entered.All() {
		s.entities = append(s.entities, sv.Slots[slot])
	}
	for slot := range sv.Reshaped.And(v.Visible) {
		if !v.Entered.Has(slot) {
			s.entities = append(s.entities, sv.Slots[slot])
		}
	}
	// Slots are reused, and clients should meet entities in the order of their making.
	slices.SortFunc(s.entities, func(a, b *netstate.Entity) int { return cmp.Compare(a.ID, b.ID) })
	b := s.reuse(wire.Entities)
	for _, e := range s.entities {
		b = s.st.AppendEntity(b, e, e.OwnedBy(s.peer.ID))
		v.Rebase(e.Slot, s.now())
	}
	s.commit[wire.Entities] = s.keep(wire.Entities, b)
}

func (s *serverSender) addReliableCalls() {
	var live []byte
	if s.peer.Pack != nil {
		live = s.peer.Pack.Commit
	}
	if buffered := s.bufferedCalls(); len(buffered) > 0 {
		live = append(buffered, live...)
	}
	s.commit[wire.Calls] = live
}

// bufferedCalls encodes what was buffered before this tick on the entities that have just entered.
func (s *serverSender) bufferedCalls() (section []byte) {
	var missed []netstate.Queued
	for slot := range s.st.Server.WithBuffer.And(s.peer.View.Entered) {
		e := s.st.Server.Slots[slot]
		for i, c := range e.Buffered {
			if c.Seq < s.st.Outbox.FlushedFrom && components.PeerID(c.Skip) != s.peer.ID {
				missed = append(missed, netstate.Queued{Call: &e.Buffered[i], Entity: e})
			}
		}
	}
	slices.SortFunc(missed, func(a, b netstate.Queued) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, q := range missed {
		call, had := onWire(s.st, q), len(section)
		section, _ = wire.AppendRun(section, []*wire.Call{&call}, math.MaxInt)
		countSent(s.st, call.Method, 1, len(section)-had)
	}
	return section
}

func (s *serverSender) addDespawns() {
	sv, v := s.st.Server, s.peer.View
	b := s.reuse(wire.Despawns)
	for slot := range v.Left.All() {
		b = wire.AppendDespawn(b, sv.Slots[slot].ID, false)
	}
	for _, e := range sv.Dying {
		if v.Visible.Has(e.Slot) {
			b = wire.AppendDespawn(b, e.ID, true)
			v.Forget(e.Slot)
		}
	}
	s.commit[wire.Despawns] = s.keep(wire.Despawns, b)
}

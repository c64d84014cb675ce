package server

import (
	"cmp"
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/fanout"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// One entity's buffer of calls for later observers. A call past either limit is an error to its caller.
const maxBufferedCalls, maxBufferedBytes = 256, 1 << 20

// buffer keeps a call that is about to be queued, for those who start to observe its entity later.
func (s *Server) buffer(r *core.RPC, e *entity, c callqueue.Call) error {
	size := len(c.Args)
	for _, kept := range e.buffered {
		size += len(kept.Args)
	}
	if len(e.buffered) == maxBufferedCalls || size > maxBufferedBytes {
		return r.Drop(&e.Entity, netsys.DropOverLimit, "entity %d buffers at most %d calls and %d bytes (remove some with ClearBuffered)",
			e.ID, maxBufferedCalls, maxBufferedBytes)
	}
	c.Seq, c.Method, c.Args = s.Outbox.NextSeq(), uint32(r.Method.Index), slices.Clone(c.Args)
	c.Made = cmp.Or(c.Made, uint32(s.now))
	e.buffered = append(e.buffered, c)
	s.withBuffered.Add(e.Slot)
	return nil
}

// ClearBuffered forgets a method's buffered calls on an entity.
func (s *Server) ClearBuffered(shared *core.Entity, m *registry.Method) {
	e := s.record(shared)
	e.buffered = slices.DeleteFunc(e.buffered, func(c callqueue.Call) bool { return int(c.Method) == m.Index })
}

// clearBufferedFrom forgets the buffered relays of a peer that has left.
func (s *Server) clearBufferedFrom(id components.PeerID) {
	for slot := range s.withBuffered.All() {
		e := s.slots.All[slot]
		e.buffered = slices.DeleteFunc(e.buffered, func(c callqueue.Call) bool { return c.Origin == uint32(id) })
	}
}

// missedCalls encodes what was buffered before this tick on the entities that have just entered a peer's view.
func (s *Server) missedCalls(p *peer) (section []byte) {
	var missed []core.Queued
	for slot := range s.withBuffered.And(p.view.Entered) {
		e := s.slots.All[slot]
		for i, c := range e.buffered {
			if c.Seq < s.flush.firstSeq && components.PeerID(c.Skip) != p.id {
				missed = append(missed, core.Queued{Call: &e.buffered[i], Entity: &e.Entity})
			}
		}
	}
	slices.SortFunc(missed, func(a, b core.Queued) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, q := range missed {
		call, had := s.OnWire(q), len(section)
		section, _ = wire.AppendRun(section, []*wire.Call{&call}, math.MaxInt)
		s.countSent(fanout.Run{Method: call.Method, Calls: 1, Bytes: len(section) - had})
	}
	return section
}

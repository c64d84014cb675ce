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

// A call past one of these limits on buffered calls is an error to its caller.
const (
	// maxBufferedCalls and maxBufferedBytes are for each sender on one entity, so that none can use up another's room.
	maxBufferedCalls, maxBufferedBytes = 256, 1 << 20
	// One entity holds sendersPerEntity times that in all, and one client as many bytes over all entities.
	sendersPerEntity = 4
)

// buffer keeps a call that is about to be queued, for those who start to observe its entity later.
func (s *Server) buffer(r *core.RPC, e *entity, c callqueue.Call) error {
	size, own, ownSize := len(c.Args), 0, len(c.Args)
	for _, kept := range e.buffered {
		size += len(kept.Args)
		if kept.Origin == c.Origin {
			own, ownSize = own+1, ownSize+len(kept.Args)
		}
	}
	const mostCalls, mostBytes = sendersPerEntity * maxBufferedCalls, sendersPerEntity * maxBufferedBytes
	const advice = " (remove some with ClearBuffered)"
	switch sender := s.byID[components.PeerID(c.Origin)]; {
	case own == maxBufferedCalls || ownSize > maxBufferedBytes:
		return r.Drop(&e.Entity, netsys.DropOverLimit, "entity %d buffers at most %d calls and %d bytes"+advice, e.ID, maxBufferedCalls, maxBufferedBytes)
	case len(e.buffered) == mostCalls || size > mostBytes:
		return r.Drop(&e.Entity, netsys.DropOverLimit, "entity %d buffers at most %d calls and %d bytes from all senders"+advice, e.ID, mostCalls, mostBytes)
	case sender == nil:
	case sender.bufferedBytes+callOverhead+len(c.Args) > mostBytes:
		return r.Drop(&e.Entity, netsys.DropOverLimit, "one client's buffered calls take at most %d bytes"+advice, mostBytes)
	default:
		sender.bufferedBytes += callOverhead + len(c.Args)
	}
	c.Seq, c.Method, c.Args = s.Outbox.NextSeq(), uint32(r.Method.Index), slices.Clone(c.Args)
	c.Made = cmp.Or(c.Made, uint32(s.now))
	e.buffered = append(e.buffered, c)
	s.withBuffered.Add(e.Slot)
	return nil
}

// ClearBuffered forgets a method's buffered calls on an entity.
func (s *Server) ClearBuffered(e *core.Entity, m *registry.Method) {
	s.unbuffer(s.record(e), func(c callqueue.Call) bool { return int(c.Method) == m.Index })
}

// clearBufferedFrom forgets the buffered relays of a peer that has left.
func (s *Server) clearBufferedFrom(id components.PeerID) {
	for slot := range s.withBuffered.All() {
		s.unbuffer(s.slots.All[slot], func(c callqueue.Call) bool { return c.Origin == uint32(id) })
	}
}

// unbuffer forgets some of an entity's buffered calls, and gives their senders the room back.
func (s *Server) unbuffer(e *entity, chosen func(callqueue.Call) bool) {
	e.buffered = slices.DeleteFunc(e.buffered, func(c callqueue.Call) bool {
		if !chosen(c) {
			return false
		}
		if sender := s.byID[components.PeerID(c.Origin)]; sender != nil {
			sender.bufferedBytes -= callOverhead + len(c.Args)
		}
		return true
	})
	if len(e.buffered) == 0 {
		s.withBuffered.Remove(e.Slot)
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

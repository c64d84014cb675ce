package server

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/fanout"
	"github.com/tickwire/tickwire/netsys"
)

// maxWaitingCalls and maxWaitingBytes bound the calls that are kept for the next send tick. Past
// either, those that wait are sent at once.
const maxWaitingCalls, maxWaitingBytes = 1 << 16, 4 << 20

// flush is the way of one tick's calls to the connections.
type flush struct {
	plan fanout.Plan
	// receivers backs the queued calls' lists of peers.
	receivers []uint32
	// lacking is the peers that have yet to be sent some entity of their view.
	lacking []*peer
	// firstSeq is the sequence number at which the last flush began, and nextSeq where the next will.
	firstSeq, nextSeq uint64
}

// drain starts a flush, and returns its calls in the order made.
func (s *Server) drain() []core.Queued {
	f := &s.flush
	f.plan.Reset()
	f.receivers, f.firstSeq, f.nextSeq = f.receivers[:0], f.nextSeq, s.Outbox.NextSeq()
	if len(s.dying) > 0 {
		// Calls that wait would otherwise come after the despawn.
		f.plan.MoveToCommit(func(slot int) bool { return s.slots.All[slot].Dead })
	}
	return s.Outbox.Drain()
}

// plan adds a call to the plan, and notes it on the peers for which it is an exception.
func (s *Server) plan(q core.Queued) {
	c := fanout.Call{Call: s.OnWire(q), Slot: fanout.NoSlot, InCommit: s.Methods[q.Method].Reliable, Excess: q.Excess}
	if e := q.Entity; e != nil {
		// A datagram could arrive after the despawn, so a dying entity's calls all go in the commit.
		c.Slot, c.InCommit = e.Slot, c.InCommit || e.Dead
	}
	index := s.flush.plan.Add(c, q.To == nil)
	if p := s.byID[components.PeerID(q.Skip)]; p != nil {
		p.skips = append(p.skips, index)
	}
	if q.To != nil {
		s.address(q, index)
	}
	if q.Entity != nil && !c.InCommit {
		s.withhold(q, index)
	}
}

// withhold keeps an unreliable call from the peers that have yet to be sent its entity.
func (s *Server) withhold(q core.Queued, index int) {
	for _, p := range s.flush.lacking {
		receives := q.Skip != uint32(p.id) && (q.To == nil || slices.Contains(q.To, uint32(p.id)))
		if receives && p.view.Absent.Has(q.Entity.Slot) {
			p.skips = append(p.skips, index)
			s.Drop(s.dropped(q, netsys.DropNoBudget, 1), "its entity is still on its way to the client")
		}
	}
}

func (s *Server) dropped(q core.Queued, reason netsys.Drop, n int) core.Dropped {
	return core.Dropped{
		Method: &s.Methods[q.Method], Entity: core.IDOf(q.Entity), From: core.Sender(components.PeerID(q.Origin)), Reason: reason, Count: n,
	}
}

// address gives the plan's call to those of its chosen receivers that can take it.
func (s *Server) address(q core.Queued, index int) {
	absent, blind := s.dropped(q, netsys.DropNotReady, 0), s.dropped(q, netsys.DropNotObserver, 0)
	var lastAbsent, lastBlind uint32
	for _, id := range q.To {
		switch p := s.byID[components.PeerID(id)]; {
		case p == nil || p.phase != ready:
			absent.Count++
			lastAbsent = id
		case q.Entity != nil && !p.view.Visible.Has(q.Entity.Slot):
			blind.Count++
			lastBlind = id
		default:
			p.gets = append(p.gets, index)
		}
	}
	if absent.Count > 0 {
		s.Drop(absent, "peer %d is loading or not connected", lastAbsent)
	}
	if blind.Count > 0 {
		s.Drop(blind, "peer %d does not observe entity %d", lastBlind, blind.Entity)
	}
}

// pack gives a peer its selection of the plan. Peers with the same selection share the bytes.
func (s *Server) pack(p *peer) {
	plan := &s.flush.plan
	if len(p.waitingCalls) > 0 && !p.view.Left.Empty() {
		plan.Withdraw(p.waitingCalls, p.view.Left)
	}
	switch calls, bytes := plan.Size(); {
	case p.phase != ready:
		p.pack = nil
	case s.isSendTick(p) || calls > maxWaitingCalls || bytes > maxWaitingBytes:
		p.pack = plan.ForAll(p.view.Visible, p.gets, p.skips, p.waitingCalls)
		p.waitingCalls.Clear()
	default:
		p.pack = plan.ForLater(p.view.Visible, p.gets, p.skips, &p.waitingCalls)
	}
	p.gets, p.skips = p.gets[:0], p.skips[:0]
}

// keepWaitingCalls ends a flush. The plan keeps its calls if some wait for a peer's next send tick.
func (s *Server) keepWaitingCalls() {
	if slices.ContainsFunc(s.peers, func(p *peer) bool { return len(p.waitingCalls) > 0 }) {
		s.flush.plan.Keep(s.now)
	} else {
		s.flush.plan.Release()
	}
}

// countSentCalls counts the calls that have just left, and shows them to the observers.
func (s *Server) countSentCalls() {
	for _, run := range s.flush.plan.Tally() {
		s.countSent(run)
	}
	for _, o := range s.Observers {
		if o.OnSend == nil {
			continue
		}
		for _, q := range s.Outbox.Drained {
			o.OnSend(core.ObservedCall{
				Method: s.Methods[q.Method].Method, Entity: core.IDOf(q.Entity), From: components.PeerID(q.Origin),
				To: q.To, Except: components.PeerID(q.Skip), Args: q.Args,
			})
		}
	}
}

func (s *Server) countSent(run fanout.Run) {
	stats := &s.Methods[run.Method].Stats
	stats.Expected += uint64(run.Calls)
	stats.Bytes += uint64(run.Bytes)
}

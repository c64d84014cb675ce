package server

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// A commit carries an entity whole when the entity enters a peer's view, and again when its
// components, owner or holder change. If one tick has too many of those, they wait in view.Unsent
// and leave in parts. The peer observes them all the while.

const (
	// maxAtOnce is the most bytes of whole entities that one tick sends regardless of the link. It
	// is QUIC's flow-control window, so it takes one round trip on a good link.
	maxAtOnce = 256 << 10
	// maxPart bounds one tick's part on a fast link, and so what the peer costs the tick.
	maxPart = 128 << 10
	// maxPartsInFlight bounds the memory that a transport holds for parts. Further ones wait.
	maxPartsInFlight = 1 << 20
	// entityOverhead and componentOverhead are about what the wire adds to the values.
	entityOverhead, componentOverhead = 8, 2
)

// size estimates the bytes that it takes to send an entity to a new observer.
func (e *entity) size() int {
	size := entityOverhead
	for _, v := range e.values {
		size += componentOverhead + len(v.Bytes())
	}
	for _, c := range e.buffered {
		size += callOverhead + len(c.Args)
	}
	return size
}

// fitsAtOnce reports whether some entities are few enough to be sent in one commit.
func (s *Server) fitsAtOnce(slots bitset.Set) bool {
	size := 0
	for slot := range slots.All() {
		size += s.slots.All[slot].size()
		if size > maxAtOnce {
			return false
		}
	}
	return true
}

// chooseWhole adds to p.whole the entities that have entered a ready peer's view or been reshaped
// in it. If they are too many, it puts off those that can wait.
func (s *Server) chooseWhole(p *peer) {
	v := p.view
	p.whole.Union(s.reshaped)
	p.whole.Intersect(v.Visible)
	p.whole.Subtract(v.Absent)
	p.whole.Union(v.Entered)
	if !s.fitsAtOnce(p.whole) {
		for slot := range p.whole.All() {
			if s.canWait(p, s.slots.All[slot]) {
				p.whole.Remove(slot)
				v.Postpone(slot)
			}
		}
	}
	if !v.Absent.Empty() {
		s.flush.lacking = append(s.flush.lacking, p)
	}
}

// canWait reports whether a peer loses nothing if it is sent an entity in a later tick.
func (s *Server) canWait(p *peer, e *entity) bool {
	if e.OwnedBy(p.id) && (e.inputsSince == s.now && len(e.Inputs) > 0 || e.Since == s.now && e.Kind.PredictedSpawn) {
		return false // the client takes this tick's commit to be complete about what it predicts
	}
	if p.view.Entered.Has(e.Slot) {
		return !e.Dead || e.Since < s.now // one that lived for a single tick must still be seen
	}
	return !e.Dead && !slices.ContainsFunc(e.values, func(v *value) bool {
		// A grant to write and a renewed component are announced only in their own tick.
		renewed := v.addedAt == s.now && (p.view.Unsent.Has(e.Slot) || e.wasRemoved(v.Component))
		return renewed || e.Writer(&v.Value) == p.id
	})
}

// addPart adds to p.whole the waiting entities that this commit depends on, and then as many
// others as the link has room for: first the peer's own, then those that everyone sees.
func (s *Server) addPart(p *peer) {
	v, room := p.view, s.partRoom(p)
	take := func(slot int) {
		if !p.whole.Has(slot) {
			p.whole.Add(slot)
			room -= s.slots.All[slot].size()
			p.lastPartAt = s.now
		}
	}
	if p.pack != nil {
		for slot := range p.pack.Called.And(v.Unsent) {
			take(slot)
		}
	}
	for slot := range p.confirm.And(v.Unsent) {
		take(slot)
	}
	for _, e := range s.dying {
		if v.Unsent.Has(e.Slot) && !v.Absent.Has(e.Slot) {
			take(e.Slot) // the client has it, and is owed its final state
		}
	}
	for _, first := range [...]bitset.Set{p.owned, p.held, s.visibility.always, v.Unsent} {
		for slot := range first.And(v.Unsent) {
			if room <= 0 {
				return
			}
			if !s.slots.All[slot].Dead {
				take(slot)
			}
		}
	}
}

// partRoom returns how many bytes of waiting entities a peer's link can take in this tick.
func (s *Server) partRoom(p *peer) int {
	link := p.session
	if link.Backlog() >= maxPart || link.InFlight() >= maxPartsInFlight {
		return 0
	}
	room := min(link.Spare(), maxPart)
	if link.Seen() >= p.lastPartAt {
		return max(room, 1) // however busy the link is, one entity goes each round trip
	}
	return room
}

// addEntities writes the commit's whole entities.
func (s *Server) addEntities(p *peer) {
	out, v := &s.sender, p.view
	if !v.Unsent.Empty() {
		s.addPart(p)
		s.addParents(p)
	}
	out.entities = out.entities[:0]
	for slot := range p.whole.All() {
		out.entities = append(out.entities, s.slots.All[slot])
	}
	// Slots are reused, and clients should meet entities in the order of their making, but parents first.
	slices.SortFunc(out.entities, func(a, b *entity) int { return cmp.Compare(a.ID, b.ID) })
	if len(s.interest.attached) > 0 {
		slices.SortStableFunc(out.entities, func(a, b *entity) int { return cmp.Compare(s.Depth(&a.Entity), s.Depth(&b.Entity)) })
	}
	b := out.Buffer(wire.Entities)
	for _, e := range out.entities {
		if !v.Entered.Has(e.Slot) && !v.Absent.Has(e.Slot) {
			b = s.appendEarlierShapes(b, p, e)
		}
		b = wire.AppendEntity(b, s.describe(e, p))
		out.commitExact(s.exactState(p, e))
		v.SentWhole(e.Slot, s.now)
		p.sentStreamed(e, s.now)
	}
	out.Commit[wire.Entities] = out.Filled(wire.Entities, b)
}

// describe returns an entity with its full state as a peer receives it. It is good until the next call.
func (s *Server) describe(e *entity, to *peer) *wire.Entity {
	r, owner := &s.sender.whole, e.OwnedBy(to.id)
	e.Describe(r)
	for _, v := range e.values {
		if v.Reaches(owner) {
			r.Components = append(r.Components, wire.Component{Index: uint32(v.Index), Granted: v.grantedAt == s.now, Bytes: v.Bytes()})
		}
	}
	return r
}

// addRemaining tells a client how many entities of its view are still to come: after its first
// commit as a ready peer, and whenever the number changes.
func (s *Server) addRemaining(p *peer) {
	sent, remaining := &p.noticesSent, p.view.Absent.Len()
	if p.phase != ready || sent.viewStarted && sent.remaining == remaining {
		return
	}
	sent.viewStarted, sent.remaining = true, remaining
	if p.revision >= 2 {
		s.sender.Commit[wire.Remaining] = wire.AppendNumber(nil, uint32(remaining))
	}
}

// receivingParts reports whether some part of a peer's view has yet to be sent or to be applied.
func (p *peer) receivingParts() bool {
	return p.session != nil && (!p.view.Unsent.Empty() || p.session.Seen() < p.lastPartAt)
}

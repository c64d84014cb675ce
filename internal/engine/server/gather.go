package server

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/internal/protocol/patch"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// maxLargeInFlight is how much of the stream may be unapplied before large records wait. It leaves
// them room beside the parts of a view.
const maxLargeInFlight = 2 * maxPartsInFlight

// patchRepeatTicks is how long a record with patches waits to be repeated if it has nothing new.
const patchRepeatTicks = 2

// gatherState goes through the entities that a peer may be behind on. Their changes go in the
// commit if something there depends on them. It returns the others, for the datagrams.
func (s *Server) gatherState(p *peer) []record {
	out, seen := &s.sender, p.session.Seen()
	out.records, out.large = out.records[:0], out.large[:0]
	out.state.Reset()
	// An owner that predicts hears of its entities in answer to each Clock, even that nothing changed.
	predicting := p.clockHeard > p.clockAnswered && s.phase < ending
	if predicting {
		for slot := range p.owned.And(p.view.Visible) {
			if s.isPredicted(&s.slots.All[slot].Entity) && !p.view.Unsent.Has(slot) {
				p.view.Touch(slot, s.now)
			}
		}
	}
	for slot := range s.due(p).All() {
		e, track := s.slots.All[slot], p.view.Track(slot)
		owned := e.OwnedBy(p.id)
		if p.revision >= 2 && !owned && e.onlyMovedSince(track.Base) && !p.commitNeeds(e) && s.addMove(e, track) {
			continue
		}
		r := record{Record: wire.Record{ID: e.ID, Body: s.delta(e, track.Base, owned, p.contents())}, entity: e, track: track}
		if track.Needs > seen {
			r.Needs = track.Needs
		}
		streamWaits := e.streamed != nil && s.gatherStreamed(p, e, track)
		if len(r.Body) == 0 && (!predicting || !owned || !s.isPredicted(&e.Entity) || track.Base == s.now) {
			if r.Needs == 0 && !streamWaits {
				p.view.MarkCurrent(slot)
			}
			continue
		}
		if owned {
			r.exact = s.exactState(p, e)
		}
		large := r.size() > maxRecordBody
		switch {
		case p.commitNeeds(e):
			if !large {
				s.chargeCarried(slot, len(r.Body))
			}
			s.commitRecord(p, r)
		// An edit of an entity at rest may be all that its datagrams hold, so it is repeated half as often.
		case e.delta.patched && e.Tick <= track.Sent && s.now-track.Sent < patchRepeatTicks && !large && !(predicting && owned && e.Kind.Predicted):
		case !large:
			out.records = append(out.records, r)
		// Large state waits for its last commit to arrive, so that it cannot pile up on the stream.
		case r.Needs == 0:
			out.large = append(out.large, r)
		}
	}
	s.commitLarge(p, out.large)
	s.counts.UpdateBytes += uint64(len(out.state.Bytes))
	out.Commit[wire.State] = out.Filled(wire.State, append(out.Buffer(wire.State), out.state.Bytes...))
	return out.records
}

// commitNeeds reports whether something in this tick's commit depends on an entity's state.
func (p *peer) commitNeeds(e *entity) bool {
	return e.Dead || p.confirm.Has(e.Slot) || p.pack != nil && p.pack.Called.Has(e.Slot)
}

// commitLarge puts as many large records in the commit as the stream has room for, first those that have waited longest.
func (s *Server) commitLarge(p *peer, large []record) {
	slices.SortStableFunc(large, func(a, b record) int { return cmp.Compare(p.lastSent(&a), p.lastSent(&b)) })
	room := min(maxAtOnce-p.session.Backlog(), maxLargeInFlight-p.session.InFlight())
	for i := 0; i < len(large) && room > 0; i++ {
		s.commitRecord(p, large[i])
		room -= large[i].size()
	}
}

func (s *Server) commitRecord(p *peer, r record) {
	s.sender.state.Add(wire.Record{ID: r.ID, Body: r.Body}, s.now)
	if patch.IsStreamed(r.Body) {
		p.sentStreamed(r.entity, s.now)
		s.counts.Updates++
		return
	}
	s.sender.commitExact(r.exact)
	s.countUpdate(r.track)
	if r.size() > maxRecordBody {
		p.view.Rebase(r.entity.Slot, s.now)
	}
}

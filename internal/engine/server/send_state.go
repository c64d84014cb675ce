package server

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/server/view"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// maxRecordBody is the largest record that a datagram holds. A larger one goes in the commit.
const maxRecordBody = wire.DatagramRoom - wire.MaxRecordHead

// maxLargeInFlight is how much of the stream may be unapplied before large records wait. It leaves
// them room beside the parts of a view.
const maxLargeInFlight = 2 * maxPartsInFlight

// record is an entity's changes, waiting for room in a datagram.
type record struct {
	wire.Record
	entity *entity
	// exact is an item of the Exact section that must travel with the record, or nil.
	exact    []byte
	track    *view.Track
	priority float32
}

// size returns the room that the record needs beyond its head.
func (r *record) size() int {
	if len(r.exact) == 0 {
		return len(r.Body)
	}
	return len(r.Body) + len(r.exact) + wire.SectionOverhead
}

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
	for slot := range p.view.Pending.All() {
		e, track := s.slots.All[slot], p.view.Track(slot)
		owned := e.OwnedBy(p.id)
		r := record{Record: wire.Record{ID: e.ID, Body: s.delta(e, track.Base, owned)}, entity: e, track: track}
		if track.Needs > seen {
			r.Needs = track.Needs
		}
		if len(r.Body) == 0 && (!predicting || !owned || !s.isPredicted(&e.Entity) || track.Base == s.now) {
			if r.Needs == 0 {
				p.view.MarkCurrent(slot)
			}
			continue
		}
		if owned {
			r.exact = s.exactState(p, e)
		}
		large := r.size() > maxRecordBody
		switch called := e.Dead || p.confirm.Has(slot) || p.pack != nil && p.pack.Called.Has(slot); {
		case called:
			if !large {
				s.chargeCarried(slot, len(r.Body))
			}
			s.commitRecord(p, r)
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

// commitLarge puts as many large records in the commit as the stream has room for, first those that have waited longest.
func (s *Server) commitLarge(p *peer, large []record) {
	slices.SortStableFunc(large, func(a, b record) int { return cmp.Compare(a.track.Sent, b.track.Sent) })
	room := min(maxAtOnce-p.session.Backlog(), maxLargeInFlight-p.session.InFlight())
	for i := 0; i < len(large) && room > 0; i++ {
		s.commitRecord(p, large[i])
		room -= large[i].size()
	}
}

func (s *Server) commitRecord(p *peer, r record) {
	s.sender.state.Add(wire.Record{ID: r.ID, Body: r.Body}, s.now)
	s.sender.commitExact(r.exact)
	s.countUpdate(r.track)
	if r.size() > maxRecordBody {
		p.view.Rebase(r.entity.Slot, s.now)
	}
}

func (s *Server) countUpdate(track *view.Track) {
	track.Sent = s.now
	s.counts.Updates++
}

// sendState fills datagrams with records, and leaves the last one open for calls to join. If state
// and calls do not both fit, each gets half.
func (s *Server) sendState(p *peer, records []record) {
	if len(records) == 0 {
		return
	}
	out := &s.sender
	share, datagrams := p.session.Allowance(), p.session.DatagramsLeft()
	if p.pack != nil {
		share = max(share-core.DatagramCost(max(0, p.pack.ChunkBytes-p.pack.ExcessBytes), len(p.pack.Chunks)), share/2)
		datagrams -= min(len(p.pack.Chunks), datagrams/2)
	}
	out.state.Reset()
	out.exact = out.exact[:0]
	records, start := s.fit(p, records, share), 0
	if len(records) > session.MaxDatagramsPerTick/2 {
		// Large records can run out of datagrams before they run out of bytes, so the start rotates.
		start = int(s.now) * session.MaxDatagramsPerTick / 2 % len(records)
	}
	for i := range records {
		r := &records[(start+i)%len(records)]
		if out.stateSize()+r.size()+wire.MaxRecordHead > wire.DatagramRoom {
			datagrams--
			if datagrams == 0 {
				break
			}
			s.addState(p)
			out.CloseDatagram()
			out.state.Reset()
			out.exact = out.exact[:0]
		}
		out.state.Add(r.Record, s.now)
		out.exact = append(out.exact, r.exact...)
		out.slots = append(out.slots, int32(r.entity.Slot))
		s.countUpdate(r.track)
	}
	s.addState(p)
}

// stateSize returns the room that the open datagram's records take.
func (s *sender) stateSize() int {
	if len(s.exact) == 0 {
		return len(s.state.Bytes)
	}
	return len(s.state.Bytes) + len(s.exact) + wire.SectionOverhead
}

// addState puts the records written so far in the open datagram, whose acknowledgement will advance their baselines.
func (s *Server) addState(p *peer) {
	out := &s.sender
	if len(out.slots) == 0 {
		return
	}
	out.Datagram[wire.State], out.Datagram[wire.Exact] = out.state.Bytes, out.exact
	p.view.Sent(p.session.NextDatagram(), s.now, out.slots)
	s.counts.UpdateBytes += uint64(len(out.state.Bytes))
	out.slots = out.slots[:0]
}

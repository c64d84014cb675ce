package server

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/server/view"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// maxRecordBody is the largest record that a datagram holds. A larger one goes in the commit.
const maxRecordBody = wire.DatagramRoom - wire.MaxRecordHead

// motionRoom is the most that coding a Transform can add to a record.
const motionRoom = 16 + motion.MaxItemHead + wire.SectionOverhead

// maxLargeInFlight is how much of the stream may be unapplied before large records wait. It leaves
// them room beside the parts of a view.
const maxLargeInFlight = 2 * maxPartsInFlight

// record is an entity's changes, waiting for room in a datagram.
type record struct {
	wire.Record
	entity *entity
	// exact is an item of the Exact section that must travel with the record, or nil.
	exact []byte
	// code, unless it has no bits, stands for the Transform, against the baselines of ages.
	code     motion.Code
	ages     motion.Ages
	track    *view.Track
	priority float32
}

// size returns the room that the record needs beyond its head.
func (r *record) size() int {
	size := len(r.Body) + int(r.code.Bits+7)/8
	if len(r.exact) > 0 {
		size += len(r.exact) + wire.SectionOverhead
	}
	return size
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
	codes := p.revision >= 2 && p.view.Pending.Len() >= minCoded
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
			if codes && r.size() <= maxRecordBody-motionRoom {
				s.codeMotion(&r)
			}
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
	out.resetState()
	records, start := s.fit(p, records, share), 0
	if len(records) > session.MaxDatagramsPerTick/2 {
		// Large records can run out of datagrams before they run out of bytes, so the start rotates.
		start = int(s.now) * session.MaxDatagramsPerTick / 2 % len(records)
	}
	for i := range records {
		r := &records[(start+i)%len(records)]
		if !out.hasRoomFor(r) {
			datagrams--
			if datagrams == 0 {
				break
			}
			s.addState(p)
			out.CloseDatagram()
			out.resetState()
		}
		out.add(r, s.now)
		s.countUpdate(r.track)
	}
	s.addState(p)
}

func (s *sender) resetState() {
	s.state.Reset()
	s.motion.Reset()
	s.exact = s.exact[:0]
}

// hasRoomFor reports whether a record fits in the open datagram. Any fits in an empty one.
func (s *sender) hasRoomFor(r *record) bool {
	size := len(s.state.Bytes) + r.size() + wire.MaxRecordHead
	if len(s.exact) > 0 {
		size += len(s.exact) + wire.SectionOverhead
	}
	if s.motion.Len() > 0 || r.code.Bits > 0 {
		size += s.motion.Len() + motion.MaxItemHead + wire.SectionOverhead
	}
	return size <= wire.DatagramRoom
}

// add writes a record for the open datagram.
func (s *sender) add(r *record, now components.Tick) {
	slot := int32(r.entity.Slot)
	if r.code.Bits > 0 {
		s.motion.Add(r.ID, r.ages, &r.code)
		slot = view.WithPose(slot)
	}
	if r.code.Bits == 0 || len(r.Body) > 0 {
		s.state.Add(r.Record, now)
	}
	s.exact, s.slots = append(s.exact, r.exact...), append(s.slots, slot)
}

// addState puts the records written so far in the open datagram, whose acknowledgement will advance their baselines.
func (s *Server) addState(p *peer) {
	out := &s.sender
	if len(out.slots) == 0 {
		return
	}
	out.Datagram[wire.State], out.Datagram[wire.Exact] = out.state.Bytes, out.exact
	out.Datagram[wire.Motion] = out.Filled(wire.Motion, out.motion.AppendTo(out.Buffer(wire.Motion)))
	p.view.Sent(p.session.NextDatagram(), s.now, out.slots)
	s.counts.UpdateBytes += uint64(len(out.state.Bytes) + len(out.Datagram[wire.Motion]))
	out.slots = out.slots[:0]
}

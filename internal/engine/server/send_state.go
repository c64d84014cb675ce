package server

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/server/view"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// maxRecordBody is the largest record that a datagram holds. A larger one goes in the commit.
const maxRecordBody = wire.DatagramRoom - wire.MaxRecordHead

// motionRoom is the most that an item adds to a record beyond its codes.
const motionRoom = 1 + motion.MaxItemHead + wire.SectionOverhead

// record is an entity's changes, waiting for room in a datagram.
type record struct {
	wire.Record
	entity *entity
	// exact is an item of the Exact section that must travel with the record, or nil.
	exact []byte
	item
	track    *view.Track
	priority float32
}

// size returns the room that the record needs beyond its head.
func (r *record) size() int {
	size := len(r.Body) + int(r.bits+7)>>3
	if len(r.exact) > 0 {
		size += len(r.exact) + wire.SectionOverhead
	}
	return size
}

func (s *Server) countUpdate(track *view.Track) {
	track.Sent = s.now
	s.counts.Updates++
}

// sendState fills datagrams with records, and leaves the last one open for calls to join. If state
// and calls do not both fit, each gets half.
func (s *Server) sendState(p *peer, records []record) {
	if p.revision >= 2 {
		s.noteWhole(p)
		for i := range records {
			if len(records[i].Body) > 0 {
				s.codeMotion(p, &records[i])
			}
		}
	}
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
	records, bytes := s.fit(p, records, share)
	start := 0
	if len(records) > session.MaxDatagramsPerTick/2 && 4*bytes > datagrams*wire.DatagramRoom {
		// Large records can run out of datagrams before they run out of bytes, so the start rotates.
		start = int(s.now) * session.MaxDatagramsPerTick / 2 % len(records)
	}
	for i := range records {
		at := start + i
		if at >= len(records) {
			at -= len(records)
		}
		r := &records[at]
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
	if s.motion.Len() > 0 || r.code != nil {
		size += s.motion.Len() + motion.MaxItemHead + wire.SectionOverhead
	}
	return size <= wire.DatagramRoom
}

// add writes a record for the open datagram.
func (s *sender) add(r *record, now components.Tick) {
	slot := int32(r.entity.Slot)
	if r.code != nil {
		s.motion.Add(r.ID, r.code, r.numbers)
		slot = view.WithPose(slot)
	}
	if r.code == nil || len(r.Body) > 0 {
		s.state.Add(r.Record, now)
	}
	if len(r.exact) > 0 {
		s.exact = append(s.exact, r.exact...)
	}
	s.slots = append(s.slots, slot)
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

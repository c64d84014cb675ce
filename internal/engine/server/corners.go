package server

import (
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// A client that loses the sample at which a rider changed course would cut the corner, and show the
// rider where it never stood. So such a sample is sent again with the next updates.

const (
	// maxCut is how far a client may stray from a rider's path for want of one sample.
	maxCut = 0.003
	// cornerRepeats is for how many updates a corner is of use. After that the view has passed it.
	cornerRepeats = 2
)

// corner is an item of the Corners section.
type corner struct {
	entity *core.Entity
	tick   components.Tick
	item   []byte
}

// findCorners lists the recent samples at which attached entities changed course.
func (s *Server) findCorners() {
	out := &s.sender
	out.corners, out.cornerBytes = out.corners[:0], out.cornerBytes[:0]
	for _, e := range s.interest.attached {
		interval := s.rates.schedule.Interval(e.Kind.Index)
		if e.Dead || e.Motion.Empty() || !timeline.Due(s.now, interval) {
			continue
		}
		gap := components.Tick(interval)
		for back := gap; back <= cornerRepeats*gap && back+gap < s.now; back += gap {
			at := timeline.At(s.now - back)
			before, pose, after := e.Past(at-timeline.At(gap), 0).Local, e.Past(at, 0).Local, e.Past(at+timeline.At(gap), 0).Local
			if pose.Parent == 0 || pose.Position.Distance(before.Position.Lerp(after.Position, 0.5)) <= maxCut {
				continue
			}
			value := registry.Attachment{Parent: pose.Parent, Position: pose.Position, Rotation: pose.Rotation}
			out.parts, _ = s.Registry.Builtin.Attachment.Codec.Append(out.parts[:0], unsafe.Pointer(&value)) // it was decoded from such bytes
			start := len(out.cornerBytes)
			out.cornerBytes = wire.AppendCorner(out.cornerBytes, wire.Corner{ID: e.ID, Back: back, Attachment: out.parts})
			out.corners = append(out.corners, corner{e, s.now - back, out.cornerBytes[start:]})
		}
	}
}

// sendCorners adds those that a peer shows, as far as its link has room.
func (s *Server) sendCorners(p *peer) {
	out := &s.sender
	for _, c := range out.corners {
		// A peer learns nothing of where an entity was before it came into view.
		slot := c.entity.Slot
		known := p.view.Visible.Has(slot) && !p.view.Absent.Has(slot) && (!p.view.Pending.Has(slot) || p.view.Track(slot).Needs <= c.tick)
		if known && p.revision >= 2 && s.ShownInPast(c.entity, p.id) && p.session.Allowance() > out.Load() {
			out.Add(wire.Corners, c.item)
		}
	}
}

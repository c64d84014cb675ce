package server

import (
	"iter"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/spatial/grid"
)

// viewMargin is how much further than the view distance an observed entity must go before it
// leaves the view, so that one on the border does not flicker.
const viewMargin = 1.1

// interest is the storage for choosing what peers observe.
type interest struct {
	want, near bitset.Set
	// grid has the entities of unfiled, which are those that the sleepers' grid lacks.
	grid    grid.Grid
	unfiled bitset.Set
	// positions is by slot.
	positions  []components.Vec3
	candidates []int32
	// attached is the entities that have a parent, parents first.
	attached []*core.Entity
}

// indexPositions files every entity in a grid, if distance limits the peers' views.
func (s *Server) indexPositions() {
	in := &s.interest
	if s.visibility.distance == 0 {
		return
	}
	cell := s.visibility.distance * viewMargin
	in.positions = append(in.positions, make([]components.Vec3, len(s.slots.All)-len(in.positions))...)
	s.fileSleepers(cell)
	in.grid.Reset(cell)
	in.unfiled.Assign(s.visibility.all)
	in.unfiled.Subtract(s.sleepers.filed)
	for slot := range in.unfiled.All() {
		e := s.slots.All[slot]
		at := e.Transform.Position
		if !s.sleepers.active.Has(slot) {
			at = e.restsAt
			s.sleepers.unfiled++
		}
		s.file(&in.grid, slot, at)
	}
}

// chooseVisible applies the rules from the weakest to the strongest. The set is good until the next call.
func (s *Server) chooseVisible(p *peer) bitset.Set {
	rules, want := &s.visibility, &s.interest.want
	if p.spectator {
		return rules.all
	}
	want.Assign(rules.ungrouped)
	for _, group := range p.groups {
		want.Union(rules.groups[group])
	}
	if rules.distance > 0 {
		want.Intersect(s.nearby(p))
	}
	want.Subtract(rules.private)
	want.Union(rules.always)
	want.Union(p.shown)
	want.Subtract(p.hidden)
	want.Union(p.owned)
	want.Union(p.held)
	s.keepAssemblies(p, want)
	return *want
}

func (s *Server) nearby(p *peer) bitset.Set {
	in, enter := &s.interest, s.visibility.distance
	leave := enter * viewMargin
	reach := components.Vec3{X: leave, Y: leave, Z: leave}
	in.near.Clear()
	for from := range s.viewpoints(p) {
		lo, hi := from.Sub(reach), from.Add(reach)
		in.candidates = s.sleepers.grid.Query(lo, hi, in.candidates[:0])
		in.candidates = slices.DeleteFunc(in.candidates, func(slot int32) bool { return !s.sleepers.filed.Has(int(slot)) })
		in.candidates = in.grid.Query(lo, hi, in.candidates)
		for _, slot := range in.candidates {
			offset := in.positions[slot].Sub(from)
			if d := offset.Dot(offset); d <= enter*enter || d <= leave*leave && p.view.Visible.Has(int(slot)) {
				in.near.Add(int(slot))
			}
		}
	}
	return in.near
}

// viewpoints yields the points that a peer observes from: its viewpoint, or else each of its
// entities but for projectiles and the like.
func (s *Server) viewpoints(p *peer) iter.Seq[components.Vec3] {
	return func(yield func(components.Vec3) bool) {
		if p.viewpoint != nil {
			yield(p.viewpoint.Transform.Position)
			return
		}
		for slot := range p.owned.All() {
			if e := s.slots.All[slot]; !e.Kind.PredictedSpawn && !yield(e.Transform.Position) {
				return
			}
		}
	}
}

// viewDigest sums up what a peer should have.
func (s *Server) viewDigest(p *peer) string {
	return s.ViewDigest(func(e *core.Entity, v *core.Value) bool {
		return p.view.Visible.Has(e.Slot) && v.Reaches(e.OwnedBy(p.id))
	})
}

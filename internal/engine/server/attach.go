package server

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/engine/core"
)

// Attach is [core.State.Attach], and tells the entity's observers reliably.
func (s *Server) Attach(e, parent *core.Entity, local *components.Transform) error {
	s.EachInTree(e, (*core.Entity).Settle)
	was := s.Parent(e)
	if err := s.State.Attach(e, parent, local); err != nil {
		return err
	}
	if was != parent && !e.Dead {
		s.markReshaped(s.record(e))
	}
	return nil
}

// placeAll takes in the game's writes to attached entities, and puts each where its parent now has it.
func (s *Server) placeAll() {
	if s.Registry.Builtin.Attachment == nil {
		return
	}
	for e := range s.Attachables() {
		e.Settle()
	}
	s.PlaceAll(core.Present{})
}

// replace brings an entity and its children back to the present, after a step.
func (s *Server) replace(e *core.Entity) {
	if !e.Dead && s.Registry.Builtin.Attachment != nil {
		s.EachInTree(e, (*core.Entity).Settle)
		s.PlaceTree(e, core.Present{})
	}
}

// orphan leaves the children of an entity that is going where they are.
func (s *Server) orphan(e *core.Entity) {
	for _, child := range s.Children(e) {
		s.Detach(child)
	}
}

// listAttached notes the attached entities for this tick's interest, parents first.
func (s *Server) listAttached() {
	in := &s.interest
	in.attached = in.attached[:0]
	if s.Registry.Builtin.Attachment == nil {
		return
	}
	for e := range s.Attachables() {
		if s.Parent(e) != nil {
			in.attached, s.record(e).attachedAt = append(in.attached, e), s.now
		}
	}
	s.SortByDepth(in.attached)
}

// keepAssemblies lets a peer observe a child only with its parent. What it owns brings its parents along.
func (s *Server) keepAssemblies(p *peer, want *bitset.Set) {
	for _, e := range s.interest.attached {
		if p.owned.Has(e.Slot) {
			for parent := s.Parent(e); parent != nil; parent = s.Parent(parent) {
				want.Add(parent.Slot)
			}
		}
	}
	for _, e := range s.interest.attached {
		if !want.Has(s.Parent(e).Slot) {
			want.Remove(e.Slot)
		}
	}
}

// addParents adds to p.whole the parents that its entities need and the client lacks.
func (s *Server) addParents(p *peer) {
	for _, e := range slices.Backward(s.interest.attached) {
		if parent := s.Parent(e); parent != nil && p.whole.Has(e.Slot) && p.view.Absent.Has(parent.Slot) {
			p.whole.Add(parent.Slot)
		}
	}
}

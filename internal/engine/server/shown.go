package server

import (
	"iter"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
)

// sight is what a peer saw at one time. With no peer it is the present.
type sight struct {
	server *Server
	peer   *peer
	view   timeline.Time
}

// Placement implements [core.Viewer], from the same rounded samples as the client has.
func (v *sight) Placement(e *core.Entity) core.Placement {
	s, p := v.server, v.peer
	switch {
	case p == nil || e == s.Stepping.Entity:
		return e.Present()
	case s.ShownInPast(e, p.id):
		samples := s.samplesOf(p)
		return samples.placement(e, v.view)
	case s.acting == p.id && s.Stepping.Entity == nil && s.isPredicted(e) && p.ownTime < timeline.At(s.now-1):
		return e.Past(p.ownTime, 0) // the call is late, and the sender's vehicle has moved on
	default:
		return e.Present()
	}
}

// ShownInPast reports whether a peer shows an interpolated entity at its view's time. It does
// unless it predicts the entity or moves it.
func (s *Server) ShownInPast(e *core.Entity, to components.PeerID) bool {
	return (!e.OwnedBy(to) || !s.isPredicted(e)) && e.Writer(e.Values[0]) != to
}

// isPredicted reports whether an entity's owner is predicting it.
func (s *Server) isPredicted(e *core.Entity) bool {
	if !e.Kind.Predicted || len(e.Inputs) > 0 {
		return e.Kind.Predicted
	}
	p := s.ownerOf(e)
	return e.StepsItself && len(s.Inputs) > 0 && p != nil && p.revision >= 2
}

// Shown returns an entity's Transform as a peer showed it at a time, through all its parents. It
// reaches into the past only in a game with attachments.
func (s *Server) Shown(e *core.Entity, to components.PeerID, view timeline.Time) components.Transform {
	s.sight = sight{s, s.byID[to], view}
	return s.Compose(e, &s.sight)
}

// LatelyAttached reports whether a live entity has a parent, or had one so lately that a peer may still show it.
func (s *Server) LatelyAttached(e *core.Entity) bool {
	return timeline.At(s.record(e).attachedAt) > s.oldestView()-timeline.Time(s.rates.lookBack)*timeline.Fraction
}

// Entered yields the entities that come into each player's view in this tick.
func (s *Server) Entered() iter.Seq2[components.PeerID, *core.Entity] {
	return func(yield func(components.PeerID, *core.Entity) bool) {
		for _, p := range s.peers {
			if p.phase != ready || p.spectator {
				continue
			}
			for slot := range p.view.Entered.All() {
				if !yield(p.id, &s.slots.All[slot].Entity) {
					return
				}
			}
		}
	}
}

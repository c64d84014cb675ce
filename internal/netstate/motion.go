package netstate

import (
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/timeline"
)

// sample adds the state that a client has just received to an interpolated entity's motion,
// and shows it to the game.
func (s *State) sample(e *Entity, moved bool) {
	if !e.Kind.Interpolated || e.Dead {
		return
	}
	transform := e.Values[0]
	sample := timeline.Sample{Time: timeline.At(e.Tick)}
	if moved {
		_, _ = transform.Codec.Decode(transform.Bytes, unsafe.Pointer(&sample.Transform))
	} else {
		sample.Transform = e.Motion.Newest()
	}
	if v := e.Value(s.Registry.Builtin.Teleports); v != nil {
		sample.Teleports = v.Bytes[0]
	}
	// Samples from while it steered would play the client's own moves back to it.
	steers := s.Steers(e, transform)
	if steers || e.steered {
		e.Motion.Clear()
	}
	e.steered = steers
	if !steers {
		*e.Transform = sample.Transform
	}
	e.Motion.Add(sample, s.Client.Clock.View)
}

// ShowNewest puts every interpolated entity where the server last had it, for handlers to see.
func (s *State) ShowNewest() { s.show((*timeline.Motion).Newest) }

// ShowView puts every interpolated entity where it was at the time of the client's view.
func (s *State) ShowView() {
	s.show(func(m *timeline.Motion) components.Transform { return m.At(s.Client.Clock.View) })
}

func (s *State) show(at func(*timeline.Motion) components.Transform) {
	for i, kind := range s.Registry.Kinds {
		if !kind.Interpolated {
			continue
		}
		for e := range s.Kinds[i].All() {
			if !s.Steers(e, e.Values[0]) {
				*e.Transform = at(&e.Motion)
			}
		}
	}
}

package core

import (
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Placement is where an entity is. If Local has a parent that is there, Local counts. Otherwise World does.
type Placement struct {
	World components.Transform
	Local timeline.Pose
}

// Viewer sees each entity at some time: its own in the present, say, and others in the past.
type Viewer interface{ Placement(*Entity) Placement }

// Present sees every entity as the game's components have it.
type Present struct{}

// Placement implements [Viewer].
func (Present) Placement(e *Entity) Placement { return e.Present() }

// Present returns the placement in the game's components.
func (e *Entity) Present() Placement {
	p := Placement{World: *e.Transform}
	if e.Attached() {
		p.Local = localPose(e.Rig.attachment)
	}
	return p
}

func localPose(a *registry.Attachment) timeline.Pose {
	return timeline.Pose{Parent: a.Parent, Transform: components.Transform{Position: a.Position, Rotation: a.Rotation}}
}

// Past returns the placement at some fraction of a tick after a time, or the present one if the entity has no Motion.
func (e *Entity) Past(at timeline.Time, fraction float32) Placement {
	if e.Motion.Empty() {
		return e.Present()
	}
	p := Placement{World: timeline.Between(e.Motion.Around(at, fraction)).Transform}
	if e.Rig != nil {
		p.Local = timeline.Between(e.Rig.Motion.Around(at, fraction))
	}
	return p
}

// Compose returns an entity's Transform in the world as a viewer sees it.
func (s *State) Compose(e *Entity, v Viewer) components.Transform {
	p := v.Placement(e)
	parent := s.ParentIn(p)
	if parent == nil || e.composing {
		return p.World
	}
	e.composing = true // placements of different times can make a cycle
	on := s.Compose(parent, v)
	e.composing = false
	return on.ToWorld(p.Local.Transform)
}

// ParentIn returns the parent that a placement names, or nil.
func (s *State) ParentIn(p Placement) *Entity {
	if p.Local.Parent == 0 {
		return nil
	}
	return s.Find(p.Local.Parent)
}

// PlaceAll derives the Transform of each entity that has a parent.
func (s *State) PlaceAll(v Viewer) {
	for e := range s.Attachables() {
		s.place(e, v)
	}
}

// PlaceTree is PlaceAll for one entity and all that hangs from it.
func (s *State) PlaceTree(e *Entity, v Viewer) {
	s.EachInTree(e, func(e *Entity) {
		if e.Rig != nil {
			s.place(e, v)
		}
	})
}

// EachInTree calls f for an entity and all that hangs from it, parents first.
func (s *State) EachInTree(root *Entity, f func(*Entity)) {
	f(root)
	s.eachBelow(root, root, f)
}

func (s *State) eachBelow(e, root *Entity, f func(*Entity)) {
	for _, child := range s.Children(e) {
		if child != root {
			f(child)
			s.eachBelow(child, root, f)
		}
	}
}

func (s *State) place(e *Entity, v Viewer) {
	p := v.Placement(e)
	parent, r := s.ParentIn(p), e.Rig
	r.placed = parent != nil
	if r.placed {
		r.on = s.Compose(parent, v)
		r.at = r.on.ToWorld(p.Local.Transform)
		*e.Transform = r.at
	}
}

// Settle turns what the game has written to an attached entity's Transform into a move on its parent.
// What was not written stays exactly as it is, so a rider at rest never drifts.
func (e *Entity) Settle() {
	if !e.Attached() || !e.Rig.placed {
		return
	}
	r, back := e.Rig, e.Rig.on.Rotation.Unit().Inverse()
	if e.Transform.Position != r.at.Position {
		r.attachment.Position = r.attachment.Position.Add(back.Rotate(e.Transform.Position.Sub(r.at.Position)))
	}
	if e.Transform.Rotation != r.at.Rotation {
		r.attachment.Rotation = back.Mul(e.Transform.Rotation)
	}
	r.at = *e.Transform
}

// Parts has a bit for each part of a Transform, and then one for the count of teleports.
type Parts uint8

// Some sets of parts.
const (
	Teleported Parts = 1 << 4
	AllParts   Parts = 1<<5 - 1
)

// Sample adds the server's values of an interpolated entity to its motion, and forgets what lies
// before a time. Moved has the parts that may differ from the last sample.
func (s *State) Sample(e *Entity, tick components.Tick, moved Parts, d timeline.Doubt, keepFrom timeline.Time) {
	var world timeline.Pose
	if e.Motion.Empty() {
		moved = AllParts
	} else {
		world = e.Motion.Newest().Value
	}
	transform := e.Values[0]
	for i, part := range transform.Parts {
		if moved>>i&1 != 0 {
			_, _ = part.Decode(transform.Part(i), unsafe.Pointer(&world.Transform))
		}
	}
	if moved&Teleported != 0 {
		if v := e.Value(s.Registry.Builtin.Teleports); v != nil {
			world.Teleports = v.Bytes()[0]
		}
	}
	AddPose(&e.Motion, tick, &world, d, keepFrom)
	if e.Rig != nil {
		local := s.ServerLocal(e)
		local.Teleports = world.Teleports
		AddPose(&e.Rig.Motion, tick, &local, d, keepFrom)
	}
}

// ServerLocal returns the pose in the server's value of an entity's attachment, or the zero Pose.
func (s *State) ServerLocal(e *Entity) timeline.Pose {
	v := e.Value(s.Registry.Builtin.Attachment)
	if v == nil {
		return timeline.Pose{}
	}
	return localPose(new(registry.Decode[registry.Attachment](v.Codec, v.Bytes())))
}

// AddPose adds a tick's sample to a motion, and forgets what lies before a time.
func AddPose(m *timeline.Motion, tick components.Tick, pose *timeline.Pose, d timeline.Doubt, keepFrom timeline.Time) {
	m.Forget(keepFrom)
	m.Add(timeline.At(tick), *pose, m.Empty() || *pose != m.Newest().Value, d)
}

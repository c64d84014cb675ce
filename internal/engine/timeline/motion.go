package timeline

import (
	"github.com/tickwire/tickwire/components"
)

// Pose is where an entity is.
type Pose struct {
	components.Transform
	// Parent, unless 0, is the entity that the Transform is relative to.
	Parent components.NetID
	// Teleports differs between two poses if the entity jumped between them.
	Teleports uint8
}

// Motion is an entity's recent poses.
type Motion = Series[Pose]

// Between returns the pose a fraction t of the way from a to b. It never blends across a teleport.
// Between two parents it returns the zero Pose, which has none.
func Between(a, b *Pose, t float32) Pose {
	switch {
	case t <= 0 || a.Teleports != b.Teleports:
		return *a
	case a.Parent != b.Parent:
		return Pose{}
	}
	blend := *a
	blend.Position = a.Position.Lerp(b.Position, t)
	if a.Rotation != b.Rotation {
		blend.Rotation = a.Rotation.Lerp(b.Rotation, t)
	}
	return blend
}

// Show writes where an entity's motion in the world has it at a time. It is [Between] with no copy of a Pose.
func Show(m *Motion, at Time, into *components.Transform) {
	a, b, t := m.Around(at, 0)
	*into = a.Transform
	if t > 0 && a.Teleports == b.Teleports {
		into.Position = a.Position.Lerp(b.Position, t)
		if a.Rotation != b.Rotation {
			into.Rotation = a.Rotation.Lerp(b.Rotation, t)
		}
	}
}

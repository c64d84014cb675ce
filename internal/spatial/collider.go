// Package spatial is the geometry of colliders and meshes, and an index that finds those near a line.
// It also moves a capsule among them. It knows nothing of worlds or networks.
package spatial

import (
	"github.com/tickwire/tickwire/components"
)

// Collider is a rounded box, centred on a Transform and turning with it. It lies in memory exactly
// as systems.Collider does, which documents the fields.
type Collider struct {
	HalfSize components.Vec3
	Radius   float32
	Layers   uint32
}

// Reach is a quick upper bound on the distance from the centre to the surface.
func (c *Collider) Reach() float32 {
	return abs(c.HalfSize.X) + abs(c.HalfSize.Y) + abs(c.HalfSize.Z) + abs(c.Radius)
}

// SideReach is Reach on the XZ plane, which for an upright collider leaves out its height.
func (c *Collider) SideReach(at *components.Transform) float32 {
	if at.Rotation.X == 0 && at.Rotation.Z == 0 {
		return abs(c.HalfSize.X) + abs(c.HalfSize.Z) + abs(c.Radius)
	}
	return c.Reach()
}

// bounds returns the upright box around the collider.
func (c *Collider) bounds(at *components.Transform) Bounds {
	h, q := c.HalfSize, at.Rotation.Unit()
	extent := absVec(q.Rotate(vec{X: h.X})).Add(absVec(q.Rotate(vec{Y: h.Y}))).Add(absVec(q.Rotate(vec{Z: h.Z})))
	return Bounds{at.Position.Sub(extent), at.Position.Add(extent)}.Grown(abs(c.Radius))
}

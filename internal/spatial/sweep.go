package spatial

import (
	"github.com/tickwire/tickwire/components"
)

// Sweep is a ball whose centre follows a line. With a radius of 0 it is a ray.
type Sweep struct {
	From, To vec
	Radius   float32
	// Dir is the unit vector along the line, and Length its length.
	Dir    vec
	Length float32

	// layers chooses the colliders that are in any of these. Zero chooses all.
	layers uint32
	box    Bounds
}

// NewSweep returns a sweep, and whether it is finite. A negative radius counts as 0.
func NewSweep(from, to vec, radius float32, layers uint32) (Sweep, bool) {
	radius = max(radius, 0)
	way := to.Sub(from)
	s := Sweep{From: from, To: to, Radius: radius, Dir: way.Unit(), Length: way.Len(), layers: layers, box: Around(from, to).Grown(radius)}
	return s, finite(s.Length) && finite(radius)
}

// MayTouch rules out most colliders cheaply.
func (s *Sweep) MayTouch(c *Collider, at *components.Transform) bool {
	if s.layers != 0 && c.Layers&s.layers == 0 {
		return false
	}
	reach := c.Reach()
	if !s.box.near(&at.Position, reach) {
		return false
	}
	aside := at.Position.Sub(s.From).Cross(s.Dir)
	reach += s.Radius + touching
	return aside.Dot(aside) <= reach*reach
}

// Hit returns how far the ball goes before it touches a collider, if that is within a limit, and
// the unit vector out of the collider there.
func (s *Sweep) Hit(c *Collider, at *components.Transform, limit float32) (distance float32, normal vec, ok bool) {
	turn, padded := at.Rotation.Unit(), c.padded(s.Radius)
	from, dir := turn.Inverse().Rotate(s.From.Sub(at.Position)), turn.Inverse().Rotate(s.Dir)
	distance, ok = padded.entry(from, dir, limit)
	if ok {
		normal = turn.Rotate(padded.normal(from.Add(dir.Scale(distance))))
	}
	return distance, normal, ok
}

// StartsIn reports whether the ball touches a collider at the start of its line.
func (s *Sweep) StartsIn(c *Collider, at *components.Transform) bool {
	return c.padded(s.Radius).contains(at.Rotation.Unit().Inverse().Rotate(s.From.Sub(at.Position)))
}

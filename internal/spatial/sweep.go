package spatial

import (
	"math"

	"github.com/tickwire/tickwire/components"
)

// Sweep is a ball or a capsule whose centre follows a line. With no radius and no axis it is a ray.
type Sweep struct {
	From, To vec
	// Reach is the distance from the centre to the furthest point of the shape.
	Reach float32
	// Dir is the unit vector along the line, and Length its length.
	Dir    vec
	Length float32

	radius float32
	axis   vec
	// layers chooses the colliders that are in any of these. Zero chooses all.
	layers uint32
	box    Bounds
}

// NewSweep returns a sweep, and whether it is finite. The axis leads from the centre to one end of a
// capsule's core. A negative radius counts as 0.
func NewSweep(from, to, axis vec, radius float32, layers uint32) (Sweep, bool) {
	radius = max(radius, 0)
	way, reach := to.Sub(from), radius+axis.Len()
	s := Sweep{
		From: from, To: to, Reach: reach, Dir: way.Unit(), Length: way.Len(),
		radius: radius, axis: axis, layers: layers, box: Around(from, to).Grown(reach),
	}
	return s, finite(s.Length) && finite(reach)
}

func (s *Sweep) capsule() capsule {
	return capsule{pointOf(s.From), pointOf(s.axis), float64(s.radius)}
}

func (s *Sweep) direction() point { return pointOf(s.To).sub(pointOf(s.From)).unit() }

// Chooses reports whether a collider is in one of the sweep's layers.
func (s *Sweep) Chooses(c *Collider) bool { return s.layers == 0 || c.Layers&s.layers != 0 }

// MayTouchWithin reports whether the sweep's bounds reach into a box.
func (s *Sweep) MayTouchWithin(box *Bounds) bool {
	return box.Hi.X >= s.box.Lo.X && box.Lo.X <= s.box.Hi.X && box.Hi.Z >= s.box.Lo.Z && box.Lo.Z <= s.box.Hi.Z &&
		box.Hi.Y >= s.box.Lo.Y && box.Lo.Y <= s.box.Hi.Y
}

// MayTouch rules out most colliders cheaply.
func (s *Sweep) MayTouch(c *Collider, at *components.Transform) bool {
	if !s.Chooses(c) {
		return false
	}
	reach := c.Reach()
	if !s.box.near(&at.Position, reach) {
		return false
	}
	aside := at.Position.Sub(s.From).Cross(s.Dir)
	reach += s.Reach + touching
	return aside.Dot(aside) <= reach*reach
}

// Hit returns how far the sweep goes before it touches a collider, if that is within a limit, and
// the unit vector out of the collider there. It does not hit a collider that it only leaves.
func (s *Sweep) Hit(c *Collider, at *components.Transform, limit float32) (distance float32, normal vec, ok bool) {
	if s.axis != (vec{}) {
		d, n, ok := convex{box: new(boxOf(c, at))}.trace(s.capsule(), s.direction(), float64(s.Length), float64(limit))
		return float32(d), n.vec(), ok
	}
	// A ball's centre against a padded collider is a ray, which is quicker.
	turn, padded := at.Rotation.Unit(), c.padded(s.radius)
	from, dir := turn.Inverse().Rotate(s.From.Sub(at.Position)), turn.Inverse().Rotate(s.Dir)
	distance, ok = padded.entry(from, dir, limit)
	if !ok {
		return 0, vec{}, false
	}
	normal = turn.Rotate(padded.normal(from.Add(dir.Scale(distance))))
	if mayBeContact := -distance*normal.Dot(s.Dir) <= contactDepth; mayBeContact {
		ok = !leaves(new(boxOf(c, at)).separation(new(s.capsule())), s.direction(), float64(s.Length))
	}
	return distance, normal, ok
}

// StartsIn reports whether the sweep touches a collider at the start of its line.
func (s *Sweep) StartsIn(c *Collider, at *components.Transform) bool {
	if s.axis != (vec{}) {
		_, _, ok := s.Depth(c, at)
		return ok
	}
	return c.padded(s.radius).contains(at.Rotation.Unit().Inverse().Rotate(s.From.Sub(at.Position)))
}

// Depth returns how far the sweep starts inside a collider, the shortest way out, and whether they touch at all.
func (s *Sweep) Depth(c *Collider, at *components.Transform) (depth float32, normal vec, ok bool) {
	start := new(boxOf(c, at)).separation(new(s.capsule()))
	return float32(-start.gap), start.normal.vec(), start.gap <= 0
}

// CrowdDepth is [Sweep.Depth] for a character in a crowd, most of which is near but not touching, and upright.
func (s *Sweep) CrowdDepth(c *Collider, at *components.Transform) (depth float32, normal vec, ok bool) {
	apart, reach := s.From.Sub(at.Position), s.radius+abs(s.axis.X)+abs(s.axis.Z)+c.SideReach(at)
	if !(apart.X*apart.X+apart.Z*apart.Z <= reach*reach) {
		return 0, vec{}, false
	}
	if upright := (vec{Y: c.HalfSize.Y}); c.HalfSize == upright && at.Rotation.X == 0 && at.Rotation.Z == 0 && s.axis == (vec{Y: s.axis.Y}) {
		apart.Y = greater(abs(apart.Y)-abs(upright.Y)-abs(s.axis.Y), 0) * float32(math.Copysign(1, float64(apart.Y)))
		depth = reach - apart.Len()
		return depth, apart.Unit(), depth >= 0
	}
	return s.Depth(c, at)
}

package spatial

import (
	"math"

	"github.com/tickwire/tickwire/components"
)

const (
	// touching is the gap at which a line has reached a rounded edge.
	touching = 1e-4
	// maxApproaches bounds the steps towards a rounded edge. Each at least halves the gap, so only
	// a line that grazes it within rounding runs out, and counts as a hit.
	maxApproaches = 24
)

type vec = components.Vec3

// Bounds is an upright box.
type Bounds struct{ Lo, Hi vec }

// Around returns the smallest box that holds two points.
func Around(a, b vec) Bounds { return Bounds{a, a}.Joined(Bounds{b, b}) }

// Joined returns the least box that holds both.
func (b Bounds) Joined(c Bounds) Bounds {
	return Bounds{
		vec{X: min(b.Lo.X, c.Lo.X), Y: min(b.Lo.Y, c.Lo.Y), Z: min(b.Lo.Z, c.Lo.Z)},
		vec{X: max(b.Hi.X, c.Hi.X), Y: max(b.Hi.Y, c.Hi.Y), Z: max(b.Hi.Z, c.Hi.Z)},
	}
}

// Grown returns the box with each face moved outwards.
func (b Bounds) Grown(by float32) Bounds {
	pad := vec{X: by, Y: by, Z: by}
	return Bounds{b.Lo.Sub(pad), b.Hi.Add(pad)}
}

// near reports whether a point is within a distance of the box on every axis.
func (b *Bounds) near(p *vec, d float32) bool {
	return p.X+d >= b.Lo.X && p.X-d <= b.Hi.X && p.Z+d >= b.Lo.Z && p.Z-d <= b.Hi.Z && p.Y+d >= b.Lo.Y && p.Y-d <= b.Hi.Y
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func absVec(v vec) vec { return vec{X: abs(v.X), Y: abs(v.Y), Z: abs(v.Z)} }

func finite(x float32) bool { return abs(x) <= math.MaxFloat32 }

// Finite reports whether a vector has no infinity and no NaN.
func Finite(v vec) bool { return finite(v.X) && finite(v.Y) && finite(v.Z) }

func axes(v vec) [3]float32 { return [3]float32{v.X, v.Y, v.Z} }

// shape is all points within a radius of a box that is centred on the origin.
type shape struct {
	half   vec
	radius float32
}

// padded returns what the centre of a ball cannot enter without touching the collider.
func (c *Collider) padded(radius float32) shape {
	return shape{absVec(c.HalfSize), abs(c.Radius) + radius}
}

// offset leads from the box's nearest point to p.
func (s shape) offset(p vec) vec {
	h := s.half
	return p.Sub(vec{X: min(max(p.X, -h.X), h.X), Y: min(max(p.Y, -h.Y), h.Y), Z: min(max(p.Z, -h.Z), h.Z)})
}

func (s shape) contains(p vec) bool {
	off := s.offset(p)
	return off.Dot(off) <= s.radius*s.radius
}

// normal returns the shortest way out from a point on or in the shape.
func (s shape) normal(p vec) vec {
	if off := s.offset(p); off.Len() > touching {
		return off.Unit()
	}
	sign := func(x float32) float32 { return float32(math.Copysign(1, float64(x))) }
	switch depth := s.half.Sub(absVec(p)); {
	case depth.X <= depth.Y && depth.X <= depth.Z:
		return vec{X: sign(p.X)}
	case depth.Z <= depth.Y:
		return vec{Z: sign(p.Z)}
	default:
		return vec{Y: sign(p.Y)}
	}
}

// entry returns how far a ray goes before it touches the shape, if that is within a limit.
func (s shape) entry(from, dir vec, limit float32) (float32, bool) {
	t, ok := s.boxEntry(from, dir, limit)
	if !ok || s.radius == 0 {
		return t, ok
	}
	// The distance to a box is convex along a ray, so Newton's method never steps past the surface.
	for range maxApproaches {
		off := s.offset(from.Add(dir.Scale(t)))
		distance := off.Len()
		if distance-s.radius <= touching {
			break
		}
		closing := -off.Dot(dir) / distance
		t += (distance - s.radius) / closing
		if !(closing > 0 && t <= limit) {
			return 0, false
		}
	}
	return t, true
}

// boxEntry is entry for the square-edged box around the shape.
func (s shape) boxEntry(from, dir vec, limit float32) (float32, bool) {
	p, d, half := axes(from), axes(dir), axes(s.half)
	enter, leave := float32(0), limit
	for i := range p {
		h := half[i] + s.radius
		if d[i] == 0 {
			if !(abs(p[i]) <= h) {
				return 0, false
			}
			continue
		}
		a, b := (-h-p[i])/d[i], (h-p[i])/d[i]
		enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
	}
	return enter, enter <= leave
}

package spatial

import (
	"math"

	"github.com/tickwire/tickwire/components"
)

// box is a collider at a place: all points within a radius of a turned box.
type box struct {
	frame
	half   point
	radius float64
}

func boxOf(c *Collider, at *components.Transform) box {
	return box{frameOf(at), pointOf(c.HalfSize).abs(), float64(abs(c.Radius))}
}

func (b *box) bounds() region {
	return new(regionAround(b.origin, b.extentOut(b.half))).grown(b.radius)
}

// offset leads from the square-edged box's nearest point to p, in the box's frame.
func (b *box) offset(p point) point {
	h := b.half
	return p.sub(point{clamp(p.x, -h.x, h.x), clamp(p.y, -h.y, h.y), clamp(p.z, -h.z, h.z)})
}

func (b *box) separation(outside *capsule) separation {
	c := outside.in(&b.frame)
	way := b.offset(c.center.add(c.axis.scale(b.nearestOnCore(&c))))
	s := separation{gap: way.len()}
	if s.gap < coincident {
		s = b.wayOut(&c)
	} else {
		s.normal = way.scale(1 / s.gap)
	}
	return separation{s.gap - c.radius - b.radius, b.dirOut(s.normal)}
}

// nearestOnCore returns where the core comes nearest, from -1 to 1. The slope of the squared distance
// rises along the core, and is linear between the places where the core crosses the plane of a face.
func (b *box) nearestOnCore(c *capsule) float64 {
	slope := func(s float64) float64 { return b.offset(c.center.add(c.axis.scale(s))).dot(c.axis) }
	lo, hi, atLo, atHi := -1.0, 1.0, slope(-1), slope(1)
	switch {
	case atLo >= 0:
		return lo
	case atHi <= 0:
		return hi
	}
	for _, face := range [...]struct{ half, center, axis float64 }{
		{b.half.x, c.center.x, c.axis.x}, {b.half.y, c.center.y, c.axis.y}, {b.half.z, c.center.z, c.axis.z},
	} {
		for _, s := range [...]float64{(face.half - face.center) / face.axis, (-face.half - face.center) / face.axis} {
			if !(s > lo && s < hi) {
				continue
			}
			if at := slope(s); at < 0 {
				lo, atLo = s, at
			} else {
				hi, atHi = s, at
			}
		}
	}
	return lo + (hi-lo)*atLo/(atLo-atHi)
}

// wayOut is the separation of a core that reaches into the square-edged box, by the separating axes.
func (b *box) wayOut(c *capsule) separation {
	x, z := point{x: 1}, point{z: 1}
	best := separation{gap: math.Inf(-1)}
	for _, n := range [...]point{x, z, up, c.axis.cross(x).unit(), c.axis.cross(z).unit(), c.axis.cross(up).unit()} {
		along := c.center.dot(n)
		if gap := math.Abs(along) - math.Abs(c.axis.dot(n)) - b.half.dot(n.abs()); n != (point{}) && gap > best.gap {
			best = separation{gap, n.scale(math.Copysign(1, along))}
		}
	}
	return best
}

// top returns the normal of the flat face that points most nearly upwards, or zero if there is only an edge or a point.
func (b *box) top() point {
	n, area := b.y, b.half.x*b.half.z
	if math.Abs(b.x.y) > math.Abs(n.y) {
		n, area = b.x, b.half.y*b.half.z
	}
	if math.Abs(b.z.y) > math.Abs(n.y) {
		n, area = b.z, b.half.x*b.half.y
	}
	if area == 0 {
		return point{}
	}
	return n.scale(math.Copysign(1, n.y))
}

// Touch reports whether two colliders touch or overlap.
func Touch(a *Collider, aAt *components.Transform, b *Collider, bAt *components.Transform) bool {
	first, second := boxOf(a, aAt), boxOf(b, bAt)
	return new(first.bounds()).overlaps(new(second.bounds())) && (first.edgeTouches(&second) || second.edgeTouches(&first))
}

// edgeTouches reports whether one of the box's edges touches another box. Where two boxes touch, an edge of one does.
func (b *box) edgeTouches(other *box) bool {
	half := [...]point{b.x.scale(b.half.x), b.y.scale(b.half.y), b.z.scale(b.half.z)}
	for i, axis := range half {
		u, v := half[(i+1)%3], half[(i+2)%3]
		for _, aside := range [...]point{u.add(v), u.sub(v), v.sub(u), u.add(v).scale(-1)} {
			if other.separation(&capsule{b.origin.add(aside), axis, b.radius}).gap <= 0 {
				return true
			}
		}
	}
	return false
}

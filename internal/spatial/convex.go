package spatial

import "math"

const (
	// contactDepth is how far from a surface, inside or out, a sweep counts as starting in contact.
	// It is well above the rounding of a position a kilometre from the origin.
	contactDepth = 1e-3
	// parallel is the rate of approach below which a sweep runs along a surface.
	parallel = 1e-9
	// reached is the gap at which a trace has hit. With a wider one the edge of a floor's next triangle would tilt the normal.
	reached = 1e-10
)

// convex is a triangle or a box.
type convex struct {
	triangle *triangle
	box      *box
}

func (s convex) separation(c *capsule) separation {
	if s.box != nil {
		return s.box.separation(c)
	}
	return s.triangle.separation(c)
}

// approach returns how far a capsule goes before it is within a tolerance of the shape and still closing in,
// and the normal there. It starts from their separation. The gap is convex along the way, so Newton's
// method never steps past the surface.
func (s convex) approach(c capsule, at separation, dir point, limit, tolerance float64) (distance float64, normal point, ok bool) {
	from := c.center
	for range maxApproaches {
		closing := -at.normal.dot(dir)
		if !(closing > parallel) {
			return 0, point{}, false
		}
		if at.gap <= tolerance {
			break
		}
		distance += at.gap / closing
		if !(distance <= limit) {
			return 0, point{}, false
		}
		c.center = from.add(dir.scale(distance))
		at = s.separation(&c)
	}
	return distance, at.normal, true
}

// trace is approach for a [Sweep] of some length, which hits at once what it starts inside.
func (s convex) trace(c capsule, dir point, length, limit float64) (distance float64, normal point, ok bool) {
	start := s.separation(&c)
	switch {
	case leaves(start, dir, length):
		return 0, point{}, false
	case start.gap <= 0:
		return 0, start.normal, true
	default:
		return s.approach(c, start, dir, limit, reached)
	}
}

// leaves reports whether a sweep that starts in contact with a surface moves away from it, or along it.
// Rounding tilts a move along a surface, so the sweep may sink half as deep as contact reaches.
func leaves(start separation, dir point, length float64) bool {
	end := start.gap + start.normal.dot(dir)*length
	return length > 0 && math.Abs(start.gap) <= contactDepth && end >= lesser(start.gap, -contactDepth/2)
}

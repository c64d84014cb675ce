package spatial

import "math"

// Triangle is three corners. Its front is the side to which (b-a)×(c-a) points, and both sides are solid.
type Triangle = [3]vec

// seamOverlap widens a triangle by a share of its size, so that no ray slips between two neighbours.
const seamOverlap = 1e-9

type triangle struct{ a, b, c, normal point }

func triangleOf(t *Triangle) triangle {
	a, b, c := pointOf(t[0]), pointOf(t[1]), pointOf(t[2])
	return triangle{a, b, c, b.sub(a).cross(c.sub(a)).unit()}
}

func (t *triangle) bounds() region {
	lo := point{lesser(t.a.x, lesser(t.b.x, t.c.x)), lesser(t.a.y, lesser(t.b.y, t.c.y)), lesser(t.a.z, lesser(t.b.z, t.c.z))}
	hi := point{greater(t.a.x, greater(t.b.x, t.c.x)), greater(t.a.y, greater(t.b.y, t.c.y)), greater(t.a.z, greater(t.b.z, t.c.z))}
	return region{lo, hi}
}

// covers reports whether a point lies straight before or behind the triangle.
func (t *triangle) covers(p point) bool {
	a, b, c := t.a.sub(p), t.b.sub(p), t.c.sub(p)
	u, v, w := b.cross(c).dot(t.normal), c.cross(a).dot(t.normal), a.cross(b).dot(t.normal)
	least := -seamOverlap * (u + v + w)
	return u >= least && v >= least && w >= least
}

// fromPlane is the capsule's separation from the triangle's plane, which is never wider than that from the triangle.
func (t *triangle) fromPlane(c *capsule) separation {
	n, height := t.normal, c.center.sub(t.a).dot(t.normal)
	if height < 0 {
		n, height = n.scale(-1), -height
	}
	return separation{height - math.Abs(c.axis.dot(n)) - c.radius, n}
}

func (t *triangle) separation(c *capsule) separation {
	plane := t.fromPlane(c)
	// The core's nearest point to the plane is its lower end, or where it goes through.
	nearest := c.center
	if rise := c.axis.dot(plane.normal); rise != 0 {
		nearest = nearest.sub(c.axis.scale(clamp(c.center.sub(t.a).dot(plane.normal)/rise, -1, 1)))
	}
	if t.covers(nearest) {
		return plane
	}
	way := c.fromSegment(t.a, t.b)
	for _, other := range [...]point{c.fromSegment(t.b, t.c), c.fromSegment(t.c, t.a)} {
		if other.dot(other) < way.dot(way) {
			way = other
		}
	}
	distance := way.len()
	if distance < coincident {
		return separation{-c.radius, plane.normal}
	}
	return separation{distance - c.radius, way.scale(1 / distance)}
}

// ray returns how far a ray goes to the triangle, and the normal of the side that it meets.
// A ray that starts exactly in the plane counts as in front of it.
func (t *triangle) ray(from, dir point, limit float64) (distance float64, normal point, ok bool) {
	plane := t.fromPlane(&capsule{center: from})
	closing := -dir.dot(plane.normal)
	if !(closing > 0 && plane.gap <= closing*limit) {
		return 0, point{}, false
	}
	distance = plane.gap / closing
	return distance, plane.normal, t.covers(from.add(dir.scale(distance)))
}

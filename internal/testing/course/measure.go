package course

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

func wide(v vec) r3.Vec { return r3.Vec{X: float64(v.X), Y: float64(v.Y), Z: float64(v.Z)} }

// Ray returns the distance to the first triangle between two points, or to the second point and false.
func (c Course) Ray(from, to vec) (float32, bool) {
	first, found := 1.0, false
	for _, t := range c {
		if share, ok := crossing(t, wide(from), wide(to)); ok && share <= first {
			first, found = share, true
		}
	}
	return float32(first) * from.Distance(to), found
}

// crossing solves for where a segment goes through a triangle, by Cramer's rule.
func crossing(t [3]vec, from, to r3.Vec) (float64, bool) {
	a := wide(t[0])
	e, f, back, r := r3.Sub(wide(t[1]), a), r3.Sub(wide(t[2]), a), r3.Sub(from, to), r3.Sub(from, a)
	det := func(p, q, s r3.Vec) float64 { return r3.Dot(p, r3.Cross(q, s)) }
	whole := det(e, f, back)
	u, v, share := det(r, f, back)/whole, det(e, r, back)/whole, det(e, f, r)/whole
	return share, u >= 0 && v >= 0 && u+v <= 1 && share >= 0 && share <= 1
}

// Distance returns the least distance between a segment and any triangle.
func (c Course) Distance(a, b vec) float32 { return c.distanceBelow(a, b, math.MaxFloat32) }

func (c Course) distanceBelow(a, b vec, least float32) float32 {
	for i := range c {
		t := &c[i]
		if apart(a.X, b.X, t[0].X, t[1].X, t[2].X, least) || apart(a.Z, b.Z, t[0].Z, t[1].Z, t[2].Z, least) ||
			apart(a.Y, b.Y, t[0].Y, t[1].Y, t[2].Y, least) {
			continue
		}
		// No point of the segment is much nearer than its middle is.
		if float32(toTriangle(t, wide(a.Lerp(b, 0.5))))-a.Distance(b)/2 < least {
			least = min(least, float32(segmentToTriangle(t, wide(a), wide(b), float64(least))))
		}
	}
	return least
}

// apart reports whether a segment and a triangle are further than some distance apart along one axis.
func apart(a, b, p, q, r, distance float32) bool {
	if a > b {
		a, b = b, a
	}
	a, b = a-distance, b+distance
	return p < a && q < a && r < a || p > b && q > b && r > b
}

// segmentToTriangle searches by golden sections, since the distance is convex along the segment.
// It gives up, with some greater distance, once none below a bound can be left.
func segmentToTriangle(t *[3]vec, a, b r3.Vec, bound float64) float64 {
	if _, through := crossing(*t, a, b); through {
		return 0
	}
	way := r3.Sub(b, a)
	at := func(share float64) float64 { return toTriangle(t, r3.Add(a, r3.Scale(share, way))) }
	lo, hi := 0.0, 1.0
	p, q := 1-1/math.Phi, 1/math.Phi
	atP, atQ := at(p), at(q)
	for left := r3.Norm(way); left > 1e-4 && min(atP, atQ)-left < bound; left /= math.Phi {
		if atP < atQ {
			hi, q, atQ = q, p, atP
			p = hi - (hi-lo)/math.Phi
			atP = at(p)
		} else {
			lo, p, atP = p, q, atQ
			q = lo + (hi-lo)/math.Phi
			atQ = at(q)
		}
	}
	return min(atP, atQ)
}

func toTriangle(t *[3]vec, p r3.Vec) float64 {
	corners := r3.Triangle{wide(t[0]), wide(t[1]), wide(t[2])}
	normal, toEdge, inside := corners.Normal(), math.Inf(1), true
	for i, a := range corners {
		edge, r := r3.Sub(corners[(i+1)%3], a), r3.Sub(p, a)
		if r3.Dot(r3.Cross(edge, r), normal) < 0 {
			along := min(max(r3.Dot(r, edge)/r3.Norm2(edge), 0), 1)
			toEdge, inside = min(toEdge, r3.Norm2(r3.Sub(r, r3.Scale(along, edge)))), false
		}
	}
	if inside {
		return math.Abs(r3.Dot(r3.Sub(p, corners[0]), normal)) / math.Sqrt(r3.Norm2(normal))
	}
	return math.Sqrt(toEdge)
}

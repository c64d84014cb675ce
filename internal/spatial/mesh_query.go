package spatial

import (
	"math"

	"github.com/tickwire/tickwire/components"
)

// rayStop is the share of the coordinates' size by which a ray stops short of a triangle. It is a few
// times the rounding of a float32, so a ray that goes on from a hit starts on the side that it came from.
const rayStop = 4e-7

// slabs tests a moving box against nodes.
type slabs struct {
	// A node's lo less ahead, and its hi less behind, are how far the box moves to meet those faces.
	ahead, behind, inverse [3]float64
}

func newSlabs(from, extent, dir point) slabs {
	invert := func(x float64) float64 { return 1 / math.Copysign(greater(math.Abs(x), 1e-30), x) }
	a, b := from.add(extent), from.sub(extent)
	return slabs{[3]float64{a.x, a.y, a.z}, [3]float64{b.x, b.y, b.z}, [3]float64{invert(dir.x), invert(dir.y), invert(dir.z)}}
}

// entry returns how far the box goes before it touches a node, or infinity if that is past a limit.
func (s *slabs) entry(n *node, limit float64) float64 {
	enter := 0.0
	for i := range 3 {
		near, far := (float64(n.lo[i])-s.ahead[i])*s.inverse[i], (float64(n.hi[i])-s.behind[i])*s.inverse[i]
		if s.inverse[i] < 0 {
			near, far = far, near
		}
		enter, limit = max(enter, near), min(limit, far)
	}
	if enter <= limit {
		return enter
	}
	return math.Inf(1)
}

// along calls visit for the triangles near a moving box, nearest first. What visit returns is the new limit.
func (m *Mesh) along(s *slabs, limit float64, visit func(t *Triangle, limit float64) float64) {
	if m == nil {
		return
	}
	type waiting struct {
		node  uint32
		entry float64
	}
	var stack [maxDepth + 1]waiting
	stack[0].entry = s.entry(&m.nodes[0], limit)
	for top := 0; top >= 0; {
		next := stack[top]
		top--
		if next.entry > limit {
			continue
		}
		n := &m.nodes[next.node]
		if n.count > 0 {
			for i := range n.count {
				limit = visit(&m.triangles[n.first+i], limit)
			}
			continue
		}
		near, far := waiting{n.first, s.entry(&m.nodes[n.first], limit)}, waiting{n.first + 1, s.entry(&m.nodes[n.first+1], limit)}
		if far.entry < near.entry {
			near, far = far, near
		}
		if far.entry <= limit {
			top++
			stack[top] = far
		}
		top++
		stack[top] = near
	}
}

// within calls visit for the triangles near a region, always in the same order.
func (m *Mesh) within(r region, visit func(*Triangle)) {
	if m == nil {
		return
	}
	r = r.grown(contactDepth) // for the rounding to float32
	lo, hi := r.lo.vec(), r.hi.vec()
	var stack [maxDepth + 1]uint32
	for top := 0; top >= 0; top-- {
		n := &m.nodes[stack[top]]
		switch {
		case n.lo[0] > hi.X || n.hi[0] < lo.X || n.lo[2] > hi.Z || n.hi[2] < lo.Z || n.lo[1] > hi.Y || n.hi[1] < lo.Y:
		case n.count == 0:
			stack[top], stack[top+1] = n.first+1, n.first
			top += 2
		default:
			for i := range n.count {
				t := &m.triangles[n.first+i]
				if !outside(t[0].X, t[1].X, t[2].X, lo.X, hi.X) && !outside(t[0].Z, t[1].Z, t[2].Z, lo.Z, hi.Z) && !outside(t[0].Y, t[1].Y, t[2].Y, lo.Y, hi.Y) {
					visit(t)
				}
			}
		}
	}
}

func outside(a, b, c, lo, hi float32) bool {
	return a < lo && b < lo && c < lo || a > hi && b > hi && c > hi
}

// HitMesh is [Sweep.Hit] for a mesh.
func (s *Sweep) HitMesh(m *Mesh, at *components.Transform, limit float32) (distance float32, normal vec, ok bool) {
	f := frameOf(at)
	c, dir, length := new(s.capsule()).in(&f), f.dirIn(s.direction()), float64(s.Length)
	isRay := s.Reach == 0
	var nearest float64
	var n point
	m.along(new(newSlabs(c.center, c.extent().add(point{touching, touching, touching}), dir)), float64(limit), func(corners *Triangle, limit float64) float64 {
		t := triangleOf(corners)
		var d float64
		var normal point
		var hit bool
		if isRay {
			d, normal, hit = t.ray(c.center, dir, limit)
		} else if !clearOfPlane(t.fromPlane(&c), dir, length, limit) {
			d, normal, hit = convex{triangle: &t}.trace(c, dir, length, limit)
		}
		// Of two triangles that are met at once, the one that stands more squarely in the way counts.
		if !hit || ok && d == nearest && normal.dot(dir) >= n.dot(dir) {
			return limit
		}
		nearest, n, ok = d, normal, true
		return d
	})
	if ok && isRay {
		size := pointOf(s.From).len() + nearest
		nearest = greater(nearest+rayStop*size/n.dot(dir), 0)
	}
	return float32(nearest), f.dirOut(n).vec(), ok
}

// clearOfPlane reports whether a sweep stays off a triangle's plane, or only runs along it. Asking
// the plane, and not the triangle, is what lets a ball slide over the seams of a floor.
func clearOfPlane(plane separation, dir point, length, limit float64) bool {
	return plane.gap > greater(-plane.normal.dot(dir)*limit, 0) || leaves(plane, dir, length)
}

// DepthInMesh is [Sweep.Depth] for a mesh: that of the triangle which reaches furthest in.
func (s *Sweep) DepthInMesh(m *Mesh, at *components.Transform) (depth float32, normal vec, ok bool) {
	f := frameOf(at)
	c := new(s.capsule()).in(&f)
	deepest := separation{gap: math.Inf(1)}
	m.within(c.swept(point{}), func(corners *Triangle) {
		if now := new(triangleOf(corners)).separation(&c); now.gap < deepest.gap {
			deepest = now
		}
	})
	return float32(-deepest.gap), f.dirOut(deepest.normal).vec(), deepest.gap <= 0
}

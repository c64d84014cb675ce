package spatial

import (
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
)

const (
	// Skin is the gap that a character keeps from what it touches. Only what would halve that gap stops
	// a move, so the seams of a flat floor or wall stop nothing.
	Skin = 0.01
	// castTolerance is the gap at which a character's cast has reached a surface.
	castTolerance = 1e-6
	// gatherMargin is how far beyond a cast the pieces are gathered anew, so that the next casts can use them too.
	gatherMargin = 0.3
)

// Obstacle is a collider or a mesh that stops a character.
type Obstacle struct {
	Collider Collider
	// Mesh, if it is set, is the shape instead of the collider.
	Mesh *Mesh
	At   components.Transform
	// Platform is set for what moves. A character that is crushed stays out of all else.
	Platform bool
}

// piece is a triangle or a box of an obstacle, in world space.
type piece struct {
	bounds   region
	obstacle int
	isBox    bool
	triangle triangle
	box      box
}

func (p *piece) shape() convex {
	if p.isBox {
		return convex{box: &p.box}
	}
	return convex{triangle: &p.triangle}
}

// clearOf reports whether it is plain that a capsule keeps off the piece all through a move.
func (p *piece) clearOf(c *capsule, swept *region, move point) bool {
	if !p.bounds.overlaps(swept) {
		return true
	}
	if p.isBox {
		return false
	}
	plane := p.triangle.fromPlane(c)
	return plane.gap > 0 && plane.gap+plane.normal.dot(move) > 0
}

// faceHit returns how far a capsule goes to a triangle's plane, if it meets that plane within the triangle.
func (p *piece) faceHit(c capsule, dir point) (distance float64, normal point, ok bool) {
	if p.isBox {
		return 0, point{}, false
	}
	plane := p.triangle.fromPlane(&c)
	closing := -plane.normal.dot(dir)
	if plane.gap < 0 || closing <= parallel {
		return 0, point{}, false
	}
	distance = plane.gap / closing
	nearest := c.center.add(dir.scale(distance)).sub(c.axis.scale(math.Copysign(1, c.axis.dot(plane.normal))))
	return distance, plane.normal, p.triangle.covers(nearest)
}

// surroundings is the obstacles around one character, and their pieces in the region where it is.
type surroundings struct {
	obstacles []Obstacle
	pieces    []piece
	gathered  region
	// edges is a cast's pieces that it does not meet on a face.
	edges []*piece
	// throughPlatforms makes casts ignore the obstacles that are platforms.
	throughPlatforms bool
}

// near returns at least the pieces in a region.
func (s *surroundings) near(r *region) []piece {
	if !s.gathered.holds(r) {
		s.gather(r.grown(gatherMargin))
	}
	return s.pieces
}

func (s *surroundings) gather(r region) {
	s.pieces, s.gathered = s.pieces[:0], r
	for i := range s.obstacles {
		o := &s.obstacles[i]
		if o.Mesh != nil {
			s.gatherMesh(i, o.Mesh, new(frameOf(&o.At)))
			continue
		}
		b := boxOf(&o.Collider, &o.At)
		if bounds := b.bounds(); bounds.overlaps(&r) {
			p := s.add(i)
			p.isBox, p.box, p.bounds = true, b, bounds
		}
	}
}

func (s *surroundings) gatherMesh(obstacle int, m *Mesh, f *frame) {
	center, half, inPlace := s.gathered.center(), s.gathered.half(), *f == frame{x: point{x: 1}, y: up, z: point{z: 1}}
	m.within(regionAround(f.pointIn(center), f.extentIn(half)), func(corners *Triangle) {
		a, b, c := pointOf(corners[0]), pointOf(corners[1]), pointOf(corners[2])
		if !inPlace {
			a, b, c = f.pointOut(a), f.pointOut(b), f.pointOut(c)
		}
		// The box around a large, slanting triangle holds much that its plane is far from.
		normal := b.sub(a).cross(c.sub(a))
		if math.Abs(center.sub(a).dot(normal)) <= half.dot(normal.abs()) {
			p := s.add(obstacle)
			p.isBox, p.triangle = false, triangle{a, b, c, normal.unit()}
			p.bounds = p.triangle.bounds()
		}
	})
}

// add returns a new piece, which holds an old one's shape: to clear that would cost as much as to fill it in.
func (s *surroundings) add(obstacle int) *piece {
	n := len(s.pieces)
	s.pieces = slices.Grow(s.pieces, 1)[:n+1]
	s.pieces[n].obstacle = obstacle
	return &s.pieces[n]
}

// impact is where a cast was stopped.
type impact struct {
	// share is the part of the move that keeps the whole skin, and touch is where half of it is left.
	share    float64
	touch    point
	normal   point
	obstacle int
}

// cast moves a capsule that has been widened by half the skin. What it already touches stops it only if it closes in.
func (s *surroundings) cast(c capsule, move point) (hit impact, ok bool) {
	length := move.len()
	if length < coincident {
		return impact{share: 1}, false
	}
	dir, swept, limit := move.scale(1/length), c.swept(move), length
	pieces := s.near(&swept)
	// Faces come first. They are quick to try, and a hit on one rules out the edges around it.
	s.edges = s.edges[:0]
	for i := range pieces {
		p := &pieces[i]
		if p.clearOf(&c, &swept, dir.scale(limit)) || s.throughPlatforms && s.obstacles[p.obstacle].Platform {
			continue
		}
		if d, n, met := p.faceHit(c, dir); !met {
			s.edges = append(s.edges, p)
		} else if !ok || d < limit {
			limit, hit.normal, hit.obstacle, ok = d, n, p.obstacle, true
		}
	}
	for _, p := range s.edges {
		if ok && p.clearOf(&c, &swept, dir.scale(limit-castTolerance)) {
			continue
		}
		shape := p.shape()
		if d, n, met := shape.approach(c, shape.separation(&c), dir, limit, castTolerance); met && (!ok || d < limit) {
			limit, hit.normal, hit.obstacle, ok = d, n, p.obstacle, true
		}
	}
	if !ok {
		return impact{share: 1}, false
	}
	hit.touch = c.center.add(dir.scale(limit))
	hit.share = greater(limit+Skin/2/hit.normal.dot(dir), 0) / length
	return hit, true
}

// deepest returns the worst overlap of a capsule with a piece. Any with what stands still comes before those with platforms.
func (s *surroundings) deepest(c capsule) (worst separation, platform bool) {
	swept := c.swept(point{})
	pieces := s.near(&swept)
	var still, moving separation
	for i := range pieces {
		p, found := &pieces[i], &still
		if p.clearOf(&c, &swept, point{}) {
			continue
		}
		if s.obstacles[p.obstacle].Platform {
			found = &moving
		}
		if now := p.shape().separation(&c); now.gap < found.gap {
			*found = now
		}
	}
	if still.gap < 0 {
		return still, false
	}
	return moving, true
}

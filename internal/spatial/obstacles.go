package spatial

import "github.com/tickwire/tickwire/components"

const (
	// Skin is the gap that a character keeps from what it touches. Only what would halve that gap stops
	// a move, so the seams of a flat floor or wall stop nothing.
	Skin = 0.01
	// castTolerance is the gap at which a character's cast has reached a surface.
	castTolerance = 1e-6
	// gatherMargin is how far beyond one cast the pieces are gathered, so that a step's other casts can use them too.
	gatherMargin = 0.25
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

// surroundings is the obstacles around one character, and their pieces in the region where it is.
type surroundings struct {
	obstacles []Obstacle
	pieces    []piece
	gathered  region
	// throughPlatforms makes casts pass over those.
	throughPlatforms bool
}

func (s *surroundings) reset(obstacles []Obstacle) {
	s.obstacles, s.gathered = obstacles, region{half: point{x: -1}}
}

// near returns at least the pieces in a region.
func (s *surroundings) near(r *region) []piece {
	if s.gathered.holds(r) {
		return s.pieces
	}
	s.pieces, s.gathered = s.pieces[:0], r.grown(gatherMargin)
	for i := range s.obstacles {
		o := &s.obstacles[i]
		if o.Mesh == nil {
			b := boxOf(&o.Collider, &o.At)
			if bounds := b.bounds(); bounds.overlaps(&s.gathered) {
				s.pieces = append(s.pieces, piece{bounds: bounds, obstacle: i, isBox: true, box: b})
			}
			continue
		}
		f := frameOf(&o.At)
		o.Mesh.within(region{f.pointIn(s.gathered.center), f.extentIn(s.gathered.half)}, func(corners *Triangle) {
			t := triangle{a: f.pointOut(pointOf(corners[0])), b: f.pointOut(pointOf(corners[1])), c: f.pointOut(pointOf(corners[2]))}
			if bounds := t.bounds(); bounds.overlaps(&s.gathered) {
				s.pieces = append(s.pieces, piece{bounds: bounds, obstacle: i, triangle: newTriangle(t.a, t.b, t.c)})
			}
		})
	}
	return s.pieces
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
	for i := range pieces {
		p := &pieces[i]
		if p.clearOf(&c, &swept, dir.scale(limit)) || s.throughPlatforms && s.obstacles[p.obstacle].Platform {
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

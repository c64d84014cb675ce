package spatial

import "math"

const (
	// sameContact is how near two pieces must be to count as touched together, as the two faces of an edge are.
	sameContact = 1e-4
	// crestRadius is how far around a contact nothing may be higher, for it to be a crest and not a seam in a slope.
	crestRadius = 5 * Skin
)

// progress is where a horizontal move has brought a character.
type progress struct {
	center point
	// velocity is horizontal, and has lost what went into walls.
	velocity point
	// These tell whether the last slide met something low enough to step onto, and something that overhangs.
	metStep, metCeiling bool
	// airborne is set in the air, where a ledge that the feet brush takes none of the velocity.
	airborne bool
}

// footing is what ended a fall or a rise.
type footing struct {
	held     bool
	obstacle int
	// height is that of the point of contact, and slope is the ground's rise over its run, or 0 on an edge.
	height, slope float64
	// deflected is the share of the vertical speed that steep faces have turned aside, if nothing held.
	deflected float64
}

// slide makes a horizontal move. It goes up what can be walked on, at the same horizontal speed, and along all else as along an upright wall.
func (w *Walker) slide(at progress, move point) progress {
	var walls planes
	var uphill point // the rise for each unit moved along X and Z
	var last point   // the normal of the last wall
	at.metStep, at.metCeiling = false, false
	for range maxPlanes {
		lifted := move.add(up.scale(greater(move.dot(uphill), 0)))
		hit, stopped := w.cast(w.at(at.center), lifted)
		at.center, move = at.center.add(lifted.scale(hit.share)), move.scale(1-hit.share)
		n := hit.normal
		switch {
		case !stopped:
			return at
		case n.y >= w.cos:
			uphill = n.horizontal().scale(-1 / n.y)
			continue
		case w.isValley(n, last):
			crease := n.cross(last)
			along := crease.horizontal().unit()
			move, uphill = along.scale(move.dot(along)), along.scale(crease.y/crease.horizontal().len())
			walls, last = planes{}, point{}
			continue
		case n.y < 0 && lifted.y > 0:
			// Under a ceiling the way is along the line where it comes too near the slope.
			n = n.add(uphill.scale(n.y))
		}
		last = hit.normal
		at.metStep, at.metCeiling = at.metStep || w.isLow(last), at.metCeiling || last.y < -castTolerance
		walls.add(n.horizontal().unit())
		move = walls.clip(move)
		if !at.airborne || !w.isLedge(&hit) {
			at.velocity = walls.clip(at.velocity)
		}
	}
	return at
}

// glide makes a move along whatever it meets, be it ground, wall or ceiling.
func (w *Walker) glide(center, move point) point {
	for met := (planes{}); !met.full(); {
		hit, stopped := w.cast(w.at(center), move)
		center = center.add(move.scale(hit.share))
		if !stopped {
			break
		}
		met.add(hit.normal)
		move = met.clip(move.scale(1 - hit.share))
	}
	return center
}

// isValley reports whether two steep faces oppose each other, with a crease between them that can be walked along.
func (w *Walker) isValley(a, b point) bool {
	crease := a.cross(b)
	return a.y > -castTolerance && b.y > -castTolerance && a.horizontal().dot(b.horizontal()) < 0 && math.Abs(crease.y) < w.sin*crease.len()
}

// isLow reports whether a contact with this normal lies within a step of the capsule's lowest point.
func (w *Walker) isLow(normal point) bool {
	return normal.y > -castTolerance && w.body.radius*(1-normal.y) <= w.stepHeight+Skin
}

// fall moves down, or up, and slides along what is too steep to hold the character.
func (w *Walker) fall(center point, rise float64) (point, footing) {
	var met planes
	for move := up.scale(rise); ; {
		hit, stopped := w.cast(w.at(center), move)
		center, rise = center.add(move.scale(hit.share)), rise*(1-hit.share)
		if !stopped {
			if met.count == 0 {
				return center, footing{}
			}
			return center, footing{deflected: 1 - math.Abs(met.clip(up.scale(math.Copysign(1, rise))).y)}
		}
		n := hit.normal
		f := footing{held: true, obstacle: hit.obstacle, height: w.contact(&hit).y}
		if math.Abs(n.y) >= w.cos && n.y*rise < 0 {
			f.slope = w.slopeAt(&hit)
			return center, f
		}
		if rise < 0 && w.isLedge(&hit) {
			return center, f
		}
		met.add(n)
		move = met.clip(up.scale(rise))
		// Two steep faces hold a character too, if the crease between them is not steep.
		if met.full() || math.Abs(move.y) <= w.sin*move.len() {
			return center, f
		}
	}
}

// slopeAt returns the slope of the face under a walkable contact. On an edge the contact's own normal would overstate it.
func (w *Walker) slopeAt(hit *impact) float64 {
	n := hit.normal
	if n.y < 1-castTolerance {
		w.touched(w.at(hit.touch), func(p *piece) {
			if face := p.top(); face.y > n.y {
				n = face
			}
		})
	}
	return n.horizontal().len() / math.Abs(n.y)
}

// contact returns the point that the capsule's lower end touches at an impact.
func (w *Walker) contact(hit *impact) point {
	return hit.touch.sub(w.body.axis).sub(hit.normal.scale(w.body.radius))
}

// isLedge reports whether a steep contact can be stood on. It must be low, and the edge of a
// walkable face or the crest of an obstacle.
func (w *Walker) isLedge(hit *impact) bool {
	if hit.normal.y <= 0 || !w.isLow(hit.normal) {
		return false
	}
	walkable, crest, at := false, true, w.contact(hit)
	w.touched(w.at(hit.touch), func(p *piece) {
		// The side of a rounded box is no edge of its top.
		face := p.top()
		walkable = walkable || face.y >= w.cos && (!p.isBox || face.dot(hit.normal) > sameContact)
	})
	if walkable {
		return true
	}
	w.touched(capsule{center: at, radius: crestRadius}, func(p *piece) {
		crest = crest && p.bounds.hi.y <= at.y+Skin
	})
	return crest
}

// touched calls f for the pieces that a capsule touches.
func (w *Walker) touched(c capsule, f func(*piece)) {
	c.radius += sameContact
	around := c.swept(point{})
	pieces := w.near(&around)
	for i := range pieces {
		if p := &pieces[i]; !p.clearOf(&c, &around, point{}) && p.shape().separation(&c).gap <= 0 {
			f(p)
		}
	}
}

// top returns the normal of the piece's upper face.
func (p *piece) top() point {
	if p.isBox {
		return p.box.top()
	}
	return p.triangle.normal.scale(math.Copysign(1, p.triangle.normal.y))
}

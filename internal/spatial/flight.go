package spatial

// maxSlideBoost is 1/sin² of 30 degrees. On a gentler slope that is still too steep to stand on, a slide loses speed.
const maxSlideBoost = 4

// fly makes a horizontal move in the air. A falling character whose feet meet a ledge lands on it.
func (w *Walker) fly(from progress, move point, falling bool) (progress, footing) {
	from.airborne = true
	to := w.slide(from, move)
	if to.metStep && falling {
		feet := footing{height: from.center.y - w.body.axis.y - w.body.radius}
		over, ground := w.stepUp(from, feet, move, 0)
		if ground.held && over.center.sub(to.center).dot(move.unit()) > castTolerance {
			return over, ground
		}
	}
	return to, footing{}
}

// sink makes the vertical move of a character that has no ground, from its vertical speed.
func (w *Walker) sink(at progress, speed, gravity, seconds float64) (progress, footing) {
	// A steep face turns part of a fall aside. The speed of a slide is what was left by that, so it is not to lose it again.
	boost := 1.0
	if speed < 0 {
		const probe = 4 * Skin
		if hit, sliding := w.cast(w.at(at.center), up.scale(-probe)); sliding && hit.share*probe < Skin && hit.normal.y < w.cos {
			boost = lesser(1/(1-hit.normal.y*hit.normal.y), maxSlideBoost)
		}
	}
	speed *= boost
	// The mean speed makes a jump equally high at any tick rate.
	rise := (speed - gravity*seconds/2) * seconds
	var ground footing
	at.center, ground = w.fall(at.center, rise)
	if !ground.held {
		at.velocity.y = (speed - gravity*seconds) * lesser(1-ground.deflected, 1/boost)
	}
	ground.held = ground.held && rise < 0
	return at, ground
}

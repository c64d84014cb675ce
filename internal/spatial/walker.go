package spatial

import "math"

const (
	// maxStrides bounds the parts, each half a radius long, into which a move on the ground is cut so
	// that it follows stairs. A faster move takes longer strides.
	maxStrides = 16
	// groundProbe reaches the ground under a character that stands on a walkable slope.
	groundProbe = 2 * Skin
	// maxEscapes bounds the pushes out of obstacles in one step. The next step goes on with the rest.
	maxEscapes = 4
)

// Walker moves an upright capsule among obstacles. No step depends on an earlier one, though they share buffers.
type Walker struct {
	surroundings
	// body is the capsule, widened by half the skin, at the origin.
	body       capsule
	stepHeight float64
	// slope is the angle of the steepest ground that can be walked on.
	slope, cos, sin float64
}

// Stance is a character's state.
type Stance struct {
	Center, Velocity vec
	Grounded         bool
	// Ground is the index of the obstacle that a grounded character has come to stand on.
	Ground int
}

// SetShape sets the capsule and what it can climb.
func (w *Walker) SetShape(radius, height, stepHeight, maxSlope float32) {
	w.body = capsule{axis: point{y: float64(height/2 - radius)}, radius: float64(radius) + Skin/2}
	w.stepHeight = float64(stepHeight)
	// The allowance lets a slope of exactly the limit be walked, however its corners were rounded.
	if slope := float64(maxSlope) + 1e-3; slope != w.slope {
		w.slope = slope
		w.sin, w.cos = math.Sincos(slope)
	}
}

func (w *Walker) at(center point) capsule { return capsule{center, w.body.axis, w.body.radius} }

func (w *Walker) strides(distance float64) int {
	return int(clamp(math.Ceil(2*distance/w.body.radius), 1, maxStrides))
}

// drop is how far the ground can fall away in one stride without the character leaving it.
func (w *Walker) drop(stride float64) float64 { return w.stepHeight + stride*w.sin/w.cos + 2*Skin }

// Reach bounds how far from its centre a character touches anything in a step, but for a push out of deep inside an obstacle.
func (w *Walker) Reach(horizontal, vertical float32) float32 {
	distance := float64(horizontal)
	n := float64(w.strides(distance))
	return float32(w.body.axis.y+2*w.body.radius+distance+n*w.drop(distance/n)) + maxSlideBoost*vertical
}

// Step moves a character for some seconds. Gravity acts on it, and push moves it sideways besides its velocity.
func (w *Walker) Step(s Stance, obstacles []Obstacle, push vec, gravity, seconds float32) Stance {
	dt, velocity := float64(seconds), pointOf(s.Velocity)
	move := velocity.scale(dt).add(pointOf(push)).horizontal()
	w.obstacles = obstacles
	w.gather(w.usualRegion(pointOf(s.Center), move))
	at := progress{center: w.escape(pointOf(s.Center)), velocity: velocity.horizontal()}

	var ground footing
	if s.Grounded && velocity.y <= 0 {
		velocity.y = 0
		at, ground = w.walk(at, move)
	} else {
		at, ground = w.fly(at, move, velocity.y <= 0)
	}
	if !ground.held {
		at, ground = w.sink(at, velocity.y, float64(gravity), dt)
	}
	return Stance{at.center.vec(), at.velocity.vec(), ground.held, ground.obstacle}
}

// usualRegion holds all the casts of a slow step on flat ground, or along a wall.
func (w *Walker) usualRegion(center, move point) region {
	distance := lesser(move.len(), w.body.radius)
	r := regionAround(center, w.body.extent().add(point{distance + Skin, Skin, distance + Skin}))
	r.lo.y -= groundProbe
	return r
}

// escape pushes a character out of what has moved into it. Each push is a cast, so it goes through nothing.
func (w *Walker) escape(center point) point {
	for range maxEscapes {
		// Rounding to float32 eats into the skin, and is left alone until it has taken another quarter.
		c := w.at(center)
		c.radius -= Skin / 4
		worst, platform := w.deepest(c)
		if worst.gap >= 0 {
			break
		}
		// A character that was put at a marker has its centre in the floor, and is meant to be above it.
		if half := c.axis.y + c.radius; worst.normal.y < -1+castTolerance && math.Abs(worst.gap+half) < 5*Skin {
			center.y += worst.gap + half + Skin
			continue
		}
		w.throughPlatforms = !platform
		center = w.glide(center, worst.normal.scale(Skin*3/4-worst.gap))
		w.throughPlatforms = false
	}
	return center
}

// walk moves along the ground, over steps and down slopes, until there is no ground.
func (w *Walker) walk(at progress, move point) (progress, footing) {
	n := w.strides(move.len())
	stride := move.scale(1 / float64(n))
	var ground footing
	for left := n - 1; left >= 0; left-- {
		at, ground = w.stride(at, stride)
		if !ground.held {
			return w.slide(at, stride.scale(float64(left))), ground
		}
	}
	return at, ground
}

func (w *Walker) stride(from progress, move point) (progress, footing) {
	drop, to := w.drop(move.len()), w.slide(from, move)
	if to.metCeiling {
		// Downhill under a low roof, a horizontal move runs into the roof.
		under := w.glide(from.center, move)
		if under.y <= from.center.y && under.sub(to.center).dot(move.unit()) > castTolerance {
			to.center, to.velocity = under, from.velocity
		}
	}
	if to.metStep {
		_, before := w.settle(from.center, drop)
		// A whole stride onto a low step can come down on a higher one beside it, which is then too
		// high. A shorter stride gains the low step first.
		for _, share := range [...]float64{1, 1.0 / 4, 1.0 / 16} {
			over, ground := w.stepUp(from, before, move.scale(share), drop)
			if !before.held || over.center.sub(to.center).dot(move.unit()) <= castTolerance {
				break
			}
			if ground.held {
				return over, ground
			}
		}
	}
	below, ground := w.settle(to.center, drop)
	if ground.held {
		to.center = below
	}
	return to, ground
}

// settle is a fall of some depth that looks just under the feet first, where the ground usually is.
func (w *Walker) settle(center point, depth float64) (point, footing) {
	if below, ground := w.fall(center, -groundProbe); ground.held {
		return below, ground
	}
	return w.fall(center, -depth)
}

// stepUp tries a stride with the capsule lifted. It holds only if it comes down on ground that is at most a step higher than before.
func (w *Walker) stepUp(from progress, before footing, move point, drop float64) (progress, footing) {
	lift := up.scale(w.stepHeight + Skin)
	hit, _ := w.cast(w.at(from.center), lift)
	from.center = from.center.add(lift.scale(hit.share))
	to := w.slide(from, move)
	var after footing
	to.center, after = w.fall(to.center, -lift.y*hit.share-drop)
	// On a slope the two points of contact differ in height by the slope between them as well.
	after.held = after.held && after.height-before.height <= w.stepHeight+Skin+before.slope*(w.body.radius+move.len())
	return to, after
}

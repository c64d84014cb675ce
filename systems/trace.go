package systems

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/spatial"
)

// Line is what a trace follows.
type Line struct {
	From, To components.Vec3
	// Radius makes the trace that of a ball whose centre follows the line.
	Radius float32
	// Layers chooses the colliders that are in any of these. Zero chooses all.
	Layers Layers
	// Ignore is an entity to pass through, such as the shooter.
	Ignore ecs.Entity
}

// Hit is where a trace ended.
type Hit struct {
	// Entity is what was hit, or the zero Entity at the end of the line.
	Entity ecs.Entity
	// Point is on the line, so for a trace with a radius it is the ball's centre.
	Point components.Vec3
	// Normal is the unit vector out of the collider at Point.
	Normal components.Vec3
	// Distance is from the start of the line to Point.
	Distance float32
}

// Ball is the space that [Overlap] searches. Layers and Ignore are as in [Line].
type Ball struct {
	Center components.Vec3
	Radius float32
	Layers Layers
	Ignore ecs.Entity
}

// Trace returns the first hit along a line, or the end of the line and false. A line that starts
// inside a collider hits it at distance 0, and one that is not finite hits nothing. On a client it
// sees the replica as the game does.
func Trace(w *ecs.World, line Line) (Hit, bool) {
	p := newProbe(w, line)
	p.tryPresent(func(*body) bool { return true })
	return p.result()
}

// Overlap appends to into the entities whose colliders touch a ball. They come in the order of
// their NetIDs, so that the server and a predicting client agree.
func Overlap(w *ecs.World, ball Ball, into []ecs.Entity) []ecs.Entity {
	p := newProbe(w, Line{From: ball.Center, To: ball.Center, Radius: ball.Radius, Layers: ball.Layers})
	if !p.valid {
		return into
	}
	first := len(into)
	for _, b := range p.bodies.candidates(w, &p.Sweep) {
		if b.Owner.entity != ball.Ignore && p.StartsIn(b.Collider, b.Transform) && stillAttached(w, b) {
			into = append(into, b.Owner.entity)
		}
	}
	slices.SortStableFunc(into[first:], func(a, b ecs.Entity) int { return cmp.Compare(p.bodies.idOf(a), p.bodies.idOf(b)) })
	return into
}

// probe is a trace under way.
type probe struct {
	spatial.Sweep
	valid  bool
	ignore ecs.Entity
	world  *ecs.World
	bodies *bodies
	best   Hit
}

func newProbe(w *ecs.World, line Line) probe {
	sweep, valid := spatial.NewSweep(line.From, line.To, line.Radius, uint32(line.Layers))
	return probe{
		Sweep: sweep, valid: valid, ignore: line.Ignore, world: w, bodies: bodiesOf(w),
		best: Hit{Point: line.To, Distance: sweep.Length},
	}
}

func (p *probe) result() (Hit, bool) { return p.best, !p.best.Entity.IsZero() }

// tryPresent tries the chosen bodies where they are now.
func (p *probe) tryPresent(chosen func(*body) bool) {
	if !p.valid {
		return
	}
	for _, b := range p.bodies.candidates(p.world, &p.Sweep) {
		if chosen(b) {
			p.try(b, b.Collider, b.Transform)
		}
	}
}

// try keeps a body's hit if it is the nearest so far.
func (p *probe) try(b *body, c *spatial.Collider, at *components.Transform) {
	e := b.Owner.entity
	if e == p.ignore {
		return
	}
	distance, normal, ok := p.Hit(c, at, p.best.Distance)
	if !ok || !stillAttached(p.world, b) || distance == p.best.Distance && !p.winsTie(e) {
		return
	}
	p.best = Hit{Entity: e, Point: p.From.Add(p.Dir.Scale(distance)), Normal: normal, Distance: distance}
}

// winsTie prefers the lower NetID, since each side has its bodies in an order of its own.
func (p *probe) winsTie(e ecs.Entity) bool {
	return p.best.Entity.IsZero() || p.bodies.idOf(e) < p.bodies.idOf(p.best.Entity)
}

package systems

import (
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
	// IgnoreAll points to further ones, such as the shooter's team. As a pointer it keeps Lines comparable.
	IgnoreAll *[]ecs.Entity
	// Axis draws the ball out into a capsule, whose round ends are centred this far before and behind its middle.
	Axis components.Vec3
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

// Trace returns the first hit along a line, or the end of the line and false. A line that starts
// inside a collider hits it at distance 0. One that starts on a surface and moves away from it, or
// along it, does not hit it, and one that is not finite hits nothing. On a client it sees the
// replica as the game does.
func Trace(w *ecs.World, line Line) (Hit, bool) {
	p := newProbe(w, line)
	p.tryPresent(anyBody)
	return p.result()
}

// probe is a trace under way.
type probe struct {
	spatial.Sweep
	valid     bool
	ignore    ecs.Entity
	ignoreAll []ecs.Entity
	world     *ecs.World
	bodies    *bodies
	best      Hit
	// near, if it is set, is given each body that the sweep may touch, and nothing is hit.
	near *neighbours
}

func newProbe(w *ecs.World, line Line) probe {
	p := probe{ignore: line.Ignore, world: w, bodies: bodiesOf(w)}
	p.Sweep, p.valid = spatial.NewSweep(line.From, line.To, line.Axis, line.Radius, uint32(line.Layers))
	p.best = Hit{Point: line.To, Distance: p.Length}
	if line.IgnoreAll != nil {
		p.ignoreAll = *line.IgnoreAll
	}
	return p
}

func anyBody(*body) bool { return true }

func (p *probe) ignores(e ecs.Entity) bool { return e == p.ignore || slices.Contains(p.ignoreAll, e) }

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
	var distance float32
	var normal components.Vec3
	var ok bool
	switch {
	case p.ignores(e) || !p.Chooses(c):
	case p.near != nil:
		p.near.add(p.world, b, c, at)
	case b.Owner.mesh != nil:
		distance, normal, ok = p.HitMesh(b.Owner.mesh.tree, at, p.best.Distance)
	default:
		distance, normal, ok = p.Hit(c, at, p.best.Distance)
	}
	if !ok || !stillAttached(p.world, b) || distance == p.best.Distance && !p.winsTie(e) {
		return
	}
	p.best = Hit{Entity: e, Point: p.From.Add(p.Dir.Scale(distance)), Normal: normal, Distance: distance}
}

// winsTie prefers the lower NetID.
func (p *probe) winsTie(e ecs.Entity) bool {
	return p.best.Entity.IsZero() || p.bodies.byNetID(e, p.best.Entity) < 0
}

package systems

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
)

// Ball is the space that [Overlap] and [Penetration] search. All but Center are as in [Line].
type Ball struct {
	Center    components.Vec3
	Radius    float32
	Layers    Layers
	Ignore    ecs.Entity
	IgnoreAll *[]ecs.Entity
	Axis      components.Vec3
}

// Contact is how a ball overlaps an entity.
type Contact struct {
	Entity ecs.Entity
	// Moving the ball by Depth along the unit vector Normal leaves the two just touching.
	// For a [Mesh] that holds of the triangle which reaches furthest into the ball.
	Normal components.Vec3
	Depth  float32
}

// Overlap appends to into the entities whose colliders touch a ball. They come in the order of
// their NetIDs, so that the server and a predicting client agree.
func Overlap(w *ecs.World, ball Ball, into []ecs.Entity) []ecs.Entity {
	p, first := ball.probe(w), len(into)
	for _, b := range p.startsNear() {
		if p.startsIn(b) && p.accepts(b) {
			into = append(into, b.Owner.entity)
		}
	}
	slices.SortStableFunc(into[first:], p.bodies.byNetID)
	return into
}

// Penetration returns a ball's deepest overlap with a collider, and false if it touches none.
func Penetration(w *ecs.World, ball Ball) (deepest Contact, found bool) {
	p := ball.probe(w)
	for _, b := range p.startsNear() {
		c, ok := p.contact(b)
		if !ok || !p.accepts(b) {
			continue
		}
		if !found || c.Depth > deepest.Depth || c.Depth == deepest.Depth && p.bodies.byNetID(c.Entity, deepest.Entity) < 0 {
			deepest, found = c, true
		}
	}
	return deepest, found
}

func (b *Ball) probe(w *ecs.World) probe {
	return newProbe(w, Line{
		From: b.Center, To: b.Center, Radius: b.Radius, Axis: b.Axis, Layers: b.Layers, Ignore: b.Ignore, IgnoreAll: b.IgnoreAll,
	})
}

// startsNear returns the bodies that the probe may touch. The list is good until the next query.
func (p *probe) startsNear() []*body {
	if !p.valid {
		return nil
	}
	return p.bodies.candidates(p.world, &p.Sweep)
}

func (p *probe) accepts(b *body) bool { return !p.ignores(b.Owner.entity) && stillAttached(p.world, b) }

func (p *probe) startsIn(b *body) bool {
	if b.Owner.mesh == nil {
		return p.StartsIn(b.Collider, b.Transform)
	}
	_, touches := p.contact(b)
	return touches
}

func (p *probe) contact(b *body) (c Contact, touches bool) {
	c.Entity = b.Owner.entity
	if b.Owner.mesh == nil {
		c.Depth, c.Normal, touches = p.Depth(b.Collider, b.Transform)
	} else {
		c.Depth, c.Normal, touches = p.DepthInMesh(b.Owner.mesh.tree, b.Transform)
	}
	return c, touches
}

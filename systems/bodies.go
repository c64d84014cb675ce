package systems

import (
	"cmp"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/spatial"
)

// body is an entity that has a Transform, and a Collider or a Mesh.
type body = spatial.Body[bodyOwner]

// bodyOwner is what a body belongs to.
type bodyOwner struct {
	entity ecs.Entity
	// mesh is the entity's Mesh, or nil. The body's collider is then the box around it.
	mesh *Mesh
	// net and trail are set once the server keeps the body's history.
	net   *core.Entity
	trail *trail
	// assembled is set while the history lists the body as such.
	assembled bool
}

// trail is where a body has lately been.
type trail struct {
	last timeline.Pose
	// swept holds its positions since the last tick that was due for its kind.
	swept spatial.Bounds
}

// bodies keeps a world's colliders in a spatial index.
type bodies struct {
	spatial.Index[bodyOwner]
	side     *engine.Side
	byEntity map[ecs.Entity]*body
	// checked is when the index last looked for bodies that have moved. Fresh is false if it must look again.
	checked moment
	fresh   bool
	// added counts the bodies that have ever been added.
	added uint64
}

// moment changes whenever the engine may have moved things. The tick alone does not tell: a client
// may repeat a tick, and moves its interpolated entities in the middle of one.
type moment struct {
	tick, step components.Tick
	view       timeline.Time
}

// Reindex makes the next query look again at where every collider is. Only a world with more than
// 128 colliders needs it: after moving one over 2 units, to be sure of finding it in the same tick.
func Reindex(w *ecs.World) { ecs.Resource[bodies](w).fresh = false }

func bodiesOf(w *ecs.World) *bodies {
	x := ecs.Resource[bodies](w)
	if x.byEntity == nil {
		x.watch(w)
	}
	return x
}

func (x *bodies) watch(w *ecs.World) {
	x.side, x.byEntity = engine.Peek(w), map[ecs.Entity]*body{}
	for e := range ecs.Each[Mesh](w) {
		x.add(w, e)
	}
	for e := range ecs.Each[Collider](w) {
		x.add(w, e)
	}
	ecs.OnAdd(w, func(e ecs.Entity, _ *Collider) { x.add(w, e) })
	ecs.OnAdd(w, func(e ecs.Entity, _ *Mesh) { x.add(w, e) })
	ecs.OnAdd(w, func(e ecs.Entity, _ *components.Transform) { x.add(w, e) })
	ecs.OnRemove(w, func(e ecs.Entity, _ *Collider) {
		if !ecs.Has[Mesh](w, e) {
			x.remove(e)
		}
	})
	ecs.OnRemove(w, func(e ecs.Entity, _ *Mesh) {
		if x.byEntity[e] != nil { // a despawn has removed the body already
			x.remove(e)
			x.addAs(w, e, nil)
		}
	})
	ecs.OnRemove(w, func(e ecs.Entity, _ *components.Transform) { x.remove(e) })
	w.OnDespawn(x.remove)
}

func (x *bodies) add(w *ecs.World, e ecs.Entity) {
	mesh, _ := ecs.Get[Mesh](w, e)
	if b := x.byEntity[e]; b == nil || b.Owner.mesh != mesh {
		x.remove(e)
		x.addAs(w, e, mesh)
	}
}

// addAs gives an entity a body in the shape of a mesh or, for nil, of its Collider.
func (x *bodies) addAs(w *ecs.World, e ecs.Entity, mesh *Mesh) {
	collider, _ := ecs.Get[Collider](w, e)
	shape := collider.shape()
	if mesh != nil {
		shape = &mesh.box
	}
	if transform, ok := ecs.Get[components.Transform](w, e); ok && shape != nil {
		x.byEntity[e] = x.Add(bodyOwner{entity: e, mesh: mesh}, transform, shape)
		x.added++
	}
}

func (x *bodies) remove(e ecs.Entity) {
	if b := x.byEntity[e]; b != nil {
		delete(x.byEntity, e)
		x.Remove(b)
	}
}

// stillAttached reports whether a body's entity still has its collider. The hooks miss a removal
// that is under way when they are added, by a first query from a despawn callback.
func stillAttached(w *ecs.World, b *body) bool {
	if b.Owner.mesh != nil {
		mesh, _ := ecs.Get[Mesh](w, b.Owner.entity)
		return !b.Removed() && mesh == b.Owner.mesh
	}
	collider, _ := ecs.Get[Collider](w, b.Owner.entity)
	return !b.Removed() && collider.shape() == b.Collider
}

// candidates returns the bodies that a sweep may touch. The list is good until the next query.
func (x *bodies) candidates(w *ecs.World, s *spatial.Sweep) []*body {
	now := x.now(w)
	moved := !x.fresh || now != x.checked
	x.fresh, x.checked = true, now
	return x.Candidates(s, moved)
}

func (x *bodies) now(w *ecs.World) moment {
	now := moment{tick: w.Tick()}
	if c := x.side.Client; c != nil {
		now.step, now.view = c.Moment()
	}
	return now
}

// idOf returns an entity's NetID, and 0 if it or its world has no network.
func (x *bodies) idOf(e ecs.Entity) components.NetID {
	if x.side.State == nil {
		return 0
	}
	return core.IDOf(x.side.Entity(e))
}

// byNetID orders entities alike on both sides, each of which has its bodies in an order of its own.
func (x *bodies) byNetID(a, b ecs.Entity) int { return cmp.Compare(x.idOf(a), x.idOf(b)) }

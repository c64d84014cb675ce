package systems

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/spatial/grid"
)

const (
	// maxLoose is how many colliders every query tries one by one, which up to here is about as
	// quick as a grid. Past it they are all filed in the grid.
	maxLoose = 128
	// slack is how far a filed collider may move within a tick and still be found.
	slack = 2
	// drift is how far it may have moved by the start of a tick before it comes loose.
	drift = 1
)

// body is an entity that has a Collider and a Transform.
type body struct {
	entity    ecs.Entity
	transform *components.Transform
	collider  *Collider
	gone      bool

	// filed is set while the grid knows the body, as it was in filedAt and filedAs.
	filed   bool
	filedAt components.Transform
	filedAs Collider

	// net and last are set once the server keeps the body's history.
	net  *netstate.Entity
	last timeline.Sample
}

// colliderIndex is a world's bodies. Games write Transforms directly, so it has to look for moves.
type colliderIndex struct {
	state    *netstate.State
	byEntity map[ecs.Entity]*body
	// Each body that is not gone is in loose, or else in filed with its flag set. The grid's ids
	// are places in filed.
	loose, filed []*body
	grid         grid.Grid
	checked      moment
	fresh        bool

	ids   []int32
	found []*body
}

// moment changes whenever the engine may have moved things. The tick alone does not tell: a client
// may repeat one, and moves its interpolated entities in the middle.
type moment struct {
	tick, step components.Tick
	view       timeline.Time
}

// Reindex makes the next query look again at where every collider is. Only a world with more than
// 128 colliders needs it: after moving one over 2 units, to be sure of finding it in the same tick.
func Reindex(w *ecs.World) { ecs.Resource[colliderIndex](w).fresh = false }

func indexOf(w *ecs.World) *colliderIndex {
	x := ecs.Resource[colliderIndex](w)
	if x.byEntity == nil {
		x.watch(w)
	}
	return x
}

func (x *colliderIndex) watch(w *ecs.World) {
	x.state, x.byEntity = ecs.Resource[netstate.State](w), map[ecs.Entity]*body{}
	for e := range ecs.Each[Collider](w) {
		x.add(w, e)
	}
	ecs.OnAdd(w, func(e ecs.Entity, _ *Collider) { x.add(w, e) })
	ecs.OnAdd(w, func(e ecs.Entity, _ *components.Transform) { x.add(w, e) })
	ecs.OnRemove(w, func(e ecs.Entity, _ *Collider) { x.remove(e) })
	ecs.OnRemove(w, func(e ecs.Entity, _ *components.Transform) { x.remove(e) })
	w.OnDespawn(x.remove)
}

func (x *colliderIndex) add(w *ecs.World, e ecs.Entity) {
	collider, ok := ecs.Get[Collider](w, e)
	if !ok || x.byEntity[e] != nil {
		return
	}
	if transform, ok := ecs.Get[components.Transform](w, e); ok {
		b := &body{entity: e, transform: transform, collider: collider}
		x.byEntity[e], x.loose = b, append(x.loose, b)
	}
}

func (x *colliderIndex) remove(e ecs.Entity) {
	b := x.byEntity[e]
	if b == nil {
		return
	}
	delete(x.byEntity, e)
	b.gone, b.filed = true, false
	// A world that has stopped asking must not gather the dead.
	if len(x.loose)+len(x.filed) > 2*len(x.byEntity)+maxLoose {
		x.unfile()
	}
}

// holds reports whether a body's entity still has its collider. The hooks miss a removal that is
// under way when they are added, by a first query from a despawn callback.
func (x *colliderIndex) holds(w *ecs.World, b *body) bool {
	collider, _ := ecs.Get[Collider](w, b.entity)
	return !b.gone && collider == b.collider
}

// update readies the index for a query.
func (x *colliderIndex) update(w *ecs.World) {
	if len(x.filed) > 0 && len(x.byEntity) <= maxLoose {
		x.unfile()
	}
	if now := x.now(w); !x.fresh || now != x.checked {
		x.fresh, x.checked = true, now
		x.loosenMoved()
	}
	if len(x.loose) > maxLoose {
		x.unfile()
		if len(x.loose) > maxLoose {
			x.file()
		}
	}
}

func (x *colliderIndex) now(w *ecs.World) moment {
	now := moment{tick: w.Tick()}
	if c := x.state.Client; c != nil {
		now.step, now.view = c.Clock.Steps, c.Clock.View
	}
	return now
}

func (x *colliderIndex) loosenMoved() {
	for _, b := range x.filed {
		if b.filed && b.strayed() {
			b.filed, x.loose = false, append(x.loose, b)
		}
	}
}

func (b *body) strayed() bool {
	turned := b.transform.Rotation != b.filedAt.Rotation && b.collider.HalfSize != vec{}
	if turned || *b.collider != b.filedAs {
		return true
	}
	moved := b.transform.Position.Sub(b.filedAt.Position)
	return !(moved.Dot(moved) <= drift*drift)
}

// unfile makes every body loose, and forgets those that are gone.
func (x *colliderIndex) unfile() {
	x.loose = slices.DeleteFunc(x.loose, func(b *body) bool { return b.gone })
	for _, b := range x.filed {
		if b.filed {
			b.filed, x.loose = false, append(x.loose, b)
		}
	}
	x.filed = slices.Delete(x.filed, 0, len(x.filed))
}

// file moves the bodies, which are all loose, into the grid.
func (x *colliderIndex) file() {
	x.filed, x.loose = x.loose, x.filed
	x.grid.Reset(cellWidth(len(x.filed), func(i int) *Collider { return x.filed[i].collider }))
	for i, b := range x.filed {
		b.filed, b.filedAt, b.filedAs = true, *b.transform, *b.collider
		box := b.collider.bounds(b.transform).grown(slack + drift)
		x.grid.Add(int32(i), box.lo, box.hi)
	}
}

// cellWidth suits a grid to the usual size among n colliders, so that most cover few cells.
func cellWidth(n int, collider func(int) *Collider) float32 {
	var sample [15]float32
	for i := 0; i < len(sample) && n > 0; i++ {
		sample[i] = collider(i * n / len(sample)).reach()
	}
	slices.Sort(sample[:])
	return 3 * (sample[len(sample)/2] + slack + drift)
}

// candidates returns the bodies that a probe may touch. The list is good until the next query.
func (x *colliderIndex) candidates(w *ecs.World, p *probe) []*body {
	x.update(w)
	x.found = x.found[:0]
	for _, b := range x.loose {
		if !b.gone && p.mayTouch(b.collider, b.transform) {
			x.found = append(x.found, b)
		}
	}
	if len(x.filed) == 0 {
		return x.found
	}
	x.ids = x.grid.Along(p.From, p.To, p.Radius, x.ids[:0])
	for _, id := range x.ids {
		if b := x.filed[id]; b.filed && p.mayTouch(b.collider, b.transform) {
			x.found = append(x.found, b)
		}
	}
	return x.found
}

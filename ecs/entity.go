package ecs

import (
	"fmt"

	arche "github.com/mlange-42/arche/ecs"
)

// Entity is a handle to an entity of one world; any other world panics when given it. Compare
// handles with ==. A despawned entity's handle stays dead. The zero value is no entity, and is
// dead in every world.
type Entity struct {
	world *worldTag
	id    arche.Entity
}

// worldTag stands for a world by its address, so that a handle neither keeps the world in memory
// nor leads a printer into it.
type worldTag struct {
	// Functions are never deeply equal, so reflect.DeepEqual also tells two worlds' handles apart.
	distinct func()
}

func newWorldTag() *worldTag { return &worldTag{distinct: func() {}} }

// IsZero reports whether e is no entity.
func (e Entity) IsZero() bool { return e.world == nil }

// String returns "no entity", or a form such as "entity 7.2": an index, and the number of earlier
// entities that had that index.
func (e Entity) String() string {
	if e.IsZero() {
		return "no entity"
	}
	return fmt.Sprintf("entity %d.%d", e.id.ID(), e.id.Generation())
}

// GoString is the form for %#v, which would otherwise show an address.
func (e Entity) GoString() string { return "ecs.Entity(" + e.String() + ")" }

// entityState is what the world knows of an entity beside its components.
type entityState struct {
	despawning bool
	timers     []*timer
}

// Alive reports whether e has been spawned and not yet despawned.
func (w *World) Alive(e Entity) bool {
	if e.world != w.tag {
		e.mustBeZero()
		return false
	}
	return w.index.Alive(e.id)
}

func (e Entity) mustBeZero() {
	if !e.IsZero() {
		panic(fmt.Sprintf("ecs: %v belongs to another world (between worlds, refer to an entity by its NetID)", e))
	}
}

// Len returns the number of living entities.
func (w *World) Len() int { return w.alive }

// state returns a living entity's state. The pointer is good until the next Spawn.
func (w *World) state(e Entity) *entityState { return &w.states[e.id.ID()] }

// OnDespawn adds a hook that runs inside every [World.Despawn], while the entity is still alive.
// Hooks run in the order added, and may use the world freely. If one panics, the others still run
// and the entity is removed before the panic reaches the caller.
func (w *World) OnDespawn(f func(Entity)) { w.onDespawn = append(w.onDespawn, f) }

// Despawn removes an entity with its components, and cancels its timers. It does nothing if the
// entity is dead or already being despawned.
func (w *World) Despawn(e Entity) {
	if !w.Alive(e) || w.state(e).despawning {
		return
	}
	w.state(e).despawning = true
	defer w.destroy(e)
	runDespite(w.onDespawn, e)
}

// runDespite runs every hook, even after one panics: each may have an index of its own to clear.
func runDespite(hooks []func(Entity), e Entity) {
	if len(hooks) > 0 {
		defer runDespite(hooks[1:], e)
		hooks[0](e)
	}
}

func (w *World) destroy(e Entity) {
	w.cancelTimers(e)
	w.state(e).despawning = false
	mask := w.index.Mask(e.id)
	for _, c := range w.columns {
		if mask.Get(c.id) {
			w.retire(c, *w.slotOf(e.id, c))
		}
	}
	w.invalidate(e.id)
	w.index.RemoveEntity(e.id)
	w.alive--
}

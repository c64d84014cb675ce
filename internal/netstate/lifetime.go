package netstate

import (
	"fmt"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// create gives an entity its four components and makes it known by its NetID.
func (s *State) create(e *Entity, values ...ecs.Value) {
	e.Values = []*Value{newValue(e.Kind.Transform)}
	kind := &s.Kinds[e.Kind.Index]
	kind.entities = append(kind.entities, e)
	s.World.Spawn(append([]ecs.Value{
		ecs.With(ref{e}),
		ecs.With(components.NetworkIdentity{ID: e.ID, Kind: e.Kind.Name, Creator: e.Creator}),
		ecs.With(e.Owner),
		ecs.With(components.At(components.Vec3{})),
		ecs.With(components.RpcQueue{}),
	}, values...)...)
}

// link runs before any hook of the game's can see the new entity.
func (s *State) link(handle ecs.Entity, r *ref) {
	e := r.entity
	queue, _ := ecs.Get[components.RpcQueue](s.World, handle)
	e.Handle, e.Queue = handle, (*callqueue.Queue)(queue)
	e.Transform, _ = ecs.Get[components.Transform](s.World, handle)
	e.ownerComponent, _ = ecs.Get[components.Owner](s.World, handle)
	e.Values[0].Game = unsafe.Pointer(e.Transform)
	s.index.add(e)
}

// Announce runs the spawn callbacks.
func (s *State) Announce(e *Entity) {
	for _, f := range s.Kinds[e.Kind.Index].OnSpawn {
		if !e.Dead {
			s.Notify(e.Kind.Name+"'s OnSpawn", func() { f(e.Handle) })
		}
	}
}

// Despawn removes an entity, unless it is gone already.
func (s *State) Despawn(e *Entity, why DespawnReason) {
	if !e.Dead {
		e.Why, e.dismissed = why, true
		s.World.Despawn(e.Handle)
	}
}

func (s *State) watchWorld() {
	ecs.OnAdd(s.World, s.link)
	s.World.OnDespawn(s.despawning)
	keep[components.NetworkIdentity](s, "NetworkIdentity")
	keep[components.Owner](s, "Owner")
	keep[components.Transform](s, "Transform")
	keep[components.RpcQueue](s, "RpcQueue")
	for _, c := range s.Registry.Components[1:] {
		c.Storage.Watch(s.World, func(handle ecs.Entity, game unsafe.Pointer) { s.reshape(handle, c, game) })
	}
}

func keep[T any](s *State, name string) {
	ecs.OnRemove(s.World, func(handle ecs.Entity, _ *T) {
		if e := s.Entity(handle); e != nil {
			registry.Panicf("every networked entity keeps its %s: despawn entity %d instead of removing it", name, e.ID)
		}
	})
}

// reshape follows the game adding a replicated component or, with nil, removing one.
func (s *State) reshape(handle ecs.Entity, c *registry.Component, game unsafe.Pointer) {
	e := s.Entity(handle)
	if e == nil {
		return
	}
	v := e.Value(c)
	if v == nil && game == nil {
		return // a client's own, or one that a hook removes before this has heard of it
	}
	if s.Server != nil {
		s.Server.Reshaped.Add(e.Slot)
		if v == nil {
			v = newValue(c)
			v.Regrant()
			e.insert(v)
		} else if game == nil {
			e.remove(v)
		}
	}
	if v != nil {
		v.Game = game
	}
}

func (s *State) despawning(handle ecs.Entity) {
	e := s.Entity(handle)
	if e == nil {
		return
	}
	if s.Client != nil && !e.dismissed {
		s.Fault("Despawning a "+e.Kind.Name, fmt.Errorf("entity %d is now missing from this client's replica: only the server despawns, so ask it with a call", e.ID))
	}
	kind := &s.Kinds[e.Kind.Index]
	for _, f := range kind.OnDespawn {
		s.Notify(e.Kind.Name+"'s OnDespawn", func() { f(handle, e.Why) })
	}
	if s.Server != nil {
		// Observers get the final state, whose storage the world is about to reuse.
		s.Capture(e, s.Server.Now)
		s.Server.Dying = append(s.Server.Dying, e)
	}
	transform, queue := *e.Transform, *e.Queue
	e.Dead, e.Transform, e.Queue = true, &transform, &queue
	for _, v := range e.Values {
		v.Game = nil
	}
	kind.dead++
	s.index.remove(e)
}

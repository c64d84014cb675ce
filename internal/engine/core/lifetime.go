package core

import (
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// DespawnReason says why an entity goes from a world.
type DespawnReason uint8

// The reasons for a despawn.
const (
	Destroyed DespawnReason = iota
	OutOfView
	Disconnected
	Withdrawn
)

// The four components of every networked entity, and its ref. [State.link] fills them in, so a spawn allocates none.
var blankComponents = [...]ecs.Value{
	ecs.With(ref{}), ecs.With(components.NetworkIdentity{}), ecs.With(components.Owner{}),
	ecs.With(components.At(components.Vec3{})), ecs.With(components.RpcQueue{}),
}

// creation is the entity that is being put in the world.
type creation struct {
	entity *Entity
	// fromValues is set if its components are to be decoded from its Values.
	fromValues bool
}

// Create puts an entity in the world with its four components, and makes it known by its NetID.
// It must have the value of its Transform already.
func (s *State) Create(e *Entity, values ...ecs.Value) { s.create(creation{e, false}, values) }

// CreateFromValues is Create for an entity whose Values hold its components.
func (s *State) CreateFromValues(e *Entity) {
	var room [8]ecs.Value
	values := room[:0]
	for _, v := range e.Values[1:] {
		values = append(values, v.Blank)
	}
	s.create(creation{e, true}, values)
}

func (s *State) create(c creation, values []ecs.Value) {
	e, kind := c.entity, &s.Kinds[c.entity.Kind.Index]
	kind.entities = append(kind.entities, e)
	if e.Kind.Attachable {
		e.Rig = &Rig{}
	}
	var room [16]ecs.Value
	s.creating = c
	s.World.Spawn(append(append(append(room[:0], blankComponents[:]...), e.Kind.Level.Shape()), values...)...)
}

func (s *State) watchWorld() {
	ecs.OnAdd(s.World, s.link)
	if s.Registry.Builtin.Attachment != nil {
		s.watchAttachments()
	}
	forbidRemoval[components.NetworkIdentity](s, "NetworkIdentity")
	forbidRemoval[components.Owner](s, "Owner")
	forbidRemoval[components.Transform](s, "Transform")
	forbidRemoval[components.RpcQueue](s, "RpcQueue")
}

// link runs before any hook of the game's can see the new entity.
func (s *State) link(handle ecs.Entity, r *ref) {
	c, e := s.creating, s.creating.entity
	s.creating, *r = creation{}, ref{e, e.ID}
	identity, _ := ecs.Get[components.NetworkIdentity](s.World, handle)
	queue, _ := ecs.Get[components.RpcQueue](s.World, handle)
	e.Handle, e.Queue = handle, (*callqueue.Queue)(queue)
	e.Transform, _ = ecs.Get[components.Transform](s.World, handle)
	e.ownerComponent, _ = ecs.Get[components.Owner](s.World, handle)
	*identity, *e.ownerComponent, e.Values[0].Game = e.Identity(), e.Owner, unsafe.Pointer(e.Transform)
	for i := 0; c.fromValues && i < len(e.Values); i++ {
		v := e.Values[i]
		if i > 0 {
			v.Game = v.Storage.Get(s.World, handle)
		}
		_, _ = v.Codec.Decode(v.Bytes(), v.Game)
	}
	if e.ID != 0 {
		s.index.add(e)
	}
}

// Identify gives a predicted entity the identity that the server has given it.
func (s *State) Identify(e *Entity, id components.NetID, creator components.Owner, since components.Tick) {
	e.ID, e.Creator, e.Since = id, creator, since
	ecs.Set(s.World, e.Handle, e.Identity())
	ecs.Set(s.World, e.Handle, ref{e, id})
	s.index.add(e)
}

func forbidRemoval[T any](s *State, name string) {
	ecs.OnRemove(s.World, func(handle ecs.Entity, _ *T) {
		if e := s.Entity(handle); e != nil {
			registry.Panicf("every networked entity keeps its %s: despawn entity %d instead of removing it", name, e.ID)
		}
	})
}

// NotifySpawn runs an entity's spawn callbacks.
func (s *State) NotifySpawn(e *Entity) {
	for _, f := range s.Kinds[e.Kind.Index].OnSpawn {
		if !e.Dead {
			s.Notify(e.Kind.Name+"'s OnSpawn", func() { f(e.Handle) })
		}
	}
}

// Despawn removes an entity from the world, unless it is gone already. The side's despawn hook then
// calls [State.NotifyDespawn] and [State.Retire], as it does when the game despawns.
func (s *State) Despawn(e *Entity, why DespawnReason) {
	if !e.Dead {
		e.why = why
		s.World.Despawn(e.Handle)
	}
}

// NotifyDespawn runs an entity's despawn callbacks.
func (s *State) NotifyDespawn(e *Entity) {
	for _, f := range s.Kinds[e.Kind.Index].OnDespawn {
		s.Notify(e.Kind.Name+"'s OnDespawn", func() { f(e.Handle, e.why) })
	}
}

// Retire marks an entity dead, and detaches it from the storage that the world is about to reuse.
func (s *State) Retire(e *Entity) {
	last := &struct {
		components.Transform
		callqueue.Queue
	}{*e.Transform, *e.Queue}
	e.Dead, e.Transform, e.Queue = true, &last.Transform, &last.Queue
	ecs.Set(s.World, e.Handle, ref{})
	for _, v := range e.Values {
		v.Game = nil
	}
	s.Kinds[e.Kind.Index].dead++
	if e.Rig != nil {
		e.Rig.attachment = nil
		s.Relink(e)
	}
	if e.ID != 0 {
		s.index.remove(e)
	}
}

package core

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Entity is what both sides know of a networked entity. Each side embeds it in a record of its own.
type Entity struct {
	// ID is 0 for an entity that a client has predicted and the server has not confirmed.
	ID components.NetID
	// Since is the tick in which the entity came to this world.
	Since  components.Tick
	Handle ecs.Entity
	// Slot is the place of the side's record in its [Slots].
	Slot int
	Kind *registry.Kind
	// Tick dates the entity's values: the last change on the server, the newest state on a client.
	Tick           components.Tick
	Creator, Owner components.Owner
	Holder         components.PeerID
	// Dead is set once the game can no longer see the entity.
	Dead bool
	// why is the reason that the despawn callbacks get.
	why DespawnReason
	// StepsItself is set if the step function of its kind runs for it, and listed while it is in [State.Stepped].
	StepsItself, listed bool
	// composing is set while its place is being worked out.
	composing bool

	// Transform and Queue point to the components, and to copies of them once the entity is dead.
	Transform *components.Transform
	Queue     *callqueue.Queue
	// Values holds the replicated components by ascending index, so the Transform is first.
	Values []*Value
	Inputs []*InputBuffer
	// Motion is the recent poses in the world of an interpolated entity. The server keeps them only
	// in a game with attachments.
	Motion timeline.Motion
	// Rig is set for an entity of an attachable kind.
	Rig *Rig

	ownerComponent *components.Owner
}

// ref is the component that leads from an ECS entity to its [Entity]. It is zero once that is dead.
// It repeats the NetID, so that a handler which asks for it reads no cold Entity.
type ref struct {
	entity *Entity
	id     components.NetID
}

func (s *State) refOf(handle ecs.Entity) ref {
	if r, ok := ecs.Get[ref](s.World, handle); ok {
		return *r
	}
	return ref{}
}

// Entity returns the live networked entity with this handle, or nil.
func (s *State) Entity(handle ecs.Entity) *Entity { return s.refOf(handle).entity }

// NetID returns that of the live networked entity with this handle, or 0.
func (s *State) NetID(handle ecs.Entity) components.NetID { return s.refOf(handle).id }

// Entities returns the live entities that the server knows, in the order of their NetIDs.
func (s *State) Entities() []*Entity {
	var all []*Entity
	for i := range s.Kinds {
		all = slices.AppendSeq(all, s.Kinds[i].All())
	}
	all = slices.DeleteFunc(all, func(e *Entity) bool { return e.ID == 0 })
	slices.SortFunc(all, func(a, b *Entity) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// EntityCount returns the number of live entities.
func (s *State) EntityCount() (n int) {
	for i := range s.Kinds {
		n += s.Kinds[i].Len()
	}
	return n
}

// IDOf returns an entity's NetID, and 0 for nil.
func IDOf(e *Entity) components.NetID {
	if e == nil {
		return 0
	}
	return e.ID
}

// Identity returns what the entity's NetworkIdentity component should hold.
func (e *Entity) Identity() components.NetworkIdentity {
	return components.NetworkIdentity{ID: e.ID, Kind: e.Kind.Name, Creator: e.Creator}
}

// Value returns the entity's value of a component, or nil.
func (e *Entity) Value(c *registry.Component) *Value {
	for _, v := range e.Values {
		if v.Component == c {
			return v
		}
	}
	return nil
}

// Insert adds a value, and returns its place in Values.
func (e *Entity) Insert(v *Value) int {
	at, _ := slices.BinarySearchFunc(e.Values, v.Index, func(v *Value, index int) int { return cmp.Compare(v.Index, index) })
	e.Values = slices.Insert(e.Values, at, v)
	return at
}

// Remove takes out one of the entity's values, and returns the place that it had in Values.
func (e *Entity) Remove(v *Value) int {
	at := slices.Index(e.Values, v)
	e.Values = slices.Delete(e.Values, at, at+1)
	return at
}

// OwnedBy reports whether a client is the owner.
func (e *Entity) OwnedBy(peer components.PeerID) bool {
	return peer != 0 && e.Owner == components.OwnedBy(peer)
}

// Writer returns the client that may write a value, or 0.
func (e *Entity) Writer(v *Value) components.PeerID {
	switch {
	case v.OwnerWrites:
		peer, _ := e.Owner.Peer()
		return peer
	case v.IsTransform():
		return e.Holder
	default:
		return 0
	}
}

// SetOwner changes the owner, whose inputs go with it.
func (e *Entity) SetOwner(owner components.Owner) {
	e.Owner, *e.ownerComponent, e.Inputs = owner, owner, nil
}

// RestoreOwner undoes a game's direct write to the Owner component, and reports whether there was one.
func (e *Entity) RestoreOwner() bool {
	if *e.ownerComponent == e.Owner {
		return false
	}
	*e.ownerComponent = e.Owner
	return true
}

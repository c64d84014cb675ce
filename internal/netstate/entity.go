package netstate

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Entity is the network's side of an entity.
type Entity struct {
	ID     components.NetID
	Handle ecs.Entity
	// Since is the tick in which the entity came to this world.
	Since components.Tick
	// Tick is that of its last change on the server, and that of the state held on a client.
	Tick           components.Tick
	Kind           *registry.Kind
	Creator, Owner components.Owner
	Holder         components.PeerID
	// Dead is set once the game can no longer see the entity.
	Dead bool
	// Why it goes, for the despawn callbacks.
	Why DespawnReason

	// Transform and Queue are the components, and copies of them once the entity is dead.
	Transform *components.Transform
	Queue     *callqueue.Queue
	// Values is the replicated components by index, so the Transform is first.
	Values []*Value
	Drives []*Drive

	// The server's.
	Slot      int
	Group     uint32
	Transfer  registry.Transfer
	HeldUntil components.Tick
	Buffered  []callqueue.Call

	// A client's.
	Prediction *timeline.Prediction
	Motion     timeline.Motion
	// CalledAt is the last step in which a reliable call on the entity left.
	CalledAt components.Tick

	ownerComponent *components.Owner
	singledOut     bool // some peer was told to see it, or not to
	dismissed      bool // the engine despawns it, not the game
	steered        bool // this client moved it when the last sample came
	delta          deltaCache
}

// DespawnReason says why an entity goes.
type DespawnReason uint8

// The reasons.
const (
	Destroyed DespawnReason = iota
	OutOfView
	Disconnected
)

// ref is the component that leads from an entity to its network side.
type ref struct{ entity *Entity }

// Entity returns the network side of a live entity, or nil.
func (s *State) Entity(handle ecs.Entity) *Entity {
	if r, ok := ecs.Get[ref](s.World, handle); ok && !r.entity.Dead {
		return r.entity
	}
	return nil
}

// Entities returns the live entities in the order of their NetIDs.
func (s *State) Entities() []*Entity {
	var all []*Entity
	for i := range s.Kinds {
		all = slices.AppendSeq(all, s.Kinds[i].All())
	}
	slices.SortFunc(all, func(a, b *Entity) int { return cmp.Compare(a.ID, b.ID) })
	return all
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

func (e *Entity) insert(v *Value) {
	at, _ := slices.BinarySearchFunc(e.Values, v.Index, func(v *Value, index int) int { return cmp.Compare(v.Index, index) })
	e.Values = slices.Insert(e.Values, at, v)
}

func (e *Entity) remove(gone *Value) {
	e.Values = slices.DeleteFunc(e.Values, func(v *Value) bool { return v == gone })
}

// Kind is one world's entities of a kind, and the game's callbacks for them.
type Kind struct {
	OnSpawn   []func(ecs.Entity)
	OnDespawn []func(ecs.Entity, DespawnReason)
	OnOwner   []func(e ecs.Entity, was, now components.Owner)
	OnHolder  []func(e ecs.Entity, was, now components.PeerID)
	// Grant decides a client's request for ownership.
	Grant func(ecs.Entity, components.PeerID) bool

	entities []*Entity
	dead     int
}

// All yields the live entities in the order in which they came. It passes over those that the
// loop despawns, and does not visit those that it spawns.
func (k *Kind) All() iter.Seq[*Entity] {
	return func(yield func(*Entity) bool) {
		for _, e := range k.entities {
			if !e.Dead && !yield(e) {
				return
			}
		}
	}
}

// Len returns the number of live entities.
func (k *Kind) Len() int { return len(k.entities) - k.dead }

// sweep waits for a quarter to be dead, so that a despawn costs the same among many entities as
// among few. It makes a new list, since a loop that steps the match may be walking the old one.
func (k *Kind) sweep() {
	if k.dead*4 > len(k.entities) {
		k.entities, k.dead = slices.Collect(k.All()), 0
	}
}

package core

import (
	"iter"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
)

// Kind is one world's entities of a kind, and the game's callbacks for them.
type Kind struct {
	OnSpawn   []func(ecs.Entity)
	OnDespawn []func(ecs.Entity, DespawnReason)
	OnOwner   []func(e ecs.Entity, was, now components.Owner)
	OnHolder  []func(e ecs.Entity, was, now components.PeerID)
	// Simulate, if set, steps each entity in every tick.
	Simulate func(Step)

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

// NotifyOwner runs the callbacks for a change of an entity's owner.
func (s *State) NotifyOwner(e *Entity, was, now components.Owner) {
	NotifyChange(s, e.Kind.Name, "'s OnOwnerChange", s.Kinds[e.Kind.Index].OnOwner, e, was, now)
}

// NotifyHolder runs the callbacks for a change of a shared entity's holder.
func (s *State) NotifyHolder(e *Entity, was, now components.PeerID) {
	NotifyChange(s, e.Kind.Name, "'s OnHolderChange", s.Kinds[e.Kind.Index].OnHolder, e, was, now)
}

// NotifyChange runs callbacks for a change of an entity, until one despawns it. The subject and the
// suffix name them in the log.
func NotifyChange[T any](s *State, subject, suffix string, callbacks []func(ecs.Entity, T, T), e *Entity, was, now T) {
	for _, f := range callbacks {
		if !e.Dead {
			s.Notify(subject+suffix, func() { f(e.Handle, was, now) })
		}
	}
}

package ecs

import "slices"

// Get returns e's component of type T, or nil and false if e has none or is dead. The pointer is
// good until the component is removed.
func Get[T any](w *World, e Entity) (*T, bool) {
	s := find[store[T]](&w.stores)
	if !w.Alive(e) || s == nil {
		return nil, false
	}
	slot := w.slotOf(e.id, &s.column)
	if slot == nil {
		return nil, false
	}
	return s.at(*slot), true
}

// Has reports whether e is alive and has a component of type T.
func Has[T any](w *World, e Entity) bool {
	_, ok := Get[T](w, e)
	return ok
}

// Set adds a component to e, or overwrites the one it has in place, and returns its address.
// If e is dead, it changes nothing and returns nil.
func Set[T any](w *World, e Entity, v T) *T {
	if !w.Alive(e) {
		return nil
	}
	s := storeOf[T](w)
	if slot := w.slotOf(e.id, &s.column); slot != nil {
		p := s.at(*slot)
		*p = v
		return p
	}
	slot := s.allocate()
	*s.at(slot) = v
	w.invalidate(e.id)
	w.index.Add(e.id, s.alone...)
	*w.slotOf(e.id, &s.column) = slot
	w.invalidate(e.id)
	s.added(w, e, slot)
	return s.at(slot)
}

// Remove takes away e's component of type T. It does nothing if e has none or is dead.
func Remove[T any](w *World, e Entity) {
	s := find[store[T]](&w.stores)
	if !w.Alive(e) || s == nil {
		return
	}
	at := w.slotOf(e.id, &s.column)
	if at == nil || slices.Contains(s.removing, *at) {
		return
	}
	slot := *at
	s.removing = append(s.removing, slot)
	defer s.detach(w, e, slot)
	s.notify(s.onRemove, w, e, slot)
}

// detach ends a Remove, unless a hook has despawned the entity.
func (s *store[T]) detach(w *World, e Entity, slot uint32) {
	s.removing = s.removing[:len(s.removing)-1]
	if w.holds(e, &s.column, slot) {
		w.retire(&s.column, slot)
		w.invalidate(e.id)
		w.index.Remove(e.id, s.alone...)
		w.invalidate(e.id)
	}
}

// OnAdd adds a hook that runs after an entity gains a T, by [Set] or [World.Spawn], but not when a
// T is overwritten. Hooks run in the order added, and may use the world freely. If one removes the
// component or despawns the entity, the rest are skipped.
func OnAdd[T any](w *World, f func(Entity, *T)) {
	s := storeOf[T](w)
	s.onAdd = append(s.onAdd, f)
}

// OnRemove adds a hook that runs before [Remove] takes a T away. It does not run for a despawn:
// see [World.OnDespawn]. Hooks run in the order added, and may use the world freely, but cannot
// stop the removal, even by panicking. If one despawns the entity, the rest are skipped.
func OnRemove[T any](w *World, f func(Entity, *T)) {
	s := storeOf[T](w)
	s.onRemove = append(s.onRemove, f)
}

func (s *store[T]) added(w *World, e Entity, slot uint32) { s.notify(s.onAdd, w, e, slot) }

func (s *store[T]) notify(hooks []func(Entity, *T), w *World, e Entity, slot uint32) {
	for _, hook := range hooks {
		if !w.holds(e, &s.column, slot) {
			return
		}
		hook(e, s.at(slot))
	}
}

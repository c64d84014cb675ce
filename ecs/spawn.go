package ecs

import "slices"

// Value is a component's first value, for [World.Spawn]. Make one with [With]. It can be used many
// times and in any world. The zero Value adds nothing.
type Value struct {
	value initialValue
}

// With wraps a component for [World.Spawn]. The copy is shallow: entities spawned from one Value
// share whatever it points to.
func With[T any](v T) Value { return Value{&valueOf[T]{v}} }

// Set gives an existing entity the component, as the function [Set] does. It is for code that is handed
// Values and does not know their types, as the engine is when it replays a predicted spawn.
func (v Value) Set(w *World, e Entity) {
	if v.value != nil {
		v.value.set(w, e)
	}
}

type initialValue interface {
	componentType
	copyTo(w *World, slot uint32)
	set(w *World, e Entity)
}

type valueOf[T any] struct{ v T }

func (*valueOf[T]) column(w *World) *column { return &storeOf[T](w).column }

func (v *valueOf[T]) copyTo(w *World, slot uint32) { *storeOf[T](w).at(slot) = v.v }

func (v *valueOf[T]) set(w *World, e Entity) { Set(w, e, v.v) }

// part is one component of an entity that is being spawned.
type part struct {
	value  initialValue
	column *column
	slot   uint32
}

// Spawn makes an entity with the given components. A later value overrides an earlier one of the
// same type. [OnAdd] hooks run once all are in place, in the order in which the types first appear.
func (w *World) Spawn(values ...Value) Entity {
	var onStack [12]part
	parts := w.appendParts(onStack[:0], values)
	e := w.create(parts)
	for _, p := range parts {
		p.column.values.added(w, e, p.slot)
	}
	return e
}

func (w *World) appendParts(parts []part, values []Value) []part {
	for _, v := range values {
		if v.value == nil {
			continue
		}
		c := v.value.column(w)
		if i := slices.IndexFunc(parts, func(p part) bool { return p.column == c }); i >= 0 {
			parts[i].value = v.value
		} else {
			parts = append(parts, part{value: v.value, column: c})
		}
	}
	return parts
}

// create makes the entity and fills in each part's slot.
func (w *World) create(parts []part) Entity {
	w.spawnIDs = w.spawnIDs[:0]
	for _, p := range parts {
		w.spawnIDs = append(w.spawnIDs, p.column.id)
	}
	id := w.index.NewEntity(w.spawnIDs...)
	for int(id.ID()) >= len(w.states) {
		w.states = append(w.states, entityState{})
	}
	for i := range parts {
		p := &parts[i]
		p.slot = p.column.values.allocate()
		p.value.copyTo(w, p.slot)
		*w.slotOf(id, p.column) = p.slot
	}
	w.alive++
	w.invalidate(id)
	return Entity{w.tag, id}
}

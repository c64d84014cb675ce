package ecs

import (
	"fmt"
	"reflect"

	arche "github.com/mlange-42/arche/ecs"
)

const (
	// maxComponentTypes is the most that arche can lay out in one world. A further type panics.
	maxComponentTypes = 240
	// pageSize is how many values are allocated together. Pages never move, so values don't.
	pageSize = 128
)

// store holds every T of a world. arche moves its own storage as raw bytes, which hides pointers
// from the garbage collector and changes addresses, so it is given only a slotNumber.
type store[T any] struct {
	column
	pages    []*[pageSize]T
	issued   uint32   // slots below this have been used
	free     []uint32 // zeroed, and ready for another entity
	removing []uint32 // slots whose OnRemove hooks are running
	onAdd    []func(Entity, *T)
	onRemove []func(Entity, *T)
}

// slotNumber is the component that arche holds for a T. The parameter makes each a distinct type.
type slotNumber[T any] uint32

// column is the part of a store that does not depend on its type.
type column struct {
	id      arche.ID
	alone   []arche.ID // just id, so that passing it to arche does not allocate
	retired []uint32   // slots given up in this tick, to which a game may still hold pointers
	queries []*query   // those that yield this type first
	values  interface {
		allocate() uint32
		recycle()
		added(w *World, e Entity, slot uint32)
	}
}

// componentType names a type without naming a world.
type componentType interface {
	column(w *World) *column
}

// storeOf returns the store for T, making it at first use.
func storeOf[T any](w *World) *store[T] {
	if s := find[store[T]](&w.stores); s != nil {
		return s
	}
	if len(w.columns) == maxComponentTypes {
		panic(fmt.Sprintf("ecs: no room for component %v: a world holds at most %d component types (merge some into one struct)",
			reflect.TypeFor[T](), maxComponentTypes))
	}
	s := &store[T]{}
	s.id, s.values = arche.ComponentID[slotNumber[T]](&w.index), s
	s.alone = []arche.ID{s.id}
	w.stores.insert(s)
	w.columns = append(w.columns, &s.column)
	return s
}

func (s *store[T]) at(slot uint32) *T { return &s.pages[slot/pageSize][slot%pageSize] }

func (s *store[T]) allocate() uint32 {
	if last := len(s.free) - 1; last >= 0 {
		slot := s.free[last]
		s.free = s.free[:last]
		return slot
	}
	if s.issued%pageSize == 0 {
		s.pages = append(s.pages, new([pageSize]T))
	}
	s.issued++
	return s.issued - 1
}

func (w *World) retire(c *column, slot uint32) {
	if len(c.retired) == 0 {
		w.retiring = append(w.retiring, c)
	}
	c.retired = append(c.retired, slot)
}

// recycle frees the retired slots, and whatever their values pointed to.
func (s *store[T]) recycle() {
	var zero T
	for _, slot := range s.retired {
		*s.at(slot) = zero
	}
	s.free = append(s.free, s.retired...)
	s.retired = s.retired[:0]
}

// slotOf returns where arche keeps a living entity's slot number, or nil if it has no such
// component. The pointer is good until the next structural change.
func (w *World) slotOf(id arche.Entity, c *column) *uint32 {
	return (*uint32)(w.index.GetUnchecked(id, c.id))
}

// holds reports whether e still has the very component that was put in slot.
func (w *World) holds(e Entity, c *column, slot uint32) bool {
	if !w.index.Alive(e.id) {
		return false
	}
	now := w.slotOf(e.id, c)
	return now != nil && *now == slot
}

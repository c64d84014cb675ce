package spatial

import (
	"iter"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/spatial/grid"
)

const (
	// maxUnindexed is how many bodies every query tries one by one, which up to here is about as
	// quick as a grid. Past it they all go in the grid.
	maxUnindexed = 128
	// slack is how far a body in the grid may move between two looks for moved bodies and still be found.
	slack = 2
	// drift is how far a body may have moved, at such a look, before it is taken out of the grid.
	drift = 1
)

// Body is a collider at a place. Its user may write through both pointers at any time.
type Body[T any] struct {
	Owner     T
	Transform *components.Transform
	Collider  *Collider

	removed bool
	// indexed is set while the grid knows the body, as it was in indexedAt and indexedAs.
	indexed   bool
	indexedAt components.Transform
	indexedAs Collider
}

// Removed reports whether the body has left its index.
func (b *Body[T]) Removed() bool { return b.removed }

// Index finds the bodies near a sweep. The zero value is empty.
type Index[T any] struct {
	// Each body is in unindexed, or else in indexed with its flag set. Both lists may also hold
	// removed bodies. The grid's ids are places in indexed.
	unindexed, indexed []*Body[T]
	count              int
	grid               grid.Grid
	// wanted is the layers that queries have chosen, and wantsAll is set once one has chosen all. The
	// grid leaves out bodies in no such layer, so a crowd that nobody looks for costs it nothing.
	wanted   uint32
	wantsAll bool

	ids   []int32
	found []*Body[T]
}

// Add puts in a body.
func (x *Index[T]) Add(owner T, at *components.Transform, c *Collider) *Body[T] {
	b := &Body[T]{Owner: owner, Transform: at, Collider: c}
	x.unindexed = append(x.unindexed, b)
	x.count++
	return b
}

// Remove takes out a body.
func (x *Index[T]) Remove(b *Body[T]) {
	b.removed, b.indexed = true, false
	x.count--
	// An index that is no longer queried must not gather removed bodies.
	if len(x.unindexed)+len(x.indexed) > 2*x.count+maxUnindexed {
		x.clearGrid()
	}
}

// All yields the bodies.
func (x *Index[T]) All() iter.Seq[*Body[T]] {
	return func(yield func(*Body[T]) bool) {
		for _, b := range x.indexed {
			if b.indexed && !yield(b) {
				return
			}
		}
		for _, b := range x.unindexed {
			if !b.removed && !yield(b) {
				return
			}
		}
	}
}

// Candidates returns the bodies that a sweep may touch. The list is good until the next query.
// If moved is set it first looks for bodies that are no longer where the grid has them.
func (x *Index[T]) Candidates(s *Sweep, moved bool) []*Body[T] {
	if !x.wantsAll && (s.layers == 0 || s.layers&^x.wanted != 0) {
		x.wanted, x.wantsAll = x.wanted|s.layers, s.layers == 0
		x.clearGrid()
	}
	x.update(moved)
	x.found = x.found[:0]
	for _, b := range x.unindexed {
		if !b.removed && s.MayTouch(b.Collider, b.Transform) {
			x.found = append(x.found, b)
		}
	}
	if len(x.indexed) == 0 {
		return x.found
	}
	x.ids = x.grid.Along(s.From, s.To, s.Reach, x.ids[:0])
	for _, id := range x.ids {
		if b := x.indexed[id]; b.indexed && s.MayTouch(b.Collider, b.Transform) {
			x.found = append(x.found, b)
		}
	}
	return x.found
}

func (x *Index[T]) update(moved bool) {
	if len(x.indexed) > 0 && x.count <= maxUnindexed {
		x.clearGrid()
	}
	if moved {
		for _, b := range x.indexed {
			if b.indexed && (*b.Collider != b.indexedAs || x.wants(b) && b.strayed()) {
				b.indexed, x.unindexed = false, append(x.unindexed, b)
			}
		}
	}
	if len(x.unindexed) > maxUnindexed {
		x.clearGrid()
		if len(x.unindexed) > maxUnindexed {
			x.fillGrid()
		}
	}
}

func (x *Index[T]) wants(b *Body[T]) bool { return x.wantsAll || b.indexedAs.Layers&x.wanted != 0 }

func (b *Body[T]) strayed() bool {
	turned := b.Transform.Rotation != b.indexedAt.Rotation && b.Collider.HalfSize != vec{}
	if turned {
		return true
	}
	moved := b.Transform.Position.Sub(b.indexedAt.Position)
	return !(moved.Dot(moved) <= drift*drift)
}

// clearGrid makes every body unindexed, and forgets the removed ones.
func (x *Index[T]) clearGrid() {
	x.unindexed = slices.DeleteFunc(x.unindexed, (*Body[T]).Removed)
	for _, b := range x.indexed {
		if b.indexed {
			b.indexed, x.unindexed = false, append(x.unindexed, b)
		}
	}
	x.indexed = slices.Delete(x.indexed, 0, len(x.indexed))
}

// fillGrid moves the bodies, which are all unindexed, into the grid.
func (x *Index[T]) fillGrid() {
	x.indexed, x.unindexed = x.unindexed, x.indexed
	x.grid.Reset(CellWidth(len(x.indexed), func(i int) *Collider { return x.indexed[i].Collider }))
	for i, b := range x.indexed {
		b.indexed, b.indexedAt, b.indexedAs = true, *b.Transform, *b.Collider
		if x.wants(b) {
			box := b.Collider.bounds(b.Transform).Grown(slack + drift)
			x.grid.Add(int32(i), box.Lo, box.Hi)
		}
	}
}

// CellWidth suits a grid to the usual size among n colliders, so that most cover few cells.
func CellWidth(n int, collider func(int) *Collider) float32 {
	var sample [15]float32
	for i := 0; i < len(sample) && n > 0; i++ {
		sample[i] = collider(i * n / len(sample)).Reach()
	}
	slices.Sort(sample[:])
	return 3 * (sample[len(sample)/2] + slack + drift)
}

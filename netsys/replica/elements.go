package replica

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/align"
)

// ElementOp is what has happened to an element of a collection.
type ElementOp uint8

// What can happen to an element.
const (
	Added ElementOp = iota + 1
	Changed
	Removed
)

func (op ElementOp) String() string {
	switch op {
	case Added:
		return "added"
	case Changed:
		return "changed"
	case Removed:
		return "removed"
	default:
		return fmt.Sprintf("ElementOp(%d)", uint8(op))
	}
}

// ElementChange is one difference between two values of a collection.
type ElementChange[K, V any] struct {
	Op ElementOp
	// Key is a map's key, or an index into the list as the changes before this one have left it.
	Key K
	// Was is zero for an added element, and Now for a removed one.
	Was, Now V
}

// OnSliceChange adds a client's callback for each element that is added to, changed in or removed
// from the slice that field picks out of a component. Elements that only shift are not reported, so
// a log that scrolls gives one removal and one addition. It runs when [Component.OnChange] does.
func OnSliceChange[T, V any](w *ecs.World, c *Component[T], field func(*T) []V, f func(ecs.Entity, ElementChange[int, V])) {
	onElements(w, c, f, func(was, now *T) iter.Seq[ElementChange[int, V]] {
		return listChanges(field(was), field(now), true)
	})
}

// OnArrayChange is [OnSliceChange] for slots that stay in their places: it compares index by index.
// For an array, field returns a slice of it.
func OnArrayChange[T, V any](w *ecs.World, c *Component[T], field func(*T) []V, f func(ecs.Entity, ElementChange[int, V])) {
	onElements(w, c, f, func(was, now *T) iter.Seq[ElementChange[int, V]] {
		return listChanges(field(was), field(now), false)
	})
}

// OnMapChange is [OnSliceChange] for a map. Keys are reported in ascending order.
func OnMapChange[T any, K cmp.Ordered, V any](w *ecs.World, c *Component[T], field func(*T) map[K]V, f func(ecs.Entity, ElementChange[K, V])) {
	onElements(w, c, f, func(was, now *T) iter.Seq[ElementChange[K, V]] { return mapChanges(field(was), field(now)) })
}

func onElements[T, K, V any](w *ecs.World, c *Component[T], f func(ecs.Entity, ElementChange[K, V]), changes func(was, now *T) iter.Seq[ElementChange[K, V]]) {
	side, name := c.in(w), c.decl.Name+"'s callback for an element"
	onChange(side, c.decl, func(e ecs.Entity, was, now T) {
		for change := range changes(&was, &now) {
			if !w.Alive(e) {
				return
			}
			side.Notify(name, func() { f(e, change) })
		}
	})
}

func listChanges[V any](was, now []V, mayShift bool) iter.Seq[ElementChange[int, V]] {
	equal := func(i, j int) bool { return reflect.DeepEqual(&was[i], &now[j]) }
	splices := align.AtEnd(nil, len(was), len(now))
	if mayShift {
		splices = align.Lists(nil, len(was), len(now), equal)
	}
	return func(yield func(ElementChange[int, V]) bool) {
		at := 0
		for i, j := range align.Pairs(splices, len(now)) {
			var change ElementChange[int, V]
			switch {
			case j == align.None:
				change = ElementChange[int, V]{Op: Removed, Key: at, Was: was[i]}
			case i == align.None:
				change = ElementChange[int, V]{Op: Added, Key: j, Now: now[j]}
			case !equal(i, j):
				change = ElementChange[int, V]{Op: Changed, Key: j, Was: was[i], Now: now[j]}
			}
			if change.Op != 0 && !yield(change) {
				return
			}
			at = max(at, j+1)
		}
	}
}

func mapChanges[K cmp.Ordered, V any](was, now map[K]V) iter.Seq[ElementChange[K, V]] {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now))
	slices.Sort(keys)
	keys = slices.Compact(keys)
	return func(yield func(ElementChange[K, V]) bool) {
		for _, key := range keys {
			before, had := was[key]
			after, has := now[key]
			change := ElementChange[K, V]{Op: Changed, Key: key, Was: before, Now: after}
			switch {
			case !had:
				change.Op = Added
			case !has:
				change.Op = Removed
			case reflect.DeepEqual(before, after):
				continue
			}
			if !yield(change) {
				return
			}
		}
	}
}

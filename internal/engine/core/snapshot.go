package core

import (
	"hash/crc32"
	"slices"

	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Snapshot is an entity's predicted state at the end of a tick, as the wire rounds it.
type Snapshot struct {
	// Encoding has a part for each of the kind's Predicts: a 0 if the entity lacks the component, or
	// else a 1 and its value.
	Encoding
	// Acted leaves out the inputs that have had no press.
	Acted []Acted
}

// Acted is the presses of one input that an entity's steps have had.
type Acted struct {
	Input   *Input
	Presses timeline.Presses
}

// Add appends a component, or with present false its absence.
func (x *Snapshot) Add(value []byte, present bool) {
	if present {
		x.Bytes = append(x.Bytes, 1)
		x.AddPart(value)
	} else {
		x.Bytes = append(x.Bytes, 0)
		x.AddPart(nil)
	}
}

// Value returns what Add was given.
func (x *Snapshot) Value(i int) (value []byte, present bool) {
	part := x.Part(i)
	return part[1:], part[0] != 0
}

// TakeServerValues fills in the components from the server's values.
func (x *Snapshot) TakeServerValues(e *Entity) {
	x.Reset()
	for _, c := range e.Kind.Predicts {
		if v := e.Value(c); v != nil {
			x.Add(v.Bytes(), true)
		} else {
			x.Add(nil, false)
		}
	}
}

// TakeActed fills in the presses.
func (x *Snapshot) TakeActed(e *Entity) {
	x.Acted = x.Acted[:0]
	for _, b := range e.Inputs {
		if b.Acted != (timeline.Presses{}) {
			x.Acted = append(x.Acted, Acted{b.Input, b.Acted})
		}
	}
}

// Attached reports whether the snapshot has an attachment. Its Transform then depends on when the
// parent is looked at, and is not compared.
func (x *Snapshot) Attached(kind *registry.Kind) (attached bool) {
	if kind.Attachable {
		_, attached = x.Value(slices.Index(kind.Predicts, kind.Registry.Builtin.Attachment))
	}
	return attached
}

// Checksum sums up what the two sides must have exactly alike. That leaves out the poses of an attached entity.
func (x *Snapshot) Checksum(kind *registry.Kind) uint16 {
	sum, attached := uint32(0), x.Attached(kind)
	for i, c := range kind.Predicts {
		if !attached || !c.IsTransform() && c != kind.Registry.Builtin.Attachment {
			sum = crc32.Update(sum, crc32.IEEETable, x.Part(i))
		}
	}
	for i := range x.Acted {
		a := &x.Acted[i]
		sum = crc32.Update(sum, crc32.IEEETable, a.Presses[:len(a.Input.Buttons)])
	}
	return uint16(sum)
}

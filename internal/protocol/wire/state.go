package wire

import (
	"iter"
	"math/bits"

	"github.com/tickwire/tickwire/components"
)

// The State section is a list of records, each what changed in one entity.
//
//	record = (zigzag(id − last)<<2 | waits<<1 | resized) [stamp−needs] [size] mask part*
//
// A record that is not "resized" has the size of the one before it, at first 0. The mask has a bit
// for each part of the entity, seven to a byte, and a byte's top bit says that another follows.

// MaxRecordHead is the most that a record costs beyond its body.
const MaxRecordHead = 5 + 5 + 2

// Record is one entity's changes.
type Record struct {
	ID components.NetID
	// Needs is a commit that must be applied first, or 0.
	Needs components.Tick
	// Body is the mask and the parts. It is empty if nothing changed.
	Body []byte
}

// StateWriter builds a State section.
type StateWriter struct {
	Bytes []byte
	last  components.NetID
	size  int
}

// Reset starts a new section in the same storage.
func (w *StateWriter) Reset() { *w = StateWriter{Bytes: w.Bytes[:0]} }

// Add appends a record for a frame with this stamp.
func (w *StateWriter) Add(r Record, stamp components.Tick) {
	resized := len(r.Body) != w.size
	b := put(w.Bytes, difference(w.last, r.ID)<<2|flag(r.Needs != 0)<<1|flag(resized))
	if r.Needs != 0 {
		b = put(b, stamp-r.Needs)
	}
	if resized {
		b = put(b, len(r.Body))
	}
	b = append(b, r.Body...)
	w.Bytes, w.last, w.size = b, r.ID, len(r.Body)
}

// StateReader walks a State section.
type StateReader struct {
	reader
	stamp components.Tick
	last  uint32
	size  uint64
}

// ReadState starts reading the State section of a frame with this stamp.
func ReadState(section []byte, stamp components.Tick) StateReader {
	return StateReader{reader: reader{Rest: section}, stamp: stamp}
}

// Next reads the next record, and returns false at the end or on an error.
func (r *StateReader) Next(record *Record) bool {
	if !r.More() {
		return false
	}
	head := r.Uint64()
	r.last = step(&r.reader, r.last, head>>2)
	*record = Record{ID: components.NetID(r.last)}
	if head&2 != 0 {
		record.Needs = components.Tick(before(&r.reader, uint32(r.stamp)))
	}
	if head&1 != 0 {
		r.size = r.Uint64()
	}
	record.Body = r.Take(r.size)
	return r.Err() == nil
}

// TransformParts is the bits of a mask's first byte that stand for the Transform.
const TransformParts = 0xf

// Mask says which parts a record holds.
type Mask []byte

const (
	partsPerMaskByte = 7
	maskGoesOn       = 0x80
)

// With returns the mask with a part added.
func (m Mask) With(part int) Mask {
	for len(m) <= part/partsPerMaskByte {
		if len(m) > 0 {
			m[len(m)-1] |= maskGoesOn
		}
		m = append(m, 0)
	}
	m[part/partsPerMaskByte] |= 1 << (part % partsPerMaskByte)
	return m
}

// Has reports whether the record holds a part.
func (m Mask) Has(part int) bool {
	return part/partsPerMaskByte < len(m) && m[part/partsPerMaskByte]>>(part%partsPerMaskByte)&1 != 0
}

// All yields the parts that the record holds, in order.
func (m Mask) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, b := range m {
			for b &^= maskGoesOn; b != 0; b &= b - 1 {
				if !yield(i*partsPerMaskByte + bits.TrailingZeros8(b)) {
					return
				}
			}
		}
	}
}

// SplitMask divides a record's body into its mask and its parts.
func SplitMask(body []byte) (Mask, []byte) {
	for i, b := range body {
		if b&maskGoesOn == 0 {
			return body[:i+1], body[i+1:]
		}
	}
	return body, nil
}

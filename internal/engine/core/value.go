package core

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// maxValue bounds one encoded component, so that a client's write of it fits in a commit.
// A larger one counts as unencodable.
const maxValue = 512 << 10

// Encoding is a component as bytes. Its parts are the component's top-level fields, each of which
// replicates by itself.
type Encoding struct {
	Bytes []byte
	ends  []int32
}

// Reset empties the encoding and keeps its storage.
func (e *Encoding) Reset() { e.Bytes, e.ends = e.Bytes[:0], e.ends[:0] }

// AddPart appends a part.
func (e *Encoding) AddPart(b []byte) {
	e.Bytes = append(e.Bytes, b...)
	e.ends = append(e.ends, int32(len(e.Bytes)))
}

// Part returns the bytes of one part.
func (e *Encoding) Part(i int) []byte {
	if i == 0 {
		return e.Bytes[:e.ends[0]]
	}
	return e.Bytes[e.ends[i-1]:e.ends[i]]
}

// Assign makes e a copy of another encoding of the same component.
func (e *Encoding) Assign(from *Encoding) {
	e.Bytes = append(e.Bytes[:0], from.Bytes...)
	copy(e.ends, from.ends)
}

// Value is what both sides know of one replicated component of one entity.
type Value struct {
	*registry.Component
	// Game points to the component that the game sees. It is nil while there is none.
	Game unsafe.Pointer
	// Encoding is the server's value: the last that it could encode, or the last that a client received.
	Encoding

	// faulty is set once a failure to encode has been reported.
	faulty bool
	// A small encoding lies in the value itself, which saves two cache misses for each record.
	smallBytes [15]byte
	smallEnds  [4]int32
}

// Init makes v a component's neutral value, which is not attached to the game yet. V must not be copied afterwards.
func (v *Value) Init(c *registry.Component) {
	v.Component, v.Bytes = c, v.smallBytes[:0]
	v.ends = slices.Grow(v.smallEnds[:0], len(c.Parts))[:len(c.Parts)]
	v.SetBytes(c.Neutral)
}

// SetBytes replaces the server's value with bytes that are [Valid].
func (v *Value) SetBytes(b []byte) {
	v.Bytes = append(v.Bytes[:0], b...)
	end := 0
	for i, part := range v.Parts {
		n, _ := part.Check(b[end:])
		end += n
		v.ends[i] = int32(end)
	}
}

// Encode returns the game's component as bytes, which are good until the next Encode. It returns
// nil for a component that cannot be encoded, and reports that once until it has been good again.
func (s *State) Encode(e *Entity, v *Value) *Encoding {
	var err error
	out := &s.encoding
	out.Reset()
	for _, part := range v.Parts {
		out.Bytes, err = part.Append(out.Bytes, v.Game)
		if err != nil {
			break
		}
		out.ends = append(out.ends, int32(len(out.Bytes)))
	}
	if len(out.Bytes) > maxValue {
		err = fmt.Errorf("it takes %d bytes and the limit is %d", len(out.Bytes), maxValue)
	}
	if err == nil {
		v.faulty = false
		return out
	}
	if !v.faulty {
		s.Fault("Replicating "+v.Name, fmt.Errorf("entity %d keeps its last good value: %w", e.ID, err))
	}
	v.faulty = true
	return nil
}

// Load decodes valid bytes into the game's component, which it adds if the game has removed it.
func (s *State) Load(e *Entity, v *Value, b []byte) { s.LoadAs(e, v, v.Codec, b) }

// LoadAs is Load for the bytes of another codec of the same type.
func (s *State) LoadAs(e *Entity, v *Value, from *codec.Codec, b []byte) {
	if e.Dead {
		return
	}
	if v.Game == nil {
		v.Storage.Set(s.World, e.Handle, from, b)
		v.Game = v.Storage.Get(s.World, e.Handle) // nil if a hook has removed it again
		return
	}
	_, _ = from.Decode(b, v.Game)
}

// Valid reports whether b is exactly one value of a component, within the limit on its size.
func Valid(c *registry.Component, b []byte) bool {
	return len(b) <= maxValue && c.Codec.Valid(b)
}

// ValidPart is [Valid] for one part of a component.
func ValidPart(c *registry.Component, part int, b []byte) bool {
	return len(b) <= maxValue && c.Parts[part].Valid(b)
}

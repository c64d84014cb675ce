package core

import (
	"fmt"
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

// Value is what both sides know of one replicated component of one entity. It holds the server's
// value as bytes: the last that the server could encode, or the last that a client received.
type Value struct {
	*registry.Component
	// Game points to the component that the game sees. It is nil while there is none.
	Game unsafe.Pointer

	// A short value of up to four parts is stored inline, which saves a cache miss for each record:
	// small has its bytes, and ends the offset after each part. A value that outgrows that moves to large for good.
	large *Encoding
	ends  [4]uint8
	small [19]byte
	// faulty is set once a failure to encode has been reported.
	faulty bool
}

// Init gives v its component and bytes that are [Valid]. It is not attached to the game yet.
func (v *Value) Init(c *registry.Component, b []byte) {
	v.Component = c
	v.SetBytes(b)
}

// Bytes returns the server's value, which is good until that changes.
func (v *Value) Bytes() []byte {
	if v.large != nil {
		return v.large.Bytes
	}
	return v.small[:v.ends[len(v.ends)-1]]
}

// Part returns the bytes of one of the component's top-level fields.
func (v *Value) Part(i int) []byte {
	switch {
	case v.large != nil:
		return v.large.Part(i)
	case i == 0:
		return v.small[:v.ends[0]]
	default:
		return v.small[v.ends[i-1]:v.ends[i]]
	}
}

// Assign replaces the server's value with an encoding of the same component.
func (v *Value) Assign(from *Encoding) {
	v.store(from.Bytes)
	for i, end := range from.ends {
		v.setEnd(i, int(end))
	}
}

// SetBytes replaces the server's value with bytes that are [Valid].
func (v *Value) SetBytes(b []byte) {
	v.store(b)
	end := 0
	for i := range len(v.Parts) - 1 {
		n, _ := v.Parts[i].Check(b[end:])
		end += n
		v.setEnd(i, end)
	}
}

// store takes the bytes, and makes every part end with them.
func (v *Value) store(b []byte) {
	if v.large == nil && len(b) <= len(v.small) && len(v.Parts) <= len(v.ends) {
		n := uint8(copy(v.small[:], b))
		v.ends = [4]uint8{n, n, n, n}
		return
	}
	if v.large == nil {
		v.large = &Encoding{ends: make([]int32, len(v.Parts))}
	}
	v.large.Bytes = append(v.large.Bytes[:0], b...)
	if len(v.Parts) > 0 {
		v.setEnd(len(v.Parts)-1, len(b))
	}
}

func (v *Value) setEnd(part, end int) {
	if v.large != nil {
		v.large.ends[part] = int32(end)
	} else {
		v.ends[part] = uint8(end)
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

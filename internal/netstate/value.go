package netstate

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// maxValue bounds one encoded component, so that a client's write of it fits in a commit.
// A larger one counts as unencodable.
const maxValue = 512 << 10

// notYet is the Granted of a period that no commit has announced.
const notYet = math.MaxUint32

// Value is one replicated component of one entity.
type Value struct {
	*registry.Component
	// Game points to the component that the game sees. It is nil while there is none.
	Game unsafe.Pointer
	// Bytes is the server's value, encoded: the last good one there, the last received on a client.
	Bytes []byte
	// Written is a client's write: on the server one taken in this tick, on the client the last sent.
	Written []byte

	// Granted is the server tick in which the present period of writing began, and WrittenAt the
	// stamp of the newest write in it.
	Granted, WrittenAt components.Tick
	// Assumed counts a client's unanswered calls that have set the component ahead of the server,
	// and Frozen those that have given up writing it.
	Assumed, Frozen int

	parts []part
	// memory is a pointer-free component as it lay when last encoded, to skip encoding it again.
	memory []byte
	faulty bool
}

type part struct {
	end     int32
	changed components.Tick
}

func newValue(c *registry.Component) *Value {
	v := &Value{Component: c, parts: make([]part, len(c.Parts))}
	v.set(c.Neutral)
	return v
}

// set replaces the bytes, which have been checked.
func (v *Value) set(b []byte) {
	v.Bytes = append(v.Bytes[:0], b...)
	end := 0
	for i, codec := range v.Parts {
		n, _ := codec.Check(b[end:])
		end += n
		v.parts[i].end = int32(end)
	}
}

// replace is set for bytes whose parts are known to end at these offsets.
func (v *Value) replace(b []byte, ends []int) {
	v.Bytes = append(v.Bytes[:0], b...)
	for i, end := range ends {
		v.parts[i].end = int32(end)
	}
}

func (v *Value) part(i int) []byte {
	if i == 0 {
		return v.Bytes[:v.parts[0].end]
	}
	return v.Bytes[v.parts[i-1].end:v.parts[i].end]
}

// Regrant starts a new period of writing. Writes made before the client hears of it are ignored.
func (v *Value) Regrant() { v.Granted, v.WrittenAt, v.Written = notYet, 0, nil }

// Encode returns the game's component as bytes, which are good until the next call. A component
// that cannot be encoded is reported once, until it has been good again.
func (s *State) Encode(e *Entity, v *Value) ([]byte, bool) {
	var err error
	s.buf, s.ends = s.buf[:0], s.ends[:0]
	for _, codec := range v.Parts {
		if s.buf, err = codec.Append(s.buf, v.Game); err != nil {
			break
		}
		s.ends = append(s.ends, len(s.buf))
	}
	if len(s.buf) > maxValue {
		err = fmt.Errorf("it takes %d bytes and the limit is %d", len(s.buf), maxValue)
	}
	if err != nil && !v.faulty {
		s.Fault("Replicating "+v.Name, fmt.Errorf("entity %d keeps its last good value: %w", e.ID, err))
	}
	v.faulty = err != nil
	return s.buf, err == nil
}

// Load decodes checked bytes into the game's component, which it adds if the game has removed it.
func (s *State) Load(e *Entity, v *Value, b []byte) {
	if e.Dead {
		return
	}
	if v.Game == nil {
		v.Game = v.Storage.Add(s.World, e.Handle)
	}
	if v.Game != nil {
		_, _ = v.Codec.Decode(b, v.Game)
	}
}

// Valid reports whether b is exactly one value of a component, within the limit on its size.
func Valid(c *registry.Component, b []byte) bool {
	return len(b) <= maxValue && c.Codec.Valid(b)
}

// Keep returns a copy of b that is not nil, even if b is empty.
func Keep(b []byte) []byte { return append(slices.Grow([]byte{}, len(b)), b...) }

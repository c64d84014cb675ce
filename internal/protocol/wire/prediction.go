package wire

import (
	"encoding/binary"

	"github.com/tickwire/tickwire/components"
)

// An owner tells the server a checksum of what it has predicted for the Clock section's tick. Where
// the server's state differs or no checksum has come, the server sends that state at full precision.
//
//	Checks = (id checksum:u16)*
//	Exact  = (id size bytes)*

// AppendCheck appends to a Checks section.
func AppendCheck(b []byte, id components.NetID, checksum uint16) []byte {
	return binary.LittleEndian.AppendUint16(put(b, id), checksum)
}

// CheckReader walks a Checks section.
type CheckReader struct{ reader }

// ReadChecks starts reading a Checks section.
func ReadChecks(section []byte) CheckReader { return CheckReader{reader{Rest: section}} }

// Next reads the next checksum, and returns false at the end or on an error.
func (r *CheckReader) Next() (id components.NetID, checksum uint16, ok bool) {
	if !r.More() {
		return 0, 0, false
	}
	id = components.NetID(r.Uint32())
	b := r.Take(2)
	if r.Err() != nil {
		return 0, 0, false
	}
	return id, binary.LittleEndian.Uint16(b), true
}

// AppendExact appends an entity's state to an Exact section.
func AppendExact(b []byte, id components.NetID, state []byte) []byte {
	return putSized(put(b, id), state)
}

// ExactReader walks an Exact section.
type ExactReader struct{ reader }

// ReadExact starts reading an Exact section.
func ReadExact(section []byte) ExactReader { return ExactReader{reader{Rest: section}} }

// Next reads the next entity's state, and returns false at the end or on an error.
func (r *ExactReader) Next() (id components.NetID, state []byte, ok bool) {
	if !r.More() {
		return 0, nil, false
	}
	id, state = components.NetID(r.Uint32()), r.Sized()
	return id, state, r.Err() == nil
}

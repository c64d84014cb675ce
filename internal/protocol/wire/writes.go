package wire

import "github.com/tickwire/tickwire/components"

// Write is a client's value for a component that it may write.
//
//	write = id component size bytes
type Write struct {
	ID        components.NetID
	Component uint32
	Bytes     []byte
}

// MaxWriteHead is the most that a write in a datagram costs beyond its bytes.
const MaxWriteHead = 5 + 2 + 2

// AppendWrite appends w to a Writes section.
func AppendWrite(b []byte, w Write) []byte { return putSized(put(put(b, w.ID), w.Component), w.Bytes) }

// WriteReader walks a Writes section.
type WriteReader struct{ reader }

// ReadWrites starts reading a Writes section.
func ReadWrites(section []byte) WriteReader { return WriteReader{reader{Rest: section}} }

// Next reads the next write, and returns false at the end or on an error.
func (r *WriteReader) Next(w *Write) bool {
	if !r.More() {
		return false
	}
	*w = Write{ID: components.NetID(r.Uint32()), Component: r.Uint32(), Bytes: r.Sized()}
	return r.Err() == nil
}

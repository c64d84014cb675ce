package wire

import "github.com/tickwire/tickwire/components"

// Corner is an entity's attachment as it was some ticks before the frame's.
//
//	corner = id back size bytes
type Corner struct {
	ID         components.NetID
	Back       components.Tick
	Attachment []byte
}

// AppendCorner appends c to a Corners section.
func AppendCorner(b []byte, c Corner) []byte {
	return putSized(put(put(b, c.ID), c.Back), c.Attachment)
}

// CornerReader walks a Corners section.
type CornerReader struct{ reader }

// ReadCorners starts reading a Corners section.
func ReadCorners(section []byte) CornerReader { return CornerReader{reader{Rest: section}} }

// Next reads the next corner, and returns false at the end or on an error.
func (r *CornerReader) Next(c *Corner) bool {
	if !r.More() {
		return false
	}
	*c = Corner{ID: components.NetID(r.Uint32()), Back: components.Tick(r.Uint32()), Attachment: r.Sized()}
	return r.Err() == nil
}

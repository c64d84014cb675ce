package replay

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// cursor adds a recording's own values and wording to a varint.Reader.
type cursor struct{ varint.Reader }

func newCursor(b []byte) cursor { return cursor{varint.Reader{Rest: b}} }

// Err returns the first failure. It avoids saying that the input ends, which would suggest [ErrCut].
func (c *cursor) Err() error {
	switch err := c.Reader.Err(); {
	case err == nil:
		return nil
	case errors.Is(err, varint.ErrNumber), errors.Is(err, varint.ErrRange):
		return errors.New("a number is missing or out of range")
	case errors.Is(err, varint.ErrLength):
		return errors.New("a length runs past the end")
	default:
		return err
	}
}

// Sized reads a byte string whose length fits an int on any platform.
func (c *cursor) Sized() []byte { return c.Take(uint64(c.count())) }

func (c *cursor) count() int { return int(c.UpTo(math.MaxInt32)) }

func (c *cursor) peer() components.PeerID { return components.PeerID(c.Uint32()) }

func (c *cursor) float() float64 { return math.Float64frombits(c.Uint64()) }

// each reads a sized section, and calls item for as long as any of the section is left.
func (c *cursor) each(item func(*cursor)) {
	section := newCursor(c.Sized())
	for section.More() {
		item(&section)
	}
	c.Fail(section.Err())
}

func put[T ~uint8 | ~uint32 | ~uint64 | ~int | ~int64](b []byte, v T) []byte {
	return binary.AppendUvarint(b, uint64(v))
}

func putSized[T string | []byte](b []byte, body T) []byte { return append(put(b, len(body)), body...) }

func putFlag(b []byte, on bool) []byte {
	if on {
		return append(b, 1)
	}
	return append(b, 0)
}

package codec

import (
	"encoding/binary"

	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// ReadSteps returns the count of steps in valid bytes of a quantised float32.
func (c *Codec) ReadSteps(b []byte) (steps int32, rest []byte) {
	n, rest, _ := c.only.float.wire.read(b)
	return int32(n), rest
}

// MaxPosition is the most bytes that [Codec.PutPosition] writes.
const MaxPosition = 3 * 4

// PutPosition undoes [Codec.ReadSteps] for three axes that share a codec. It returns where each ends
// in b, and what they decode to. It reports false for a count outside the range.
func (c *Codec) PutPosition(b []byte, steps *[3]int32) (ends [3]uint8, position [3]float32, ok bool) {
	f, n := &c.only.float, 0
	for i, count := range steps {
		offset := uint64(int64(count)) - f.wire.lo
		if offset > f.wire.span {
			return ends, position, false
		}
		if f.wire.varint {
			n += binary.PutUvarint(b[n:], varint.Zigzag(int64(count)))
		} else {
			binary.LittleEndian.PutUint32(b[n:], uint32(offset))
			n += f.wire.size
		}
		ends[i], position[i] = uint8(n), float32(f.value(int64(count)))
	}
	return ends, position, true
}

// UnpackQuat returns the rotation in the four bytes of a packed quat, and whether they are valid.
func UnpackQuat(b []byte) (q [4]float32, ok bool) {
	_, err := readQuat(b, &q)
	return q, err == nil
}

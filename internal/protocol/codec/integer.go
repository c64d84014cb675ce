package codec

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"
)

// integer is the encoding of every whole number: integers, booleans, ids and counts of steps.
// Values travel as uint64, sign-extended when signed, so v−lo ≤ span tests either kind of range.
type integer struct {
	lo, span uint64
	size     int // bytes; the least, for a varint
	signed   bool
	varint   bool
	ranged   bool // the wire holds v−lo
}

// width is the size in bytes of a plain integer kind, and 0 for any other.
func (k Kind) width() int {
	switch k {
	case Int8, Uint8:
		return 1
	case Int16, Uint16:
		return 2
	case Int32, Uint32:
		return 4
	case Int64, Uint64:
		return 8
	default:
		return 0
	}
}

func (k Kind) signed() bool { return k == Int8 || k == Int16 || k == Int32 || k == Int64 }

// limits returns the range of a plain integer kind, rounded for 64 bits.
func (k Kind) limits() (lo, hi float64) {
	count := math.Ldexp(1, 8*k.width())
	if k.signed() {
		return -count / 2, count/2 - 1
	}
	return 0, count - 1
}

func (t *Type) integer() integer {
	switch {
	case t.Kind == Bool:
		return rangedInteger(0, 1, false)
	case t.Kind == Owner:
		return integer{span: math.MaxUint32 + 1, size: 1, varint: true}
	case t.Kind == NetID || t.Kind == PeerID || t.Kind == Tick:
		return integer{span: math.MaxUint32, size: 1, varint: true}
	case t.ranged():
		return rangedInteger(int64(t.Min), int64(t.Max), t.Kind.signed())
	default:
		return wholeInteger(t.Kind.width(), t.Kind.signed(), t.Varint)
	}
}

func wholeInteger(width int, signed, varint bool) integer {
	n := integer{span: math.MaxUint64 >> (64 - 8*width), size: width, signed: signed, varint: varint}
	if signed {
		n.lo = ^(n.span >> 1)
	}
	if varint {
		n.size = 1
	}
	return n
}

func rangedInteger(lo, hi int64, signed bool) integer {
	span := uint64(hi - lo)
	return integer{lo: uint64(lo), span: span, size: (bits.Len64(span) + 7) / 8, signed: signed, ranged: true}
}

func (n *integer) holds(v uint64) bool { return v-n.lo <= n.span }

func (n *integer) append(b []byte, v uint64) ([]byte, error) {
	if !n.holds(v) {
		return nil, n.outside(v)
	}
	return n.put(b, v), nil
}

// put appends a value that n holds.
func (n *integer) put(b []byte, v uint64) []byte {
	switch {
	case n.varint && n.signed:
		return binary.AppendVarint(b, int64(v))
	case n.varint:
		return binary.AppendUvarint(b, v)
	case n.ranged:
		v -= n.lo
	}
	return appendFixed(b, v, n.size)
}

func appendFixed(b []byte, v uint64, size int) []byte {
	for range size {
		b = append(b, byte(v))
		v >>= 8
	}
	return b
}

func readFixed(b []byte) (v uint64) {
	for i, c := range b {
		v |= uint64(c) << (8 * i & 63)
	}
	return v
}

func (n *integer) read(b []byte) (v uint64, rest []byte, err error) {
	if n.varint {
		v, rest, err = readUvarint(b)
		if err != nil {
			return 0, nil, err
		}
		if n.signed {
			v = v>>1 ^ -(v & 1)
		}
	} else {
		if len(b) < n.size {
			return 0, nil, errShort
		}
		v, rest = readFixed(b[:n.size]), b[n.size:]
		if n.ranged {
			v += n.lo
		} else if n.signed {
			v = signExtend(v, n.size)
		}
	}
	if !n.holds(v) {
		return 0, nil, n.outside(v)
	}
	return v, rest, nil
}

func signExtend(v uint64, size int) uint64 {
	shift := 64 - 8*size
	return uint64(int64(v<<shift) >> shift)
}

func readUvarint(b []byte) (v uint64, rest []byte, err error) {
	v, n := binary.Uvarint(b)
	switch {
	case n == 0:
		return 0, nil, errShort
	case n < 0 || n > 1 && b[n-1] == 0:
		return 0, nil, errVarint
	}
	return v, b[n:], nil
}

func (n *integer) format(dst []byte, v uint64) []byte {
	if n.signed {
		return strconv.AppendInt(dst, int64(v), 10)
	}
	return strconv.AppendUint(dst, v, 10)
}

func (n *integer) parse(text string) (uint64, bool) {
	if n.signed {
		v, err := strconv.ParseInt(text, 10, 64)
		return uint64(v), err == nil
	}
	v, err := strconv.ParseUint(text, 10, 64)
	return v, err == nil
}

func (n *integer) bounds() string {
	return fmt.Sprintf("%s to %s", n.format(nil, n.lo), n.format(nil, n.lo+n.span))
}

func (n *integer) outside(v uint64) error {
	return fmt.Errorf("%s is outside the range %s", n.format(nil, v), n.bounds())
}

package wire

import (
	"math/bits"

	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// maxCodeZeros allows for the zigzag of any difference between two 32-bit numbers.
const maxCodeZeros = 34

// packer appends bits to a slice, filling each byte from its top bit.
type packer struct {
	bytes []byte
	// pending has in its low bits those that do not fill a byte yet.
	pending uint64
	held    int
}

func (p *packer) bits(v uint64, n int) {
	if n > 32 {
		p.bits(v>>32, n-32)
		v, n = uint64(uint32(v)), 32
	}
	p.pending, p.held = p.pending<<n|v, p.held+n
	for p.held >= 8 {
		p.held -= 8
		p.bytes = append(p.bytes, byte(p.pending>>p.held))
	}
}

// mark appends one bit, and returns it.
func (p *packer) mark(set bool) bool {
	p.bits(flag(set), 1)
	return set
}

// finish fills the last byte with zeros, and returns them all.
func (p *packer) finish() []byte {
	p.bits(0, -p.held&7)
	return p.bytes
}

// code appends v as an exponential-Golomb code of an order.
func (p *packer) code(v uint64, order int) {
	v += 1 << order
	p.bits(v, 2*bits.Len64(v)-1-order)
}

// unpacker reads what a packer wrote. Like its reader, it gives zeros after a failure.
type unpacker struct {
	reader
	// pending has in its low bits those that have been taken from the reader but not used.
	pending uint64
	held    int
}

// bits returns the next n, of at most 56.
func (u *unpacker) bits(n int) uint64 {
	for u.held < n {
		if len(u.Rest) == 0 {
			u.Take(1) // for its error
			u.pending, u.held = 0, 0
			return 0
		}
		u.pending, u.held, u.Rest = u.pending<<8|uint64(u.Rest[0]), u.held+8, u.Rest[1:]
	}
	u.held -= n
	v := u.pending >> u.held
	u.pending &= 1<<u.held - 1
	return v
}

func (u *unpacker) code(order int) uint64 {
	zeros := 0
	for u.pending == 0 && len(u.Rest) > 0 && zeros <= maxCodeZeros {
		zeros += u.held
		u.pending, u.held, u.Rest = uint64(u.Rest[0]), 8, u.Rest[1:]
	}
	significant := bits.Len64(u.pending)
	zeros, u.held = zeros+u.held-significant, significant
	if zeros > maxCodeZeros {
		u.Fail(varint.ErrRange)
		return 0
	}
	return max(u.bits(zeros+order+1), 1<<order) - 1<<order
}

// near reads a number that is coded as its difference from another.
func (u *unpacker) near(from uint32, order int) uint32 { return step(&u.reader, from, u.code(order)) }

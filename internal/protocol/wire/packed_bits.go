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
	free  int // bits of the last byte
}

func (p *packer) bits(v uint64, n int) {
	for n > 0 {
		if p.free == 0 {
			p.bytes, p.free = append(p.bytes, 0), 8
		}
		take := min(n, p.free)
		n, p.free = n-take, p.free-take
		p.bytes[len(p.bytes)-1] |= byte(v>>n&(1<<take-1)) << p.free
	}
}

// code appends v as an exponential-Golomb code of an order.
func (p *packer) code(v uint64, order int) {
	v += 1 << order
	p.bits(v, 2*bits.Len64(v)-1-order)
}

// unpacker reads what a packer wrote. Like its reader, it gives zeros after a failure.
type unpacker struct {
	reader
	last byte
	left int // bits of last
}

func (u *unpacker) bits(n int) (v uint64) {
	for n > 0 {
		if u.left == 0 {
			b := u.Take(1)
			if b == nil {
				return 0
			}
			u.last, u.left = b[0], 8
		}
		take := min(n, u.left)
		n, u.left = n-take, u.left-take
		v = v<<take | uint64(u.last>>u.left)&(1<<take-1)
	}
	return v
}

func (u *unpacker) code(order int) uint64 {
	zeros := 0
	for u.bits(1) == 0 {
		zeros++
		if zeros > maxCodeZeros {
			u.Fail(varint.ErrRange)
			return 0
		}
	}
	return (1<<(zeros+order) | u.bits(zeros+order)) - 1<<order
}

// near reads a number that is coded as its difference from another.
func (u *unpacker) near(from uint32, order int) uint32 { return step(&u.reader, from, u.code(order)) }

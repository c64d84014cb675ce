// Package wire is the byte layout of the protocol, which docs/protocol.md specifies. It knows
// nothing of worlds or connections. Every parser returns an error on any input it cannot read.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
)

var (
	errTruncated = errors.New("it ends in the middle of a value")
	errRange     = errors.New("a number is out of range")
)

// reader takes values off the front of a slice. After the first failure it is empty and reads
// zeros, so a parser checks once, at its end.
type reader struct {
	rest []byte
	err  error
}

// Err returns why reading stopped, or nil at a clean end.
func (r *reader) Err() error { return r.err }

func (r *reader) more() bool { return len(r.rest) > 0 }

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.rest = nil
}

func (r *reader) uint64() uint64 {
	if len(r.rest) > 0 && r.rest[0] < 0x80 {
		v := r.rest[0]
		r.rest = r.rest[1:]
		return uint64(v)
	}
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.fail(errTruncated)
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

func (r *reader) uint32() uint32 { return r.narrow(r.uint64()) }

func (r *reader) narrow(v uint64) uint32 {
	if v > math.MaxUint32 {
		r.fail(errRange)
		return 0
	}
	return uint32(v)
}

// step returns from plus a zigzag-coded difference.
func (r *reader) step(from uint32, difference uint64) uint32 {
	return r.narrow(uint64(int64(from) + unzigzag(difference)))
}

// before returns the number that lies the next varint below from.
func (r *reader) before(from uint32) uint32 { return r.narrow(uint64(from) - uint64(r.uint32())) }

func (r *reader) take(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.fail(errTruncated)
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

func (r *reader) sized() []byte { return r.take(r.uint64()) }

type unsigned interface {
	~uint8 | ~uint32 | ~uint64 | ~int
}

func put[T unsigned](b []byte, v T) []byte { return binary.AppendUvarint(b, uint64(v)) }

func putSized(b, body []byte) []byte { return append(put(b, len(body)), body...) }

func sizeOf(v uint64) int { return (bits.Len64(v|1) + 6) / 7 }

func zigzag(v int64) uint64 { return uint64(v<<1) ^ uint64(v>>63) }

func unzigzag(v uint64) int64 { return int64(v>>1) ^ -int64(v&1) }

func difference[T ~uint32](from, to T) uint64 { return zigzag(int64(to) - int64(from)) }

func flag(on bool) uint64 {
	if on {
		return 1
	}
	return 0
}

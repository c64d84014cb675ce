// Package varint reads the values that frames and recordings are made of: unsigned
// varints, byte strings that follow their length, and owners.
package varint

import (
	"encoding/binary"
	"errors"
	"math"
)

const truncated = "it ends in the middle of a value"

// The ways in which a [Reader] fails by itself.
var (
	// ErrNumber is for a varint that is cut short, or longer than 64 bits.
	ErrNumber = errors.New(truncated)
	// ErrLength is for a byte string that is cut short.
	ErrLength = errors.New(truncated)
	// ErrRange is for a number that is too large for its place.
	ErrRange = errors.New("a number is out of range")
)

// Reader takes values off the front of a slice. After the first failure it is empty and reads
// zeros, so a parser checks once, at its end.
type Reader struct {
	// Rest is the bytes that are left, into which the returned byte strings point. A reader starts as
	// a literal that sets it, since even an inlined constructor copies the struct on the hot path.
	Rest []byte
	err  error
}

// Err returns the first failure, or nil.
func (r *Reader) Err() error { return r.err }

// More reports whether any bytes are left.
func (r *Reader) More() bool { return len(r.Rest) > 0 }

// Fail stops the reader with err, unless err is nil or the reader has failed already.
func (r *Reader) Fail(err error) {
	if r.err == nil && err != nil {
		r.Rest, r.err = nil, err
	}
}

// Uint64 reads a varint.
func (r *Reader) Uint64() uint64 {
	if len(r.Rest) > 0 && r.Rest[0] < 0x80 {
		v := r.Rest[0]
		r.Rest = r.Rest[1:]
		return uint64(v)
	}
	v, n := binary.Uvarint(r.Rest)
	if n <= 0 {
		r.Fail(ErrNumber)
		return 0
	}
	r.Rest = r.Rest[n:]
	return v
}

// Uint32 reads a varint that must fit 32 bits.
func (r *Reader) Uint32() uint32 { return r.Narrow(r.Uint64()) }

// UpTo reads a varint that may not exceed most.
func (r *Reader) UpTo(most uint64) uint64 { return r.limit(r.Uint64(), most) }

// Narrow returns v, and fails the reader if v does not fit 32 bits.
func (r *Reader) Narrow(v uint64) uint32 { return uint32(r.limit(v, math.MaxUint32)) }

func (r *Reader) limit(v, most uint64) uint64 {
	if v > most {
		r.Fail(ErrRange)
		return 0
	}
	return v
}

// Take reads n bytes.
func (r *Reader) Take(n uint64) []byte {
	if n > uint64(len(r.Rest)) {
		r.Fail(ErrLength)
		return nil
	}
	b := r.Rest[:n:n]
	r.Rest = r.Rest[n:]
	return b
}

// Sized reads a length, and then so many bytes.
func (r *Reader) Sized() []byte { return r.Take(r.Uint64()) }

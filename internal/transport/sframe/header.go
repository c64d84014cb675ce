// Package sframe seals and opens frames as RFC 9605 specifies, with the standard library's primitives.
package sframe

import "math/bits"

// Header is the start of a frame. It is not secret, but it is authenticated.
type Header struct{ KeyID, Counter uint64 }

// MaxHeader is the size of the longest header.
const MaxHeader = 1 + 8 + 8

// extended marks a half of the first byte that gives a number's length, and not the number.
const extended = 0b1000

// Append appends the header in its shortest form.
func (h Header) Append(b []byte) []byte {
	first := len(b)
	b, keyHalf := appendNumber(append(b, 0), h.KeyID)
	b, counterHalf := appendNumber(b, h.Counter)
	b[first] = keyHalf<<4 | counterHalf
	return b
}

func appendNumber(b []byte, n uint64) (_ []byte, half byte) {
	if n < extended {
		return b, byte(n)
	}
	size := (bits.Len64(n) + 7) / 8
	for i := size - 1; i >= 0; i-- {
		b = append(b, byte(n>>(8*i)))
	}
	return b, extended | byte(size-1)
}

// ParseHeader returns a frame's header and the header's size, which is 0 if the frame is cut short.
func ParseHeader(frame []byte) (h Header, size int) {
	if len(frame) == 0 {
		return h, 0
	}
	keyHalf, counterHalf := frame[0]>>4, frame[0]&0xf
	counterAt := 1 + numberSize(keyHalf)
	size = counterAt + numberSize(counterHalf)
	if size > len(frame) {
		return h, 0
	}
	return Header{number(keyHalf, frame[1:counterAt]), number(counterHalf, frame[counterAt:size])}, size
}

func numberSize(half byte) int {
	if half < extended {
		return 0
	}
	return int(half-extended) + 1
}

func number(half byte, b []byte) (n uint64) {
	if half < extended {
		return uint64(half)
	}
	for _, c := range b {
		n = n<<8 | uint64(c)
	}
	return n
}

// Package wire is the byte layout of the protocol, which docs/protocol.md specifies. It knows
// nothing of worlds or connections. Every parser returns an error on any input it cannot read.
package wire

import (
	"encoding/binary"
	"math/bits"

	"github.com/tickwire/tickwire/internal/protocol/varint"
)

type reader = varint.Reader

// step returns from plus a zigzag-coded difference.
func step(r *reader, from uint32, difference uint64) uint32 {
	return r.Narrow(uint64(int64(from) + varint.Unzigzag(difference)))
}

// before returns the number that lies the next varint below from.
func before(r *reader, from uint32) uint32 { return r.Narrow(uint64(from) - uint64(r.Uint32())) }

type unsigned interface {
	~uint8 | ~uint32 | ~uint64 | ~int
}

func put[T unsigned](b []byte, v T) []byte { return binary.AppendUvarint(b, uint64(v)) }

func putSized(b, body []byte) []byte { return append(put(b, len(body)), body...) }

func sizeOf(v uint64) int { return (bits.Len64(v|1) + 6) / 7 }

func difference[T ~uint32](from, to T) uint64 { return varint.Zigzag(int64(to) - int64(from)) }

func flag(on bool) uint64 {
	if on {
		return 1
	}
	return 0
}

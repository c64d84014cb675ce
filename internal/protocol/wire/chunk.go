package wire

import (
	"slices"

	"github.com/tickwire/tickwire/netsys"
)

// chunkFront is the room for all that precedes a datagram's only section.
const chunkFront = 1 + maxDatagramHeader + SectionOverhead

// Chunk is a datagram's Calls section, stored behind room for a header. A fan-out sends it to one
// connection after another, and rewrites only the header.
type Chunk []byte

// Reset returns an empty chunk, to which runs can be appended. It reuses c's storage, if any.
func (c Chunk) Reset() Chunk {
	return slices.Grow(c[:0], chunkFront+netsys.MaxDatagram)[:chunkFront]
}

// Calls returns the section.
func (c Chunk) Calls() []byte { return c[chunkFront:] }

// AppendChunks appends a datagram for each chunk, numbered from h.Seq. Each lies in its chunk's
// storage, with room to be padded, until the chunk is next used. The headers are plain, and marked
// as such for a connection that packs.
func AppendChunks(datagrams [][]byte, h Header, chunks []Chunk, marked bool) [][]byte {
	var storage [chunkFront]byte
	common := append(h.appendAfterSeq(storage[:0]), byte(Calls))
	for i, c := range chunks {
		seq, size := h.Seq+uint32(i), len(c.Calls())
		start := chunkFront - sizeOf(uint64(seq)) - len(common) - sizeOf(uint64(size))
		put(append(put(c[start:start], seq), common...), size)
		if marked {
			start--
			c[start] = plainMark
		}
		datagrams = append(datagrams, c[start:])
	}
	return datagrams
}

package wire_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

func TestAChunkBecomesTheSameDatagramUnderOneHeaderAfterAnother(t *testing.T) {
	const seed = 3
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	number := func() uint32 { return (math.MaxUint32 - 9) >> random.IntN(33) }
	var sections [][]byte
	var chunks []wire.Chunk
	for _, size := range []int{1, 127, 128, wire.DatagramRoom} {
		section := bytes.Repeat([]byte{byte(size)}, size)
		sections, chunks = append(sections, section), append(chunks, append(wire.Chunk(nil).Reset(), section...))
	}
	for range 2000 {
		h := wire.Header{
			Seq: number(), Stamp: components.Tick(number()), Seen: components.Tick(number()),
			Ack: number(), Missing: math.MaxUint64 >> random.IntN(65),
		}
		for i, d := range wire.AppendChunks(nil, h, chunks, false) {
			require.Equal(t, wire.AppendDatagram(nil, h, &wire.Sections{wire.Calls: sections[i]}), d)
			require.Same(t, &d[0], &wire.Pad(d, netsys.MaxDatagram)[0], "padding must not move it")
			h.Seq++
		}
	}
}

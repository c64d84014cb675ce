package wire_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

func encodeCalls(calls []*wire.Call) (section []byte) {
	for n := 0; len(calls) > 0; calls = calls[n:] {
		section, n = wire.AppendRun(section, calls, math.MaxInt)
	}
	return section
}

// decodeCalls keeps only the first calls of a long span, so that a few bytes cannot make a test slow.
func decodeCalls(section []byte) (calls []*wire.Call, err error) {
	r := wire.ReadCalls(section)
	for s := new(wire.Span); r.Next(s); {
		for s.Count > 0 && len(calls) < 2000 {
			id, args := s.Pop()
			calls = append(calls, &wire.Call{Method: s.Method, Entity: id, Args: args, Origin: s.Origin, Made: s.Made})
			if s.Made == 0 {
				calls[len(calls)-1].Origin = 0
			}
		}
	}
	return calls, r.Err()
}

func TestRunsKeepTheirCallsInOrderAndWithinTheirRoom(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		calls, next := []*wire.Call{}, wire.Call{Args: []byte{}}
		for range 80 {
			switch random.IntN(12) {
			case 0:
				next.Method = random.Uint32() >> random.IntN(32)
			case 1:
				next.Origin, next.Made = components.PeerID(random.Uint32()), components.Tick(random.Uint32()|1)
			case 2:
				next.Args = make([]byte, random.IntN(8))
			case 3, 4:
				next.Args = bytes.Repeat([]byte{byte(random.IntN(3))}, len(next.Args))
			case 5:
				next.Entity = components.NetID(random.Int32N(5)) - 3
			case 6, 7, 8:
				next.Entity++
			}
			calls = append(calls, new(next))
		}
		var section []byte
		for rest := calls; len(rest) > 0; {
			room := 35 + random.IntN(40)
			run, n := wire.AppendRun(nil, rest, room)
			require.True(t, n > 0 && len(run) <= room, "seed %d: %d calls in %d of %d bytes", seed, n, len(run), room)
			section, rest = append(section, run...), rest[n:]
		}
		decoded, err := decodeCalls(section)
		require.NoError(t, err, "seed %d", seed)
		require.Equal(t, calls, decoded, "seed %d", seed)
	}
}

func TestTheSameCallOnEveryEntityTakesAFewBytes(t *testing.T) {
	var calls []*wire.Call
	for id := range components.NetID(1000) {
		calls = append(calls, &wire.Call{Method: 3, Entity: id + 1, Args: []byte{1, 2, 3, 4}})
	}
	assert.Len(t, encodeCalls(calls), 11)
}

func TestAFrameCannotAskForUnboundedCalls(t *testing.T) {
	run := func(count uint64) []byte {
		return binary.AppendUvarint(append(binary.AppendUvarint([]byte{2, 0}, count), 1), (count-2)<<1|1)
	}
	_, err := decodeCalls(run(wire.MaxCallsPerFrame))
	assert.NoError(t, err)
	_, err = decodeCalls(append(run(wire.MaxCallsPerFrame), run(2)...))
	assert.ErrorContains(t, err, "number of calls")
}

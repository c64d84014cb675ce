package fanout_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/engine/fanout"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// callOn makes a call whose NetID is its number, so that a test can tell which arrived.
func callOn(slot, number int, reliable bool) fanout.Call {
	return fanout.Call{Call: wire.Call{Entity: components.NetID(number), Args: bytes.Repeat([]byte{byte(number)}, 50)}, Slot: slot, InCommit: reliable}
}

func numbersIn(t *testing.T, sections ...[]byte) (numbers []int) {
	t.Helper()
	for _, section := range sections {
		r := wire.ReadCalls(section)
		for s := new(wire.Span); r.Next(s); {
			for s.Count > 0 {
				id, _ := s.Pop()
				numbers = append(numbers, int(id))
			}
		}
		require.NoError(t, r.Err())
	}
	return numbers
}

func sectionsOf(p *fanout.Pack) (sections [][]byte) {
	for _, chunk := range p.Chunks {
		sections = append(sections, chunk.Calls())
	}
	return sections
}

func TestEachConnectionGetsItsCallsInOrderOnTheirLanes(t *testing.T) {
	var plan fanout.Plan
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		visible := bitset.Set{random.Uint64N(8)}
		var gets, skips []int
		want := map[bool][]int{true: {0}}
		plan.Reset()
		plan.Add(callOn(fanout.NoSlot, 0, true), true)
		for n := range random.IntN(150) {
			c, broadcast, singledOut := callOn(random.IntN(4)-1, n+1, random.IntN(2) == 0), random.IntN(4) > 0, random.IntN(4) == 0
			if index := plan.Add(c, broadcast); singledOut && broadcast {
				skips = append(skips, index)
			} else if singledOut {
				gets = append(gets, index)
			}
			if broadcast != singledOut && (singledOut || c.Slot == fanout.NoSlot || visible.Has(c.Slot)) {
				want[c.InCommit] = append(want[c.InCommit], n+1)
			}
		}
		plan.For(bitset.Set{7}, nil, nil)
		pack := plan.For(visible, gets, skips)
		require.Equal(t, want[true], numbersIn(t, pack.Commit), "seed %d", seed)
		require.Equal(t, want[false], numbersIn(t, sectionsOf(pack)...), "seed %d", seed)
		for _, chunk := range pack.Chunks {
			require.LessOrEqual(t, len(chunk.Calls()), wire.DatagramRoom, "seed %d", seed)
		}
	}
}

func TestConnectionsThatSeeTheSameCallsShareOnePack(t *testing.T) {
	var plan fanout.Plan
	plan.Add(callOn(0, 1, true), true)
	plan.Add(callOn(1, 2, true), true)
	pack := plan.For(bitset.Set{0b001}, nil, nil)
	assert.Same(t, pack, plan.For(bitset.Set{0b101}, nil, nil))
	assert.Nil(t, plan.For(bitset.Set{0b100}, nil, nil))
	var calls, size int
	for _, run := range plan.Tally() {
		calls, size = calls+run.Calls, size+run.Bytes
	}
	assert.Equal(t, []int{2, 2 * len(pack.Commit)}, []int{calls, size})
}

func TestTrimmingStartsAtItsTurnAndReturnsTheRest(t *testing.T) {
	var plan fanout.Plan
	for n := range 8 {
		plan.Add(callOn(fanout.NoSlot, n, false), true)
	}
	var trimmed fanout.Pack
	dropped := trimmed.Trim(plan.For(nil, nil, nil), 3<<30, 200, 1)
	assert.Equal(t, []int{6, 7, 0}, numbersIn(t, sectionsOf(&trimmed)...))
	assert.Len(t, dropped, 5)
}

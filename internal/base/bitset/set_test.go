package bitset_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/base/bitset"
)

const universe = 200

func randomSet(random *rand.Rand) (s bitset.Set, model [universe]bool) {
	for limit, n := 1+random.IntN(universe), random.IntN(40); n > 0; n-- {
		member, in := random.IntN(limit), random.IntN(3) > 0
		s.Put(member, in)
		model[member] = in
	}
	return s, model
}

func where(holds func(int) bool) (members []int) {
	for n := range universe {
		if holds(n) {
			members = append(members, n)
		}
	}
	return members
}

func TestSetsOfDifferentLengthsAgreeWithAPlainModel(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		a, inA := randomSet(random)
		b, inB := randomSet(random)
		var union, rest, common bitset.Set
		for _, s := range []*bitset.Set{&union, &rest, &common} {
			s.Assign(a)
		}
		union.Union(b)
		rest.Subtract(b)
		common.Intersect(b)
		both := where(func(n int) bool { return inA[n] && inB[n] })
		require.Equal(t, where(func(n int) bool { return inA[n] }), where(a.Has), "seed %d", seed)
		require.Equal(t, where(func(n int) bool { return inA[n] || inB[n] }), slices.Collect(union.All()), "seed %d", seed)
		require.Equal(t, where(func(n int) bool { return inA[n] && !inB[n] }), slices.Collect(rest.All()), "seed %d", seed)
		require.Equal(t, both, slices.Collect(common.All()), "seed %d", seed)
		require.Equal(t, both, slices.Collect(a.And(b)), "seed %d", seed)
		require.Equal(t, both == nil, common.Empty(), "seed %d", seed)
		require.Equal(t, where(rest.Has) == nil, b.Contains(a), "seed %d", seed)
	}
}

func TestAClearedSetForgetsWhatItsStorageHeld(t *testing.T) {
	var s bitset.Set
	s.Add(3)
	s.Add(70)
	s.Clear()
	s.Add(130)
	assert.Equal(t, []int{130}, slices.Collect(s.All()))
}

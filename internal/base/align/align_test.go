package align_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/base/align"
)

func splices(was, now string) []align.Splice {
	return align.Lists(nil, len(was), len(now), func(i, j int) bool { return was[i] == now[j] })
}

func TestCommonEditsGiveTheirOwnSplices(t *testing.T) {
	for name, c := range map[string]struct {
		was, now string
		want     []align.Splice
	}{
		"a scroll":                       {"abcdefgh", "bcdefghi", []align.Splice{{0, 1, 0}, {7, 0, 1}}},
		"a scroll by most of the list":   {"abcdefgh", "fghijklm", []align.Splice{{0, 5, 0}, {3, 0, 5}}},
		"a scroll the other way":         {"abcdefgh", "zabcdefg", []align.Splice{{0, 0, 1}, {8, 1, 0}}},
		"a scroll of repeated lines":     {"aabaabbab", "abaabbabb", []align.Splice{{1, 1, 0}, {7, 0, 1}}},
		"a scroll whose head changes":    {"abcdefgh", "Bcdefghi", []align.Splice{{1, 1, 0}, {7, 0, 1}}},
		"removals in the middle":         {"abcdefghij", "abdefgij", []align.Splice{{2, 1, 0}, {6, 1, 0}}},
		"an item moved among empty ones": {"a.......", ".......a", nil},
		"a swap with the last":           {"abcdefgh", "abhdefg", []align.Splice{{7, 1, 0}}},
		"a rewrite":                      {"abcdefgh", "stuvwxyz", nil},
		"emptying":                       {"abc", "", []align.Splice{{0, 3, 0}}},
	} {
		got := splices(c.was, c.now)
		assert.True(t, len(got) == 0 && c.want == nil || assert.ObjectsAreEqual(c.want, got), "%s: %v", name, got)
	}
}

func TestPairsCoverBothListsAfterLinearWork(t *testing.T) {
	const seed = 1
	t.Logf("seed %d", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	for range 2000 {
		letters := 1 + random.IntN(40)
		list := func() []int {
			l := make([]int, random.IntN(200))
			for i := range l {
				l[i] = random.IntN(letters)
			}
			return l
		}
		was, now, compared := list(), list(), 0
		found := align.Lists(nil, len(was), len(now), func(i, j int) bool { compared++; return was[i] == now[j] })
		require.LessOrEqual(t, compared, 30*(len(was)+len(now)))
		nextWas, nextNow := 0, 0
		for i, j := range align.Pairs(found, len(now)) {
			if i != align.None {
				require.Equal(t, nextWas, i)
				nextWas++
			}
			if j != align.None {
				require.Equal(t, nextNow, j)
				nextNow++
			}
		}
		require.Equal(t, [2]int{len(was), len(now)}, [2]int{nextWas, nextNow})
	}
}

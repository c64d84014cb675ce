package campaign_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys/schema"
)

// drawRates returns a seed's send rate, and gives some of the schema's kinds an update rate until the
// test ends. Half of all seeds send in every tick, and half have no slow kind.
func drawRates(t *testing.T, seed uint64, s *schema.Schema) (sendRate int) {
	random := rand.New(rand.NewPCG(seed, 2))
	sendRate = []int{30, 30, 30, 15, 10, 6}[random.IntN(6)]
	slowKinds := random.IntN(2) == 0
	// The schemas are shared by all seeds, so replica.UpdateRate cannot be given in their declarations.
	// The first match reorders the kinds, and a seed must not depend on those before it.
	byName := func(a, b *registry.Kind) int { return strings.Compare(a.Name, b.Name) }
	for _, kind := range slices.SortedFunc(slices.Values(registry.Of(s).Kinds), byName) {
		if slowKinds && random.IntN(2) == 0 {
			kind.UpdateRate = 3 + random.IntN(13)
			t.Cleanup(func() { kind.UpdateRate = 0 })
			if *oneSeed != 0 {
				t.Logf("a %s has an update rate of %d", kind.Name, kind.UpdateRate)
			}
		}
	}
	if *oneSeed != 0 {
		t.Logf("the send rate is %d", sendRate)
	}
	return sendRate
}

// lowestRate returns how many times a second, at least, each of a schema's kinds is updated.
func lowestRate(sendRate int, s *schema.Schema) int {
	for _, kind := range registry.Of(s).Kinds {
		if kind.UpdateRate > 0 {
			sendRate = min(sendRate, kind.UpdateRate)
		}
	}
	return sendRate
}

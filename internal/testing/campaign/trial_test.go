package campaign_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
)

// trial is what a seed's match needs whatever its game: chance, a calendar, and a way to fail.
type trial struct {
	t      *testing.T
	seed   uint64
	rand   *rand.Rand
	counts map[string]int
	match  *matchtest.Match
	// world is the server's.
	world   *ecs.World
	healing bool
	// later holds what is to happen in a coming tick.
	later map[components.Tick][]func()
}

func newTrial(t *testing.T, seed uint64, counts map[string]int) trial {
	return trial{t: t, seed: seed, rand: rand.New(rand.NewPCG(seed, 0)), counts: counts, later: map[components.Tick][]func(){}}
}

func (r *trial) stepMatch() {
	for _, f := range r.later[r.world.Tick()] {
		f()
	}
	r.match.Step(1)
}

func (r *trial) after(maxTicks int, f func()) {
	at := r.world.Tick() + 1 + components.Tick(r.rand.IntN(maxTicks))
	r.later[at] = append(r.later[at], f)
}

func (r *trial) chance(oneIn int) bool { return r.rand.IntN(oneIn) == 0 }

func (r *trial) below(n int) int { return r.rand.IntN(n) }

func pick[T any](r interface{ below(int) int }, from []T) T { return from[r.below(len(from))] }

func (r *trial) count(feature string) { r.counts[feature]++ }

func (r *trial) tell(format string, args ...any) {
	if *oneSeed != 0 {
		r.t.Helper()
		r.t.Logf("tick %d: %s", r.world.Tick(), fmt.Sprintf(format, args...))
	}
}

func (r *trial) failf(format string, args ...any) {
	r.t.Helper()
	r.t.Fatalf("seed %d, tick %d: %s\nto see its story: go test ./internal/testing/campaign -v -seed %[1]d", r.seed, r.world.Tick(), fmt.Sprintf(format, args...))
}

func (r *trial) check(holds bool, format string, args ...any) {
	if !holds {
		r.t.Helper()
		r.failf(format, args...)
	}
}

func (r *trial) must(err error) {
	if err != nil {
		r.t.Helper()
		r.failf("%v", err)
	}
}

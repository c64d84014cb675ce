package campaign_test

import (
	"maps"
	"slices"
	"testing"
	"time"
)

// tally is what a campaign has seen, over all its seeds.
type tally struct {
	// counts is by feature, and worst by what was measured.
	counts map[string]int
	worst  map[string]worstAge
}

type worstAge struct {
	age   time.Duration
	story string
}

func newTally() *tally { return &tally{counts: map[string]int{}, worst: map[string]worstAge{}} }

func (y *tally) noteAge(of string, age time.Duration, story string) {
	if age > y.worst[of].age {
		y.worst[of] = worstAge{age, story}
	}
}

func (y *tally) logAges(t *testing.T) {
	for _, of := range slices.Sorted(maps.Keys(y.worst)) {
		t.Logf("the worst age of %s: %v (%s)", of, y.worst[of].age.Round(time.Millisecond), y.worst[of].story)
	}
}

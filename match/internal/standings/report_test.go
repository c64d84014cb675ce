package standings_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/match/internal/standings"
	"github.com/tickwire/tickwire/match/internal/tournament"
)

func TestEqualRatingsShareARank(t *testing.T) {
	for want, ratings := range map[string][]float64{
		"1 1 1":     {0, 0, 0},
		"1 2 2 4 5": {90, 10.1, 9.9, 9, -119},
	} {
		r := standings.Report{Summary: tournament.Summary{Faults: 1}}
		for _, rating := range ratings {
			r.Standings = append(r.Standings, tournament.Standing{Rating: rating})
		}
		var page strings.Builder
		require.NoError(t, r.WriteHTML(&page))
		var ranks []string
		for _, cell := range regexp.MustCompile(`<td class="rank dim">(\d+)`).FindAllStringSubmatch(page.String(), -1) {
			ranks = append(ranks, cell[1])
		}
		assert.Equal(t, want, strings.Join(ranks, " "))
		assert.Contains(t, page.String(), "failed 1 time.")
	}
}

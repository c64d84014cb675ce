// Package rating turns the outcomes of one-on-one games into ratings and verdicts.
//
// Its unit of evidence is the seed, not the game: a seed is played from both seats, and the two
// games are far from independent. A win is a point and a draw is half of one.
package rating

import "math"

// eloPerLogit puts odds of ten to one at 400.
const eloPerLogit = 400 / math.Ln10

// Record is how bot A has fared against bot B. Its size does not grow with the games.
type Record struct {
	A, B int
	// seeds[n-1][h] counts the seeds of n games in which A got h half points.
	seeds [2][5]float64
}

// Add counts a seed of one or two games, in which A got so many half points.
func (r *Record) Add(games, halfPoints int) { r.seeds[games-1][halfPoints]++ }

func (r *Record) count() (seeds float64) {
	r.each(func(n, _, _ float64) { seeds += n })
	return seeds
}

func (r *Record) each(f func(seeds, games, points float64)) {
	for g, counts := range r.seeds {
		for halves, seeds := range counts {
			f(seeds, float64(g+1), float64(halves)/2)
		}
	}
}

// expected is the share of the points that goes to a bot with a lead, in logits.
func expected(lead float64) float64 { return 1 / (1 + math.Exp(-lead)) }

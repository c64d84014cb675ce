package rating

import "math"

// Verdict is what a sequential test has found.
type Verdict string

// The verdicts.
const (
	Undecided Verdict = "undecided"
	Better    Verdict = "better"
	NotBetter Verdict = "not better"
)

// Test is a generalised sequential probability ratio test: is a bot's lead Elo1 rather than Elo0?
// It assumes nothing about draws or about how a seed's two games go together.
type Test struct {
	Elo0, Elo1 float64
	// Risk is the chance of each wrong verdict: Better at a lead of Elo0, NotBetter at one of Elo1.
	Risk float64

	seeds [5]float64
}

// Add counts a seed in whose two games the bot got so many half points.
func (t *Test) Add(halfPoints int) { t.seeds[halfPoints]++ }

// Bound is how far from 0 the LLR must get for a verdict.
func (t *Test) Bound() float64 { return math.Log((1 - t.Risk) / t.Risk) }

// LLR is the logarithm of how much likelier the seeds are at Elo1 than at Elo0.
func (t *Test) LLR() float64 { return t.likelihood(t.Elo1) - t.likelihood(t.Elo0) }

// Verdict is the answer so far.
func (t *Test) Verdict() Verdict {
	switch llr := t.LLR(); {
	case llr >= t.Bound():
		return Better
	case llr <= -t.Bound():
		return NotBetter
	}
	return Undecided
}

// likelihood returns, up to a constant, the log-likelihood of the likeliest distribution of outcomes
// whose mean fits a lead. That distribution divides each outcome's frequency by 1 + tilt × (outcome −
// mean).
func (t *Test) likelihood(elo float64) (sum float64) {
	mean := expected(elo / eloPerLogit)
	// Between these bounds no probability is negative. The tilt ends at a bound if an extreme outcome
	// was never seen.
	low, high := -1/(1-mean), 1/mean
	for range 50 {
		tilt, excess := (low+high)/2, 0.0
		for halves, seeds := range t.seeds {
			off := float64(halves)/4 - mean
			excess += seeds * off / (1 + tilt*off)
		}
		if excess > 0 {
			low = tilt
		} else {
			high = tilt
		}
	}
	for halves, seeds := range t.seeds {
		if seeds > 0 {
			sum -= seeds * math.Log1p((low+high)/2*(float64(halves)/4-mean))
		}
	}
	return sum
}

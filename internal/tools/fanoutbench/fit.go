package fanoutbench

import (
	"fmt"
	"math"
	"slices"
)

const tickMicros = 1e6 / float64(TickRate)

// A fit that passes any of these limits is withheld.
const (
	// minCounts is the player counts that it takes to tell three terms apart.
	minCounts = 3
	// maxReach is how many times the capacity may lie beyond the sweep. Further out the N² term
	// decides it, and in the sweep that term is too small to tell from noise.
	maxReach = 3
	// maxMiss is the share by which the fit may miss a measurement. Runs differ by about half of it.
	maxMiss = 0.2
)

// Fit is the server's CPU per tick as C + A·N + B·N², in microseconds.
type Fit struct {
	C float64 `json:"us_fixed"`
	A float64 `json:"us_per_player"`
	B float64 `json:"us_per_pair"`
	// Capacity is the most players whose cost fits in a tick of one core.
	Capacity int `json:"players_per_core"`
	// Extrapolated is set if Capacity lies outside the player counts that were measured.
	Extrapolated bool `json:"extrapolated"`
	// Withheld says why the sweep does not bear the fit out. Such a fit is not shown to people.
	Withheld string `json:"withheld,omitempty"`
}

// Cost returns the microseconds per tick for n players.
func (f Fit) Cost(n float64) float64 { return f.C + f.A*n + f.B*n*n }

// String returns the formula.
func (f Fit) String() string { return fmt.Sprintf("%.0f + %.3g·N + %.3g·N² µs", f.C, f.A, f.B) }

// FitCost fits a sweep by least squares, with no term negative. Errors count in proportion to the
// cost, as noise does. It returns nil unless the sweep has a cost at two player counts.
func FitCost(sweep []Result) *Fit {
	sweep = slices.DeleteFunc(slices.Clone(sweep), func(r Result) bool { return r.ServerCPU <= 0 })
	var counts []int
	for _, r := range sweep {
		counts = append(counts, r.Players)
	}
	slices.Sort(counts)
	counts = slices.Compact(counts)
	if len(counts) < 2 {
		return nil
	}
	// The best fit with no negative term is the best unconstrained fit of some set of the terms.
	choices := [][]int{{1}, {2}, {1, 2}}
	if len(counts) >= minCounts {
		choices = append(choices, []int{0, 1}, []int{0, 2}, []int{0, 1, 2})
	}
	var best Fit
	for _, powers := range choices {
		if f := leastSquares(sweep, powers); min(f.C, f.A, f.B) >= 0 && f.squaredError(sweep) < best.squaredError(sweep) {
			best = f
		}
	}
	if spare := tickMicros - best.C; spare > 0 {
		// This form of the quadratic's root also holds where B is 0.
		best.Capacity = int(min(2*spare/(best.A+math.Sqrt(best.A*best.A+4*best.B*spare)), math.MaxInt32))
	}
	best.Extrapolated = best.Capacity < counts[0] || best.Capacity > slices.Max(counts)
	best.Withheld = best.doubt(sweep, counts)
	return &best
}

func (f Fit) miss(r Result) float64 { return f.Cost(float64(r.Players))/r.ServerCPU - 1 }

func (f Fit) squaredError(sweep []Result) (sum float64) {
	for _, r := range sweep {
		sum += f.miss(r) * f.miss(r)
	}
	return sum
}

// doubt returns why the fit must be withheld, or "". The counts ascend.
func (f Fit) doubt(sweep []Result, counts []int) string {
	fewest, most := counts[0], slices.Max(counts)
	switch {
	case len(counts) < minCounts:
		return fmt.Sprintf("it takes %d player counts", minCounts)
	case f.Capacity > maxReach*most:
		return fmt.Sprintf("%d players are too far from filling a core, so measure more players", most)
	case f.Capacity*maxReach < fewest:
		return fmt.Sprintf("%d players are too far past filling a core, so measure fewer players", fewest)
	}
	for _, r := range sweep {
		if miss := math.Abs(f.miss(r)); miss > maxMiss {
			return fmt.Sprintf("the best curve is %.0f%% off at N = %d, so take more runs on a quiet machine", 100*miss, r.Players)
		}
	}
	return ""
}

// leastSquares fits the terms with the given powers of N, and leaves the others 0.
func leastSquares(sweep []Result, powers []int) Fit {
	// The normal equations, with the right-hand side as the last column.
	var rows [3][4]float64
	for _, r := range sweep {
		term := func(power int) float64 { return math.Pow(float64(r.Players), float64(power)) / r.ServerCPU }
		for _, i := range powers {
			for _, j := range powers {
				rows[i][j] += term(i) * term(j)
			}
			rows[i][3] += term(i)
		}
	}
	// They are positive definite, so elimination needs no pivoting.
	for _, pivot := range powers {
		for _, i := range powers {
			if i == pivot {
				continue
			}
			factor := rows[i][pivot] / rows[pivot][pivot]
			for j := range rows[i] {
				rows[i][j] -= factor * rows[pivot][j]
			}
		}
	}
	var terms [3]float64
	for _, i := range powers {
		terms[i] = rows[i][3] / rows[i][i]
	}
	return Fit{C: terms[0], A: terms[1], B: terms[2]}
}

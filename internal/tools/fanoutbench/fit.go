package fanoutbench

import "math"

const tickMicros = 1e6 / float64(TickRate)

// Fit is the server's CPU per tick as A·N + B·N², in microseconds.
type Fit struct {
	A float64 `json:"us_per_player"`
	B float64 `json:"us_per_pair"`
	// Capacity is the most players whose cost fits in a tick of one core.
	Capacity int `json:"players_per_core"`
	// Extrapolated is set if Capacity lies outside the player counts that were measured.
	Extrapolated bool `json:"extrapolated"`
}

// Cost returns the microseconds per tick for n players.
func (f Fit) Cost(n float64) float64 { return f.A*n + f.B*n*n }

// FitCost fits a sweep by least squares, with neither term negative. It returns nil unless the sweep
// has two player counts and some cost.
func FitCost(sweep []Result) *Fit {
	var n2, n3, n4, cn, cn2 float64
	fewest, most := math.MaxInt, 0
	for _, r := range sweep {
		n := float64(r.Players)
		n2, n3, n4 = n2+n*n, n3+n*n*n, n4+n*n*n*n
		cn, cn2 = cn+r.ServerCPU*n, cn2+r.ServerCPU*n*n
		fewest, most = min(fewest, r.Players), max(most, r.Players)
	}
	if fewest >= most || cn == 0 {
		return nil
	}
	determinant := n2*n4 - n3*n3
	f := &Fit{A: (cn*n4 - cn2*n3) / determinant, B: (cn2*n2 - cn*n3) / determinant}
	if f.B < 0 {
		f.A, f.B = cn/n2, 0
	} else if f.A < 0 {
		f.A, f.B = 0, cn2/n4
	}
	// This form of the quadratic's root also holds where B is 0.
	f.Capacity = int(2 * tickMicros / (f.A + math.Sqrt(f.A*f.A+4*f.B*tickMicros)))
	f.Extrapolated = f.Capacity < fewest || f.Capacity > most
	return f
}

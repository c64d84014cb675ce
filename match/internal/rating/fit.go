package rating

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// maxSteps is several times what the widest spread of ratings needs. Past it the fit fails.
	maxSteps = 500
	// tolerance is a step, in logits, too small to show in a rating. The fit stops at a smaller one.
	tolerance = 1e-8
)

// Rating is a strength on the Elo scale, on which the bots' mean is 0, and its 95% interval.
type Rating struct{ Elo, Low, High float64 }

// Fit rates bots by the Bradley–Terry model. It takes a record, even an empty one, for each pairing of
// the schedule. The pairings must connect all the bots.
//
// The intervals come from the sandwich estimate with each seed as a cluster, so they rest on the
// spread that the seeds really had, whatever the draws and the seats did to it.
func Fit(bots int, records []Record) ([]Rating, error) {
	m := model{records: withPrior(bots, records), strength: mat.NewVecDense(bots, nil)}
	for range maxSteps {
		gradient, information, spread := m.derive()
		var inverse mat.Dense
		if err := inverse.Inverse(information); err != nil {
			return nil, errors.New("rating: some bots are not connected to the others by any pairing")
		}
		var step mat.VecDense
		step.MulVec(&inverse, gradient)
		size := step.Norm(math.Inf(1))
		if size < tolerance {
			var covariance mat.Dense
			covariance.Product(&inverse, spread, &inverse)
			return m.ratings(&covariance, records), nil
		}
		// A full Newton step can overshoot where the likelihood is flat.
		m.strength.AddScaledVec(m.strength, min(1, 0.5/size), &step)
	}
	return nil, errors.New("rating: the fit did not settle")
}

// withPrior gives each bot half a win and half a loss, shared among its opponents. That keeps an
// unbeaten bot's rating finite, and gives a bot that always draws an interval wider than zero.
func withPrior(bots int, records []Record) []Record {
	opponents := make([]float64, bots)
	for _, r := range records {
		opponents[r.A]++
		opponents[r.B]++
	}
	padded := make([]Record, len(records))
	for i, r := range records {
		seeds := 0.25 / min(opponents[r.A], opponents[r.B])
		r.seeds[1][0] += seeds
		r.seeds[1][4] += seeds
		padded[i] = r
	}
	return padded
}

type model struct {
	records  []Record
	strength *mat.VecDense // in logits
}

// derive returns the log-likelihood's gradient and curvature, and the seeds' variance of the gradient.
func (m model) derive() (gradient *mat.VecDense, information, spread *mat.Dense) {
	n := m.strength.Len()
	gradient, information, spread = mat.NewVecDense(n, nil), mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	// Only differences of strength are known. Adding one constant to every cell holds the mean at 0.
	information.Apply(func(int, int, float64) float64 { return 1 }, information)
	for _, r := range m.records {
		p := expected(m.strength.AtVec(r.A) - m.strength.AtVec(r.B))
		var surplus, curvature, variance float64
		r.each(func(seeds, games, points float64) {
			residual := points - games*p
			surplus += seeds * residual
			curvature += seeds * games * p * (1 - p)
			variance += seeds * residual * residual
		})
		gradient.SetVec(r.A, gradient.AtVec(r.A)+surplus)
		gradient.SetVec(r.B, gradient.AtVec(r.B)-surplus)
		connect(information, r.A, r.B, curvature)
		connect(spread, r.A, r.B, variance)
	}
	return gradient, information, spread
}

func connect(m *mat.Dense, a, b int, weight float64) {
	m.Set(a, a, m.At(a, a)+weight)
	m.Set(b, b, m.At(b, b)+weight)
	m.Set(a, b, m.At(a, b)-weight)
	m.Set(b, a, m.At(b, a)-weight)
}

func (m model) ratings(covariance *mat.Dense, played []Record) []Rating {
	ratings := make([]Rating, m.strength.Len())
	seeds := make([]float64, len(ratings))
	for _, r := range played {
		seeds[r.A] += r.count()
		seeds[r.B] += r.count()
	}
	for i := range ratings {
		// Student's t allows for a spread that is itself estimated from few seeds.
		t := distuv.StudentsT{Sigma: 1, Nu: max(2, seeds[i]-1)}.Quantile(0.975)
		elo, margin := eloPerLogit*m.strength.AtVec(i), eloPerLogit*t*math.Sqrt(covariance.At(i, i))
		ratings[i] = Rating{Elo: elo, Low: elo - margin, High: elo + margin}
	}
	return ratings
}

package grid_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/spatial/grid"
)

type vec = components.Vec3

type box struct{ lo, hi vec }

func (b box) touches(c box) bool {
	return b.lo.X <= c.hi.X && c.lo.X <= b.hi.X && b.lo.Z <= c.hi.Z && c.lo.Z <= b.hi.Z
}

// near clips the segment against the box grown by pad, one axis at a time.
func (b box) near(from, to vec, pad float32) bool {
	enter, leave := 0.0, 1.0
	for _, axis := range [][4]float32{{from.X, to.X, b.lo.X, b.hi.X}, {from.Z, to.Z, b.lo.Z, b.hi.Z}} {
		start, step, lo, hi := float64(axis[0]), float64(axis[1]-axis[0]), float64(axis[2]-pad), float64(axis[3]+pad)
		if step == 0 {
			if start < lo || start > hi {
				return false
			}
			continue
		}
		t0, t1 := (lo-start)/step, (hi-start)/step
		enter, leave = max(enter, min(t0, t1)), min(leave, max(t0, t1))
	}
	return enter <= leave
}

// randomBox has corners on quarter units, so that many fall exactly on the borders of cells.
func randomBox(r *rand.Rand) box {
	quarters := func(n int) float32 { return float32(r.IntN(4*n+1)) / 4 }
	size := []int{0, 0, 3, 3, 12, 90}[r.IntN(6)]
	lo := vec{X: quarters(100) - 50, Y: quarters(9), Z: quarters(100) - 50}
	return box{lo, lo.Add(vec{X: quarters(size), Z: quarters(size)})}
}

func requireFinds(t *testing.T, got []int32, boxes []box, wanted func(box) bool) {
	t.Helper()
	times := make([]int, len(boxes))
	for _, id := range got {
		times[id]++
	}
	for id, b := range boxes {
		if times[id] > 1 || times[id] == 0 && wanted(b) {
			t.Fatalf("box %v was returned %d times", b, times[id])
		}
	}
}

func TestGridFindsWhatBruteForceFinds(t *testing.T) {
	var reused grid.Grid
	for seed := range uint64(100) {
		t.Logf("seed %d", seed)
		r := rand.New(rand.NewPCG(seed, 0))
		cell := []float32{0.7, 1, 4, 30}[r.IntN(4)]
		var fresh grid.Grid
		fresh.Reset(cell)
		reused.Reset(cell)
		boxes := make([]box, r.IntN(400))
		for id := range boxes {
			boxes[id] = randomBox(r)
			fresh.Add(int32(id), boxes[id].lo, boxes[id].hi)
			reused.Add(int32(id), boxes[id].lo, boxes[id].hi)
		}
		for range 40 {
			area := randomBox(r)
			got := reused.Query(area.lo, area.hi, nil)
			requireFinds(t, got, boxes, area.touches)
			require.Equal(t, fresh.Query(area.lo, area.hi, nil), got, "the order must not depend on earlier use")

			from, to, pad := area.lo, []vec{area.hi, randomBox(r).lo}[r.IntN(2)], float32(r.IntN(3))*1.5
			requireFinds(t, reused.Along(from, to, pad, nil), boxes, func(b box) bool { return b.near(from, to, pad) })
		}
	}
}

// fill puts one point in the middle of each cell of a square.
func fill(g *grid.Grid, side int) {
	g.Reset(1)
	for i := range side * side {
		p := vec{X: float32(i%side) + 0.5, Z: float32(i/side) + 0.5}
		g.Add(int32(i), p, p)
	}
}

func TestCandidatesAreOnlyThoseNearby(t *testing.T) {
	var g grid.Grid
	fill(&g, 100)
	assert.ElementsMatch(t, []int32{-7, 101, 102, 201, 202}, g.Query(vec{X: 1, Z: 1}, vec{X: 2.5, Z: 2.5}, []int32{-7}))
	assert.Less(t, len(g.Along(vec{}, vec{X: 100, Z: 100}, 0, nil)), 400, "a diagonal must not return its bounding box")
	assert.Less(t, len(g.Along(vec{}, vec{X: 1e6, Z: 1e6}, 0, nil)), 400, "nor one too long to walk")
}

func TestWildNumbersNeitherHangNorHideABox(t *testing.T) {
	inf := float32(math.Inf(1))
	wild := []float32{0, -3, 1e-40, 1e9, -3e9, math.MaxFloat32, inf, -inf, float32(math.NaN())}
	var g grid.Grid
	for _, cell := range wild {
		for _, a := range wild {
			for _, b := range wild {
				p, q := vec{X: a, Z: b}, vec{X: b, Z: 1}
				g.Reset(cell)
				g.Add(1, p, p)
				g.Add(2, q, p)
				results := [][]int32{g.Query(p, q, nil)}
				for _, pad := range wild {
					results = append(results, g.Along(p, q, pad, nil))
				}
				for _, got := range results {
					slices.Sort(got)
					require.Equal(t, []int32{1, 2}, got, "cell %v, from %v to %v", cell, p, q)
				}
			}
		}
	}
}

func TestRebuildingAndQueryingAllocateNothingOnceWarm(t *testing.T) {
	var g grid.Grid
	var found []int32
	assert.Zero(t, testing.AllocsPerRun(5, func() {
		fill(&g, 30)
		found = g.Query(vec{}, vec{X: 5, Z: 5}, found[:0])
		found = g.Along(vec{}, vec{X: 20, Z: 9}, 1, found)
	}))
	assert.NotEmpty(t, found)
}

func BenchmarkQueryAtConstantDensity(b *testing.B) {
	for _, side := range []int{32, 100, 316} {
		b.Run(fmt.Sprintf("boxes=%d", side*side), func(b *testing.B) {
			var g grid.Grid
			var found []int32
			fill(&g, side)
			for b.Loop() {
				found = g.Query(vec{X: 10, Z: 10}, vec{X: 14, Z: 14}, found[:0])
				found = g.Along(vec{}, vec{X: 20, Z: 9}, 0.5, found)
			}
		})
	}
}

package floorplan_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/pages/floorplan"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/internal/testing/house"
)

type triangle = [3]components.Vec3

// reader returns a function that gives the bottoms and tops of the spans at a place.
func reader(t *testing.T, p *floorplan.Plan) func(x, z float32) []float64 {
	var columns [][]float64
	rest := p.Columns
	next := func() int {
		n := binary.LittleEndian.Uint16(rest)
		rest = rest[2:]
		return int(n)
	}
	for len(rest) > 0 {
		run, heights := next(), make([]float64, 2*next())
		for i := range heights {
			heights[i] = p.Y + float64(next())*p.Step
		}
		require.True(t, slices.IsSorted(heights))
		columns = append(columns, slices.Repeat([][]float64{heights}, run)...)
	}
	require.Equal(t, p.Width*p.Depth, len(columns))
	return func(x, z float32) []float64 {
		return columns[int((float64(z)-p.Z)/p.Cell)*p.Width+int((float64(x)-p.X)/p.Cell)]
	}
}

func TestAPlanHasEachStoreyAndSolidWalls(t *testing.T) {
	at := reader(t, floorplan.New(slices.Collect(house.Level(10).Triangles())))
	for place, want := range map[[2]float32][]float64{
		{-8, 0}:    {-0.5, 0},
		{8, 3}:     {-0.5, 0, 2.8, 3, 5.8, 6},
		{8, 0}:     {-0.5, 3, 5.8, 6},
		{5, -3}:    {-0.5, 0, 2.8, 6},
		{9.75, 2}:  {-0.5, 6},
		{-4.25, 4}: {-0.5, 1},
	} {
		got := at(place[0], place[1])
		require.Len(t, got, len(want), "at %v", place)
		assert.InDeltaSlice(t, want, got, 0.01, "at %v", place)
	}
}

func TestTheSpaceBetweenBareFloorsIsNotSolid(t *testing.T) {
	floor := func(y float32) triangle { return triangle{{Y: y}, {Y: y, Z: 9}, {X: 9, Y: y}} }
	assert.Len(t, reader(t, floorplan.New([]triangle{floor(0), floor(3)}))(1, 1), 4)
}

func scatter(random *rand.Rand, count int, spread, size components.Vec3) []triangle {
	within := func(v components.Vec3) components.Vec3 {
		return components.Vec3{X: v.X * random.Float32(), Y: v.Y * random.Float32(), Z: v.Z * random.Float32()}
	}
	triangles := make([]triangle, count)
	for i := range triangles {
		at := within(spread)
		triangles[i] = triangle{at, at.Add(within(size)), at.Sub(within(size))}
	}
	return triangles
}

func TestEveryCornerLiesInASpan(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		// An axis of length 0 gives flat and upright triangles, lines and points.
		length := func() float32 { return []float32{0, 0.001, 5, 50_000}[random.IntN(4)] }
		triangles := scatter(random, 4, components.Vec3{X: length(), Y: length(), Z: length()}, components.Vec3{X: length(), Y: length(), Z: length()})
		p := floorplan.New(triangles)
		require.LessOrEqual(t, max(p.Width, p.Depth), 512, "seed %d", seed)
		at := reader(t, p)
		for _, corners := range triangles {
			for _, v := range corners {
				assert.True(t, slices.ContainsFunc(slices.Collect(slices.Chunk(at(v.X, v.Z), 2)), func(span []float64) bool {
					return float64(v.Y) >= span[0]-p.Step && float64(v.Y) <= span[1]+p.Step
				}), "seed %d: %v", seed, v)
			}
		}
	}
}

func TestALevelPastALimitGetsACoarserGrid(t *testing.T) {
	fixture.SkipIfShort(t)
	random, wide := rand.New(rand.NewPCG(1, 0)), components.Vec3{X: 100, Y: 100, Z: 100}
	for name, triangles := range map[string][]triangle{
		"many spans":      scatter(random, 300_000, wide, components.Vec3{X: 0.2, Z: 0.2}),
		"large triangles": slices.Repeat([]triangle{{{}, {Z: 100}, {X: 100}}}, 1000),
	} {
		p := floorplan.New(triangles)
		assert.LessOrEqual(t, len(p.Columns), 2<<20, name)
		assert.Less(t, p.Width, 400, name)
		assert.Greater(t, p.Width, 100, name)
		reader(t, p)
	}
}

func BenchmarkHillsOfAMillionTriangles(b *testing.B) {
	const side = 708
	at := func(x, z int) components.Vec3 {
		return components.Vec3{X: float32(x), Y: float32(20 * math.Sin(float64(x)/40) * math.Cos(float64(z)/30)), Z: float32(z)}
	}
	var triangles []triangle
	for i := range side * side {
		x, z := i%side, i/side
		triangles = append(triangles, triangle{at(x, z), at(x, z+1), at(x+1, z)}, triangle{at(x+1, z), at(x, z+1), at(x+1, z+1)})
	}
	for b.Loop() {
		b.ReportMetric(float64(len(floorplan.New(triangles).Columns)), "bytes")
	}
}

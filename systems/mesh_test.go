package systems_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/course"
	"github.com/tickwire/tickwire/systems"
)

func placeMesh(t testing.TB, w *ecs.World, c course.Course) ecs.Entity {
	mesh, err := systems.NewMesh(c, walls)
	require.NoError(t, err)
	return w.Spawn(ecs.With(components.Transform{}), ecs.With(mesh))
}

func TestAMeshIsHitFromBothSidesWhereItsEntityIs(t *testing.T) {
	w := ecs.NewWorld(ecs.Config{})
	e := placeMesh(t, w, floor())
	*transformOf(w, e) = components.Transform{Position: vec{Z: 5}, Rotation: components.AxisAngle(vec{X: 1}, math.Pi/2)}
	for _, side := range []float32{-1, 1} {
		hit, ok := systems.Trace(w, systems.Line{From: vec{Z: 5 + 3*side}, To: vec{Z: 5 - side}, Radius: 0.5})
		require.True(t, ok)
		assert.Equal(t, e, hit.Entity)
		assert.InDelta(t, 2.5, hit.Distance, 1e-4)
		assert.InDelta(t, side, hit.Normal.Z, 1e-4)
	}
	_, ok := systems.Trace(w, systems.Line{To: vec{Z: 9}, Layers: players})
	assert.False(t, ok, "another layer")
}

func TestAMeshTakesThePlaceOfACollider(t *testing.T) {
	w := ecs.NewWorld(ecs.Config{})
	e := place(w, vec{}, systems.Sphere(1, walls))
	down := func() float32 {
		hit, _ := systems.Trace(w, systems.Line{From: vec{Y: 5}, To: vec{Y: -5}})
		return hit.Point.Y
	}
	assert.InDelta(t, 1, down(), 1e-4)
	mesh, err := systems.NewMesh(floor(), walls)
	require.NoError(t, err)
	ecs.Set(w, e, mesh)
	assert.InDelta(t, 0, down(), 1e-4)
	ecs.Set(w, e, systems.Mesh{})
	assert.InDelta(t, -5, down(), 1e-4, "an empty mesh")
	ecs.Remove[systems.Mesh](w, e)
	assert.InDelta(t, 1, down(), 1e-4)
	ecs.Set(w, e, mesh)
	ecs.Remove[systems.Collider](w, e)
	assert.InDelta(t, 0, down(), 1e-4)
	w.Despawn(e)
	assert.InDelta(t, -5, down(), 1e-4)
}

func TestAMeshMustBeFinite(t *testing.T) {
	_, err := systems.NewMesh([][3]vec{{}, {{}, {X: 1}, {Y: float32(math.Inf(-1))}}}, walls)
	assert.ErrorContains(t, err, "triangle 1 has a corner that is not finite")
}

func TestNoRaySlipsThroughASeam(t *testing.T) {
	w := ecs.NewWorld(ecs.Config{Seed: 1})
	placeMesh(t, w, floor())
	for i := range 5000 {
		along := w.Rand().Float32()
		on := []vec{{X: 3, Z: 2}, {X: 3, Z: along}, {X: along, Z: along}, {X: along, Z: 1 - along}}[i%4]
		aside := vec{X: float32(w.Rand().IntN(9) - 4), Y: 4, Z: float32(w.Rand().IntN(9) - 4)}
		_, ok := systems.Trace(w, systems.Line{From: on.Add(aside), To: on.Sub(aside)})
		require.True(t, ok, "seed 1: through %v from %v", on, aside)
	}
}

func TestWhatATraceHasLandedCanJumpAndSlideButNotSink(t *testing.T) {
	for seed := range uint64(300) {
		w := ecs.NewWorld(ecs.Config{Seed: seed})
		s := scatter{w.Rand(), 10}
		ground := components.Transform{Position: s.offset(300), Rotation: components.AxisAngle(s.point(), s.Float32())}
		if seed%2 == 0 {
			*transformOf(w, placeMesh(t, w, floor())) = ground
		} else {
			w.Spawn(ecs.With(ground), ecs.With(systems.Box(vec{X: 40, Y: 1, Z: 40}, walls)))
		}
		line := systems.Line{Radius: []float32{0, 0.5, 0.5}[seed%3], Axis: []vec{{}, {}, {Y: 0.5}}[seed%3]}
		line.From, line.To = ground.ToWorld(components.At(s.offset(5).Add(vec{Y: 4}))).Position, ground.ToWorld(components.At(vec{Y: -4})).Position
		landed, ok := systems.Trace(w, line)
		require.True(t, ok, "seed %d", seed)

		hits := func(move vec) bool {
			line.From, line.To = landed.Point, landed.Point.Add(move)
			_, ok := systems.Trace(w, line)
			return ok
		}
		along := landed.Normal.Cross(s.point()).Unit().Scale(3)
		assert.False(t, hits(landed.Normal), "seed %d: away", seed)
		assert.False(t, hits(along.Add(landed.Normal.Scale(0.1))), "seed %d: away at a slant", seed)
		assert.True(t, hits(along.Sub(landed.Normal.Scale(0.1))), "seed %d: into", seed)
		if line.Radius > 0 {
			assert.False(t, hits(along), "seed %d: along", seed)
		}
	}
}

// checkSweep holds a trace against the distance to every triangle, at points all along its way.
func checkSweep(t *testing.T, w *ecs.World, c course.Course, line systems.Line) bool {
	const tolerance = 0.002
	hit, ok := systems.Trace(w, line)
	if line.Radius == 0 {
		want, found := c.Ray(line.From, line.To)
		require.Equal(t, found, ok, "%+v", line)
		require.InDelta(t, want, hit.Distance, tolerance, "%+v", line)
		return ok
	}
	gap := func(p vec) float32 { return c.Distance(p.Sub(line.Axis), p.Add(line.Axis)) - line.Radius }
	if ok {
		require.Less(t, gap(hit.Point), float32(tolerance), "%+v touches nothing", line)
	}
	if hit.Distance == 0 {
		return ok
	}
	if ok {
		require.Greater(t, gap(hit.Point.Add(hit.Normal.Scale(0.01))), float32(-0.01), "%+v", line)
		require.Negative(t, hit.Normal.Dot(line.To.Sub(line.From)), "%+v", line)
	}
	// Nothing lies nearer than the gap, so the next point to look at is that much further on.
	for gone := float32(0); gone < hit.Distance; {
		clear := gap(line.From.Lerp(hit.Point, gone/hit.Distance))
		require.Greater(t, clear, float32(-tolerance), "%+v passed through a triangle after %v", line, gone)
		gone += max(clear, 0.02)
	}
	return ok
}

func TestQueriesAgreeWithATestOfEveryTriangle(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprintf("seed %d", seed), func(t *testing.T) {
			w := ecs.NewWorld(ecs.Config{Seed: seed})
			s, local := scatter{w.Rand(), 24}, course.NewYard(w.Rand(), vec{}).Triangles
			at := components.Transform{Position: s.offset(3), Rotation: components.AxisAngle(s.point(), float32(seed)/4)}
			e := placeMesh(t, w, local)
			*transformOf(w, e) = at
			c, hits := local.Turned(at.Rotation).Moved(at.Position), 0
			for i := range 450 {
				line := systems.Line{From: s.point(), Radius: []float32{0, 0.05 + s.Float32()/2}[min(i%3, 1)]}
				line.To = line.From.Add(s.point().Sub(s.point()).Scale(0.4))
				if i%3 == 2 {
					line.Axis = s.point().Sub(s.point()).Unit().Scale(s.Float32())
				}
				if checkSweep(t, w, c, line) {
					hits++
				}
				ball := systems.Ball{Center: line.From, Radius: line.Radius + 0.3, Axis: line.Axis}
				distance := c.Distance(ball.Center.Sub(ball.Axis), ball.Center.Add(ball.Axis))
				contact, touches := systems.Penetration(w, ball)
				require.Equal(t, distance <= ball.Radius, touches, "%+v", ball)
				require.Equal(t, touches, slices.Contains(systems.Overlap(w, ball, nil), e), "%+v", ball)
				if touches && distance > 0 {
					require.InDelta(t, ball.Radius-distance, contact.Depth, 1e-3, "%+v", ball)
				}
			}
			assert.InDelta(t, 250, hits, 150)
		})
	}
}

func TestACapsuleMeetsABoxAsItMeetsItsTriangles(t *testing.T) {
	for seed := range uint64(2000) {
		w := ecs.NewWorld(ecs.Config{Seed: seed})
		s := scatter{w.Rand(), 6}
		half, turn := vec{X: 0.1 + s.Float32(), Y: 0.1 + s.Float32(), Z: 0.1 + s.Float32()}, components.AxisAngle(s.point(), float32(seed%7))
		w.Spawn(ecs.With(components.Transform{Rotation: turn}), ecs.With(systems.Collider{HalfSize: half}))
		line := systems.Line{From: s.offset(1).Unit().Scale(4), To: s.point(), Radius: 0.1 + s.Float32()/2, Axis: s.point().Unit()}
		checkSweep(t, w, course.Box(half.Scale(-1), half).Turned(turn), line)

		// From anywhere inside, the depth along the normal leads just out.
		ball := systems.Ball{Center: s.offset(1), Radius: line.Radius, Axis: line.Axis.Scale(float32(seed % 2))}
		if c, ok := systems.Penetration(w, ball); ok {
			for by, touches := range map[float32]bool{c.Depth - 0.001: true, c.Depth + 0.001: false} {
				moved := ball
				moved.Center = ball.Center.Add(c.Normal.Scale(by))
				require.Equal(t, touches, len(systems.Overlap(w, moved, nil)) > 0, "seed %d", seed)
			}
		}
	}
}

func TestQueriesPassThroughAllThatTheyIgnore(t *testing.T) {
	w := ecs.NewWorld(ecs.Config{})
	var row []ecs.Entity
	for i := range 4 {
		row = append(row, place(w, vec{Z: float32(i)}, systems.Sphere(0.4, players)))
	}
	hit, _ := systems.Trace(w, systems.Line{To: vec{Z: 9}, Ignore: row[0], IgnoreAll: new(row[1:3])})
	assert.Equal(t, row[3], hit.Entity)
	ball := systems.Ball{Radius: 9, Ignore: row[1], IgnoreAll: &[]ecs.Entity{row[0], row[3]}}
	assert.Equal(t, row[2:3], systems.Overlap(w, ball, nil))
	contact, _ := systems.Penetration(w, ball)
	assert.Equal(t, row[2], contact.Entity)
}

// BenchmarkMeshTrace traces from random places all over hills, so among a million triangles it finds little in the cache.
func BenchmarkMeshTrace(b *testing.B) {
	for _, n := range []int{1000, 1_000_000} {
		w := ecs.NewWorld(ecs.Config{})
		s := scatter{w.Rand(), float32(int(math.Sqrt(float64(n)/2) + 0.5))}
		placeMesh(b, w, course.Hills(int(s.side)))
		for _, shape := range []struct {
			name string
			line systems.Line
		}{{"ray", systems.Line{}}, {"ball", systems.Line{Radius: 0.4}}, {"capsule", systems.Line{Radius: 0.4, Axis: vec{Y: 0.5}}}} {
			b.Run(fmt.Sprintf("%s/triangles=%d", shape.name, n), func(b *testing.B) {
				b.ReportAllocs()
				line, hits := shape.line, 0
				for b.Loop() {
					// Each line comes down at a slant onto the hills, whatever their extent.
					line.To = s.point().Scale(0.8).Sub(vec{Y: 4})
					line.From = line.To.Add(s.offset(3)).Add(vec{Y: 8})
					if _, ok := systems.Trace(w, line); ok {
						hits++
					}
				}
				b.ReportMetric(float64(hits)/float64(b.N), "hits/op")
			})
		}
	}
}

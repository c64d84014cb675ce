package systems_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

type vec = components.Vec3

const (
	walls systems.Layers = 1 << iota
	players
)

func place(w *ecs.World, at vec, c systems.Collider) ecs.Entity {
	return w.Spawn(ecs.With(components.At(at)), ecs.With(c))
}

func transformOf(w *ecs.World, e ecs.Entity) *components.Transform {
	transform, _ := ecs.Get[components.Transform](w, e)
	return transform
}

func TestTraceGivesTheFirstHitOrTheEndOfTheLine(t *testing.T) {
	w := ecs.NewWorld(ecs.Config{})
	shooter := place(w, vec{}, systems.Sphere(1, players))
	wall := place(w, vec{Z: 20}, systems.Box(vec{X: 10, Y: 4, Z: 2}, walls))
	target := place(w, vec{Z: 10}, systems.Sphere(1, players))
	far, back := vec{Z: 50}, vec{Z: -1}

	for name, c := range map[string]struct {
		line systems.Line
		want systems.Hit
	}{
		"nearest":     {systems.Line{To: far, Ignore: shooter}, systems.Hit{Entity: target, Point: vec{Z: 9}, Normal: back, Distance: 9}},
		"by layer":    {systems.Line{To: far, Layers: walls}, systems.Hit{Entity: wall, Point: vec{Z: 19}, Normal: back, Distance: 19}},
		"with radius": {systems.Line{To: far, Layers: walls, Radius: 2}, systems.Hit{Entity: wall, Point: vec{Z: 17}, Normal: back, Distance: 17}},
		"from inside": {systems.Line{From: vec{Z: -0.5}, To: far}, systems.Hit{Entity: shooter, Point: vec{Z: -0.5}, Normal: back}},
		"too short":   {systems.Line{To: vec{Z: 8}, Ignore: shooter}, systems.Hit{Point: vec{Z: 8}, Distance: 8}},
		"overhead":    {systems.Line{From: vec{Y: 3}, To: vec{Y: 3, Z: 50}}, systems.Hit{Point: vec{Y: 3, Z: 50}, Distance: 50}},
	} {
		hit, ok := systems.Trace(w, c.line)
		assert.Equal(t, c.want, hit, name)
		assert.Equal(t, !c.want.Entity.IsZero(), ok, name)
	}
}

func TestQueriesThatAreNotFiniteFindNothing(t *testing.T) {
	w := ecs.NewWorld(ecs.Config{})
	place(w, vec{}, systems.Sphere(1, players))
	for _, bad := range []float32{float32(math.NaN()), float32(math.Inf(1))} {
		for _, line := range []systems.Line{{To: vec{X: bad}}, {From: vec{Y: bad}}, {Radius: bad}} {
			_, ok := systems.Trace(w, line)
			assert.False(t, ok, "%+v", line)
		}
		assert.Empty(t, systems.Overlap(w, systems.Ball{Center: vec{X: bad}, Radius: 1}, nil))
	}
}

func TestMoveFollowsVelocity(t *testing.T) {
	w := ecs.NewWorld(ecs.Config{TickRate: 10})
	w.AddSystem("Move", systems.Move)
	e := w.Spawn(ecs.With(components.At(vec{X: 1})), ecs.With(systems.Velocity{Linear: vec{X: 5}}))
	for range 10 {
		require.NoError(t, w.Step())
	}
	assert.InDelta(t, 6, transformOf(w, e).Position.X, 1e-4)
}

func TestQueriesSeeChangesWithinATick(t *testing.T) {
	for _, others := range []int{0, 1000} {
		w := ecs.NewWorld(ecs.Config{})
		for i := range others {
			place(w, vec{X: float32(i), Z: -100}, systems.Sphere(1, walls))
		}
		found := func(at vec) bool { return len(systems.Overlap(w, systems.Ball{Center: at}, nil)) > 0 }
		e := place(w, vec{}, systems.Sphere(0.1, players))
		require.True(t, found(vec{}))

		transformOf(w, e).Position.X = -2
		assert.True(t, found(vec{X: -2}), "a short move")
		transformOf(w, e).Position.X = 500
		assert.False(t, found(vec{X: -2}), "never where it was")
		if others > 0 {
			systems.Reindex(w)
		}
		assert.True(t, found(vec{X: 500}), "a jump")
		ecs.Remove[systems.Collider](w, e)
		assert.False(t, found(vec{X: 500}), "a removal")
		ecs.Set(w, e, systems.Sphere(1, players))
		assert.True(t, found(vec{X: 500}), "an addition")
		w.Despawn(e)
		assert.False(t, found(vec{X: 500}), "a despawn")
	}
}

func TestAFirstQueryFromADespawnHookLeavesNoGhost(t *testing.T) {
	w := ecs.NewWorld(ecs.Config{})
	w.OnDespawn(func(ecs.Entity) { systems.Overlap(w, systems.Ball{}, nil) })
	w.Despawn(place(w, vec{}, systems.Sphere(1, players)))
	assert.Empty(t, systems.Overlap(w, systems.Ball{}, nil))
}

// scatter makes random things in a square.
type scatter struct {
	*rand.Rand
	side float32
}

func (s scatter) point() vec {
	return vec{X: (s.Float32() - 0.5) * s.side, Y: s.Float32() * 3, Z: (s.Float32() - 0.5) * s.side}
}

func (s scatter) offset(most float32) vec {
	return vec{X: s.Float32()*2 - 1, Y: (s.Float32()*2 - 1) / 20, Z: s.Float32()*2 - 1}.Scale(most)
}

func (s scatter) values() []ecs.Value {
	c := systems.Sphere(0.2+s.Float32()*2, 1<<s.IntN(2))
	if s.IntN(2) == 0 {
		c = systems.Box(vec{X: s.Float32() * 9, Y: s.Float32() * 4, Z: s.Float32() * 3}, c.Layers)
	}
	at := components.Transform{Position: s.point(), Rotation: components.AxisAngle(s.point(), s.Float32()*6)}
	return []ecs.Value{ecs.With(at), ecs.With(c)}
}

// gap is the distance from a point to a collider, and 0 inside it.
func gap(p vec, at *components.Transform, c *systems.Collider) float64 {
	local := at.Rotation.Inverse().Rotate(p.Sub(at.Position))
	past := func(x, half float32) float64 { return max(math.Abs(float64(x))-float64(half), 0) }
	flat := math.Hypot(past(local.X, c.HalfSize.X), past(local.Z, c.HalfSize.Z))
	return max(math.Hypot(flat, past(local.Y, c.HalfSize.Y))-float64(c.Radius), 0)
}

// closest searches a segment for its least gap, which is convex along it.
func closest(from, to vec, at *components.Transform, c *systems.Collider) float64 {
	for range 30 {
		if a, b := from.Lerp(to, 1.0/3), from.Lerp(to, 2.0/3); gap(a, at, c) < gap(b, at, c) {
			to = b
		} else {
			from = a
		}
	}
	return gap(from, at, c)
}

func checkTrace(t *testing.T, w *ecs.World, line systems.Line) bool {
	hit, ok := systems.Trace(w, line)
	// A line may start in contact with what it leaves, so both ends are cut off.
	cut := line.To.Sub(line.From).Unit().Scale(0.02)
	after, before := line.From.Add(cut), hit.Point.Sub(cut)
	for e, row := range ecs.Each2[components.Transform, systems.Collider](w) {
		chosen := line.Layers == 0 || line.Layers&row.B.Layers != 0
		if e == hit.Entity {
			require.True(t, chosen)
			require.LessOrEqual(t, gap(hit.Point, row.A, row.B), float64(line.Radius)+0.002, "the hit touches nothing")
		}
		inReach := row.A.Position.Distance(line.From) < hit.Distance+8
		if chosen && inReach && hit.Distance > 0.04 && closest(after, before, row.A, row.B) <= max(float64(line.Radius)-0.002, 0) {
			require.Failf(t, "the trace passed through a collider", "%+v through %v gave %+v", line, e, hit)
		}
	}
	return ok
}

func checkOverlap(t *testing.T, w *ecs.World, ball systems.Ball) {
	found := systems.Overlap(w, ball, nil)
	touching := 0
	for e, row := range ecs.Each2[components.Transform, systems.Collider](w) {
		clearance := gap(ball.Center, row.A, row.B) - float64(ball.Radius)
		want := clearance <= 0 && row.B.Layers&ball.Layers != 0
		if math.Abs(clearance) < 0.001 {
			want = slices.Contains(found, e)
		}
		if want {
			touching++
			require.Contains(t, found, e)
		}
	}
	require.Len(t, found, touching)
}

func TestQueriesAgreeWithBruteForceInAChangingWorld(t *testing.T) {
	for seed, n := range []int{30, 126, 400} {
		t.Run(fmt.Sprintf("seed %d", seed), func(t *testing.T) {
			w := ecs.NewWorld(ecs.Config{Seed: uint64(seed)})
			s := scatter{w.Rand(), 10 * float32(math.Sqrt(float64(n)))}
			for range n {
				w.Spawn(s.values()...)
			}
			hits := 0
			for range 40 {
				require.NoError(t, w.Step())
				stir(w, s, s.side)
				for i := range 10 {
					from := s.point()
					if checkTrace(t, w, systems.Line{From: from, To: from.Add(s.offset(40)), Radius: float32(i%2) * s.Float32(), Layers: systems.Layers(s.IntN(4))}) {
						hits++
					}
					checkOverlap(t, w, systems.Ball{Center: from, Radius: 0.1 + s.Float32()*9, Layers: 1 << s.IntN(2)})
					if i == 4 {
						stir(w, s, 1.4)
					}
				}
			}
			assert.Greater(t, hits, 50)
			assert.Less(t, hits, 350)
		})
	}
}

// stir despawns, spawns and moves a share of the colliders.
func stir(w *ecs.World, s scatter, furthest float32) {
	for e, at := range ecs.Each[components.Transform](w) {
		switch roll := s.IntN(100); {
		case roll < 2:
			w.Despawn(e)
		case roll < 4:
			w.Spawn(s.values()...)
		case roll < 6:
			at.Position = at.Position.Add(s.offset(furthest / 2))
		case roll < 40:
			at.Position = at.Position.Add(s.offset(0.6))
		}
	}
}

func BenchmarkTrace(b *testing.B) {
	for _, n := range []int{100, 10_000} {
		w := ecs.NewWorld(ecs.Config{})
		s := scatter{w.Rand(), 10 * float32(math.Sqrt(float64(n)))}
		for range n {
			w.Spawn(s.values()...)
		}
		trace := func(length float32) {
			from := s.point()
			systems.Trace(w, systems.Line{From: from, To: from.Add(s.offset(1).Unit().Scale(length)), Radius: 0.5})
		}
		for _, length := range []float32{1, 50} {
			b.Run(fmt.Sprintf("colliders=%d/length=%v", n, length), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					trace(length)
				}
			})
		}
		b.Run(fmt.Sprintf("colliders=%d/first of a tick", n), func(b *testing.B) {
			for b.Loop() {
				w.Advance(w.Tick() + 1)
				trace(1)
			}
		})
	}
}

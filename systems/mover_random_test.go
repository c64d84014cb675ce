package systems_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/course"
	"github.com/tickwire/tickwire/systems"
)

var moverSteps = flag.Int("steps", 1_000_000, "how many random steps characters take in all")

// stray makes up a character's wishes: runs in one direction, at up to 50 m/s, with jumps.
type stray struct {
	*rand.Rand
	velocity vec
}

func (s *stray) step(k *walker) {
	if s.IntN(12) == 0 {
		s.velocity = components.Yaw(s.Float32() * 2 * math.Pi).Rotate(vec{Z: []float32{0.5, 6, 6, 15, 50}[s.IntN(5)] * (1 - s.Float32()/4*float32(s.IntN(2)))})
	}
	switch roll := s.IntN(200); {
	case roll == 0:
		k.Velocity.Y = 100*s.Float32() - 50
	case roll < 12 && k.Grounded:
		k.Velocity.Y = 9 * s.Float32()
	}
	k.step(s.velocity.X, s.velocity.Z)
}

// canLeave reports whether some way of walking and jumping takes a character a metre from where it is. It puts the character back.
func canLeave(k *walker) bool {
	start, state := *k.at, *k.Character
	defer func() { *k.at, *k.Character = start, state }()
	for heading := range 16 {
		*k.at, *k.Character = start, state
		v := components.Yaw(float32(heading*7) * math.Pi / 8).Rotate(vec{Z: 4})
		for tick := range 60 {
			if k.Grounded && tick >= 20 {
				k.Velocity.Y = 12 // enough for the deepest pit
			}
			k.step(v.X, v.Z)
			if k.at.Distance(start) > 1 {
				return true
			}
		}
	}
	return false
}

func TestRandomStepsNeverEndInsideBeyondOrStuck(t *testing.T) {
	const stepsPerSeed = 20_000
	seeds := *moverSteps / stepsPerSeed
	if testing.Short() {
		seeds = 2
	}
	for seed := range uint64(seeds) {
		r := rand.New(rand.NewPCG(seed, 1))
		// Far from the origin a float32 is coarse.
		yard := course.NewYard(r, vec{X: float32(seed%3) * 700, Y: float32(seed%2) * -50})
		k, s := newWalker(t, yard.Triangles, yard.Start), stray{Rand: r}
		k.world.SetTickRate([]int{30, 30, 60, 20}[seed%4])
		k.mover.StepHeight = []float32{0.35, 0.35, 0.5, 0.1, 0.35}[seed%5]
		grounded, hanging := 0, 0
		for i := range stepsPerSeed {
			was, state := *k.at, *k.Character
			s.step(k)
			fault := yard.Fault(*k.at, k.mover.Radius, k.mover.Height)
			hanging++
			if k.Grounded {
				grounded, hanging = grounded+1, 0
			}
			if hanging > 10*k.world.TickRate() {
				fault = "has had no ground for ten seconds"
			}
			if i%50 == 0 && !canLeave(k) {
				fault = "is stuck"
			}
			if fault != "" {
				t.Fatalf("seed %d, step %d: from %v with %+v, wishing %v, the character is at %v and %s", seed, i, was, state, s.velocity, *k.at, fault)
			}
		}
		require.Greater(t, grounded, stepsPerSeed/5, "seed %d", seed)
	}
}

func TestACharacterThatIsPutBackTakesTheSameStepsAgain(t *testing.T) {
	yard := course.NewYard(rand.New(rand.NewPCG(1, 1)), vec{})
	k, other := newWalker(t, yard.Triangles, yard.Start), newWalker(t, yard.Triangles, yard.Start)
	for seed := range uint64(200) {
		*other.at, *other.Character = *k.at, *k.Character
		// The second world has last stepped somewhere else, so anything that it had kept would show.
		for _, each := range []*walker{k, other} {
			s := stray{Rand: rand.New(rand.NewPCG(seed, 2))}
			for range 30 {
				s.step(each)
			}
		}
		require.Equal(t, *k.at, *other.at, "seed %d", seed)
		require.Equal(t, *k.Character, *other.Character, "seed %d", seed)
		other.walk(9, 9, 10)
	}
}

func TestAStepAndAQueryAllocateNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	yard := course.NewYard(r, vec{})
	k, s := newWalker(t, yard.Triangles, yard.Start), stray{Rand: r}
	team := []ecs.Entity{addWalker(k.world, yard.Start).e, place(k.world, yard.Start, systems.Sphere(0.2, walls))}
	play := func() {
		for range 2000 {
			s.step(k)
			systems.Trace(k.world, systems.Line{From: *k.at, To: k.at.Add(s.velocity), Ignore: k.e})
			systems.Trace(k.world, systems.Line{From: *k.at, To: k.at.Add(s.velocity), Radius: 0.3, Axis: vec{Y: 0.3}, IgnoreAll: &team})
			systems.Penetration(k.world, systems.Ball{Center: *k.at, Radius: 1})
		}
	}
	for range 5 {
		play() // so that the lists have grown
	}
	assert.Zero(t, testing.AllocsPerRun(3, play))
}

func BenchmarkMover(b *testing.B) {
	for _, speed := range []float32{0, 6, 50} {
		b.Run(fmt.Sprintf("speed=%v", speed), func(b *testing.B) {
			r := rand.New(rand.NewPCG(1, 1))
			yard := course.NewYard(r, vec{})
			k, v := newWalker(b, yard.Triangles, yard.Start), vec{}
			b.ReportAllocs()
			for b.Loop() {
				if r.IntN(30) == 0 {
					v = components.Yaw(r.Float32() * 2 * math.Pi).Rotate(vec{Z: speed})
				}
				k.step(v.X, v.Z)
			}
		})
	}
}

package level_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/level"
)

var clutterSeeds = flag.Uint64("clutter-seeds", 12, "how many random yards movers cross")

// clutter is a yard full of crates, kerbs, walls, beams, ramps and stairs, at any angle and overlapping.
func clutter(random *rand.Rand) site {
	between := func(low, high float32) float32 { return low + (high-low)*random.Float32() }
	s := yard()
	for range 14 {
		x, z := between(-7, 5), between(-7, 5)
		x1, z1 := x+between(0.3, 3), z+between(0.3, 3)
		var piece site
		switch random.IntN(5) {
		case 0:
			piece = piece.box(x, 0, z, x1, between(0.05, 1), z1)
		case 1:
			piece = piece.wall(x, z, x1, z1, 0, between(0.2, 3))
		case 2:
			piece = piece.box(x, between(1, 2.4), z, x1, 2.5, z1)
		case 3:
			piece = piece.ramp(x, 0, z, x1, between(0.2, 2), z1)
		case 4:
			piece = piece.stairs(x1, z, z1, between(0.5, 2), between(0.15, 0.3), 0.3)
		}
		s = append(s, piece.turned(components.Yaw(between(0, 7)))...)
	}
	return s
}

func TestMoversOfAnyShapeArriveWhereverAWayIsFound(t *testing.T) {
	for seed := range *clutterSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, m := rand.New(rand.NewPCG(seed, 0)), chaser
			m.Radius, m.Height, m.StepHeight = 0.25+0.35*random.Float32(), 1.3+0.7*random.Float32(), 0.15*float32(random.IntN(4))
			t.Logf("%+v", m)
			h := clutter(random).huntAs(t, m, 0)
			spot := func() components.Vec3 {
				for range 100 {
					if p, ok := h.nav.Nearest(xyz(18*random.Float32()-9, 2*random.Float32(), 18*random.Float32()-9)); ok {
						return p
					}
				}
				t.Fatal("no floor")
				return components.Vec3{}
			}
			followed := 0
			for range 4 {
				end := spot()
				h.goal.Set(end)
				h.run(10)
				var chasers []ecs.Entity
				for range 6 {
					if from := spot(); h.status(from) == level.Found {
						chasers = append(chasers, h.spawn(from))
					}
				}
				followed += len(chasers)
				h.chase(m, chasers, end, 30)
			}
			require.NotZero(t, followed)
		})
	}
}

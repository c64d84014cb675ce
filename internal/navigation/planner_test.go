package navigation

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
)

// patchwork is a floor 10 m square, of tiles at random heights, some of them missing.
func patchwork(t *testing.T, random *rand.Rand) *Grid {
	var triangles [][3]vec3
	for i := range 100 {
		if random.IntN(8) > 0 {
			a := vec3{X: float32(i % 10), Y: 0.4 * random.Float32(), Z: float32(i / 10)}
			c := a.Add(vec3{X: 1, Z: 1})
			triangles = append(triangles, [3]vec3{a, a.Add(vec3{X: 1}), c}, [3]vec3{a, a.Add(vec3{Z: 1}), c})
		}
	}
	g, err := Build(triangles, Agent{Radius: 0.3, Height: 1.8, StepHeight: 0.33, MaxSlope: 0.8})
	require.NoError(t, err)
	return g
}

func reached(f *field) (n int) {
	for _, m := range f.marks {
		if m.cost() != 0 {
			n++
		}
	}
	return n
}

func TestTheBudgetIsKeptAndDoesNotChangeTheDistances(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := NewPlanner(patchwork(t, random))
		goal, budget := p.Goal(), 1+random.IntN(200)
		for range seed % 4 {
			at := components.Transform{Position: vec3{X: 10 * random.Float32(), Y: 1, Z: 10 * random.Float32()}, Rotation: components.Yaw(7 * random.Float32())}
			p.Door(at, vec3{X: 2, Y: 1}).SetShut(true)
		}
		goal.Set(vec3{X: 2, Y: 1, Z: 2}, vec3{X: 8, Y: 1, Z: 5}, vec3{X: 5, Y: 1, Z: 8})
		for before := 0; goal.busy(); {
			require.LessOrEqual(t, p.Work(budget), budget, "seed %d", seed)
			now := reached(&goal.search.field) + reached(&goal.field)
			require.LessOrEqual(t, now-before, 8*budget, "seed %d: a visit reaches at most eight cells", seed)
			before = now
		}
		require.Zero(t, p.Work(budget), "seed %d: nothing is left to do", seed)

		// Relax every move until nothing changes.
		want := make([]uint32, len(p.cells))
		for _, at := range goal.places {
			want[at.cell] = goalCost
		}
		for changed := true; changed; {
			changed = false
			for i := range int32(len(want)) {
				for direction := range uint32(8) {
					if want[i] == 0 || p.cells[i].moves&(1<<direction) == 0 || !p.doorsAllow(i, direction) {
						continue
					}
					j := p.neighbour(i, direction)
					if cost := want[i] + p.cost(i, j); want[j] == 0 || cost < want[j] {
						want[j], changed = cost, true
					}
				}
			}
		}
		got := make([]uint32, len(want))
		for i, m := range goal.field.marks {
			got[i] = m.cost()
		}
		require.Equal(t, want, got, "seed %d", seed)
	}
}

func TestLikeGoalsFinishTogetherAndAlikeOnEveryRun(t *testing.T) {
	for _, budget := range []int{1, 2, 100} {
		run := func() (finished []int, marks []mark) {
			p := NewPlanner(patchwork(t, rand.New(rand.NewPCG(1, 0))))
			for range 3 {
				p.Goal().Set(vec3{X: 2, Y: 1, Z: 2}, vec3{X: 8, Y: 1, Z: 5})
			}
			finished = make([]int, len(p.goals))
			for p.Work(budget) > 0 {
				for i, g := range p.goals {
					if g.busy() {
						finished[i]++
					}
				}
			}
			return finished, p.goals[2].field.marks
		}
		finished, marks := run()
		require.Greater(t, finished[0], 10)
		require.InDelta(t, finished[0], finished[1], 2, "budget %d", budget)
		require.InDelta(t, finished[0], finished[2], 2, "budget %d", budget)
		finishedAgain, marksAgain := run()
		require.Equal(t, finished, finishedAgain)
		require.Equal(t, marks, marksAgain)
	}
}

package level_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/level"
)

// pillar is a rectangle on the ground.
type pillar struct{ x0, z0, x1, z1 float32 }

func (p pillar) grown(by float32) pillar { return pillar{p.x0 - by, p.z0 - by, p.x1 + by, p.z1 + by} }

func (p pillar) crosses(a, b components.Vec3) bool {
	x0, x1 := (p.x0-a.X)/(b.X-a.X), (p.x1-a.X)/(b.X-a.X)
	z0, z1 := (p.z0-a.Z)/(b.Z-a.Z), (p.z1-a.Z)/(b.Z-a.Z)
	return max(0, min(x0, x1), min(z0, z1)) < min(1, max(x0, x1), max(z0, z1))
}

// shortestWay tries every line between the corners of the pillars, grown by a margin, inside a yard.
func shortestWay(pillars []pillar, margin float32, from, to components.Vec3) float32 {
	points, lengths := []components.Vec3{to, from}, []float32{float32(math.Inf(1)), 0}
	for _, p := range pillars {
		p = p.grown(margin + 1e-3)
		for _, corner := range []components.Vec3{xyz(p.x0, 0, p.z0), xyz(p.x0, 0, p.z1), xyz(p.x1, 0, p.z0), xyz(p.x1, 0, p.z1)} {
			if max(corner.X, -corner.X, corner.Z, -corner.Z) < 10-margin {
				points, lengths = append(points, corner), append(lengths, lengths[0])
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for i, a := range points {
			for j, b := range points {
				length := lengths[i] + a.Distance(b)
				better := length < lengths[j]
				for _, p := range pillars {
					better = better && !p.grown(margin).crosses(a, b)
				}
				if better {
					lengths[j], changed = length, true
				}
			}
		}
	}
	return lengths[0]
}

func TestPathsAgreeWithABruteForceSearch(t *testing.T) {
	var found, barred int
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		spot := func() components.Vec3 { return xyz(18*random.Float32()-9, 0, 18*random.Float32()-9) }
		s, pillars := yard(), make([]pillar, 14)
		for i := range pillars {
			at, half := spot(), xyz(0.05+0.3*random.Float32(), 0, 5*random.Float32())
			if i%2 == 0 {
				half.X, half.Z = half.Z, half.X
			}
			pillars[i] = pillar{at.X - half.X, at.Z - half.Z, at.X + half.X, at.Z + half.Z}
			s = s.box(pillars[i].x0, 0, pillars[i].z0, pillars[i].x1, 2, pillars[i].z1)
		}
		open := func() components.Vec3 {
			for {
				p, ok := spot(), true
				for _, pillar := range pillars {
					ok = ok && !pillar.grown(0.7).crosses(p, p.Add(xyz(0.01, 0, 0.01)))
				}
				if ok {
					return p
				}
			}
		}
		h, to := s.hunt(t, 0), open()
		h.goal.Set(to)
		for range 20 {
			from := open()
			h.await(from)
			// A wider mover's way bounds the length from above, and a narrower one's from below.
			wide, narrow := shortestWay(pillars, 0.55, from, to), shortestWay(pillars, 0.18, from, to)
			path, ok := h.goal.Path(from, nil)
			if !ok {
				require.True(t, math.IsInf(float64(wide), 1), "seed %d: no path from %v", seed, from)
				barred++
				continue
			}
			found++
			require.Less(t, path[len(path)-1].Distance(to), float32(0.15), "seed %d", seed)
			var length float32
			for i, at := 0, from; i < len(path); i, at = i+1, path[i] {
				length += at.Distance(path[i])
				for _, p := range pillars {
					require.False(t, p.grown(0.1).crosses(at, path[i]), "seed %d: from %v, %v", seed, from, path)
				}
			}
			distance, _ := h.goal.Distance(from)
			for _, got := range []float32{length, distance} {
				require.LessOrEqual(t, got, wide*1.09+0.2, "seed %d: from %v, %v", seed, from, path)
				require.GreaterOrEqual(t, got, narrow*0.98-0.2, "seed %d: from %v, %v", seed, from, path)
			}
		}
	}
	assert.Greater(t, found, 200)
	assert.Greater(t, barred, 10)
}

func TestPathsAreStraightWhereTheyCanBe(t *testing.T) {
	h := twoRooms().hunt(t, 0)
	from, to := xyz(-9, 0, -9), xyz(-2, 0, 9)
	h.goal.Set(to)
	h.await(from)
	assert.Equal(t, []components.Vec3{to}, h.path(from))
	next, _ := h.goal.Next(from)
	assert.Greater(t, next.Sub(from).Unit().Dot(to.Sub(from).Unit()), float32(0.998))
	assert.LessOrEqual(t, len(h.path(xyz(8, 0, 0))), 3, "through a doorway")
}

func TestAGoalLeadsToItsNearestPointOnFoot(t *testing.T) {
	h := twoRooms().hunt(t, 0)
	from, behindTheWall, inTheRoom := xyz(-1, 0, 0), xyz(1, 0, 0), xyz(-9, 0, 0)
	h.goal.Set(behindTheWall, xyz(99, 0, 0), inTheRoom)
	h.await(from)
	assert.Equal(t, []components.Vec3{inTheRoom}, h.path(from))
	h.goal.Set()
	assert.Equal(t, level.Unreachable, h.status(from))
}

func TestAGoalInSightIsFollowedWithoutASearch(t *testing.T) {
	h := yard().hunt(t, 1)
	h.goal.Set(xyz(3, 0.9, 1))
	next, ok := h.goal.Next(xyz(0, 0.9, 0))
	assert.True(t, ok)
	assert.Equal(t, xyz(3, 0, 1), next)
}

func TestDoorsCountAndKeepEachSideApart(t *testing.T) {
	turn := components.Yaw(0.6)
	h := twoRooms().floor(-10, -10, 10, 10, 3).turned(turn).hunt(t, 0)
	door := func(z float32) *level.Door {
		return h.finder.Door(components.Transform{Position: turn.Rotate(xyz(0, 1.5, z)), Rotation: turn}, xyz(0, 1.5, 0.6))
	}
	status := func(x, y float32) level.PathStatus {
		from := turn.Rotate(xyz(x, y, 6))
		h.await(from)
		return h.status(from)
	}
	a, b := door(6), door(6)
	door(-6).Shut()
	h.goal.Set(turn.Rotate(xyz(0.01, 0.9, 6)))
	require.Equal(t, level.Found, status(-9, 0))

	a.Shut()
	a.Shut()
	b.Shut()
	_, ok := h.goal.Path(turn.Rotate(xyz(-9, 0, 6)), nil)
	assert.False(t, ok, "the old field leads through the door")
	h.run(10)
	for _, x := range []float32{0.01, 0.1, 0.3, 0.41, 9} {
		assert.Equal(t, level.Found, status(x, 0.9), "at %g", x)
		assert.Equal(t, level.Unreachable, status(-x, 0.9), "at %g", -x)
	}
	a.Open()
	assert.True(t, b.IsShut() && !a.IsShut())
	assert.Equal(t, level.Unreachable, status(-9, 0))
	b.Open()
	assert.Equal(t, level.Found, status(-9, 0))

	a.Shut()
	h.goal.Set(turn.Rotate(xyz(9, 3, 6)))
	h.run(10)
	assert.Len(t, h.path(turn.Rotate(xyz(-9, 3, 6))), 1, "the floor above the door is clear")
}

func TestAGoalAndADoorThatNeverRestStillGetAField(t *testing.T) {
	h := twoRooms().hunt(t, 500)
	door := h.finder.Door(components.At(xyz(0, 1, 6)), xyz(0.1, 1, 0.6))
	for tick := range 30 {
		h.goal.Set(xyz(9, 0, float32(tick%9)))
		door.Shut()
		h.run(1)
		door.Open()
	}
	assert.Equal(t, level.Found, h.status(xyz(-9, 0, 0)))
}

func TestSteeringAndSearchingAllocateNothing(t *testing.T) {
	h, chasers := scattered(t)
	door := h.finder.Door(components.At(xyz(10, 1, 5)), xyz(0.1, 1, 0.8))
	var path []components.Vec3
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 60 {
			door.Shut()
			h.goal.Set(fourPlayers...)
			h.run(1)
			door.Open()
		}
		for _, p := range chasers {
			h.goal.Next(p)
			path, _ = h.goal.Path(p, path[:0])
		}
	}))
}

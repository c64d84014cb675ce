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

const degree = math.Pi / 180

var person = systems.Mover{Radius: 0.4, Height: 1.8, StepHeight: 0.35, MaxSlope: 46 * degree, Gravity: 20, Solid: walls, Characters: players}

// walker is one character among some triangles.
type walker struct {
	world *ecs.World
	mover systems.Mover
	e     ecs.Entity
	at    *vec
	*systems.Character
}

func newWalker(t testing.TB, c course.Course, feet vec) *walker {
	w := ecs.NewWorld(ecs.Config{})
	placeMesh(t, w, c)
	return addWalker(w, feet)
}

func addWalker(w *ecs.World, feet vec) *walker {
	e := w.Spawn(ecs.With(components.At(person.Above(feet))), ecs.With(person.Collider(players)))
	return &walker{w, person, e, &transformOf(w, e).Position, ecs.Set(w, e, systems.Character{})}
}

func (k *walker) step(x, z float32) {
	k.Velocity.X, k.Velocity.Z = x, z
	k.mover.Step(k.world, k.e)
}

// walk goes at a velocity for some ticks, and returns how many of them ended in the air.
func (k *walker) walk(x, z float32, ticks int) (inAir int) {
	for range ticks {
		k.step(x, z)
		if !k.Grounded {
			inAir++
		}
	}
	return inAir
}

func (k *walker) feet() float32 { return k.at.Y - k.mover.Above(vec{}).Y }

// jump returns the greatest height of the feet.
func (k *walker) jump(t *testing.T, speed float32) (top float32) {
	require.True(t, k.Grounded)
	k.Velocity.Y = speed
	for k.step(0, 0); !k.Grounded; k.step(0, 0) {
		top = max(top, k.feet())
	}
	return top
}

func floor() course.Course { return course.Tiles(vec{X: -20, Z: -20}, vec{X: 20, Z: 20}, 1) }

func TestACharacterLandsAndThenStandsExactlyStill(t *testing.T) {
	k := newWalker(t, floor(), vec{Y: 3})
	assert.InDelta(t, 16, k.walk(0, 0, 30), 1, "ticks of falling")
	assert.InDelta(t, 0, k.feet(), 1e-4)
	rest := *k.at
	assert.Zero(t, k.walk(0, 0, 100))
	assert.Equal(t, rest, *k.at)
	assert.Zero(t, k.Velocity)
}

func TestSeamsStopNothing(t *testing.T) {
	wall := course.Course{}
	for x := float32(-20); x < 20; x++ {
		wall = append(wall, course.Box(vec{X: x, Z: 1}, vec{X: x + 1, Y: 1, Z: 2})...)
		wall = append(wall, course.Box(vec{X: x, Y: 1, Z: 1}, vec{X: x + 1, Y: 3, Z: 2})...)
	}
	k := newWalker(t, slices.Concat(floor(), wall), vec{X: -15})
	k.walk(0, 0, 2)
	assert.Zero(t, k.walk(5, 5, 150))
	assert.InDelta(t, 10, k.at.X, 1e-3)
	assert.InDelta(t, 0.59, k.at.Z, 0.006)
	assert.Equal(t, vec{X: 5}, k.Velocity, "what went into the wall is gone")
	assert.InDelta(t, 0.9, k.jump(t, 6), 0.01, "beside the wall")
}

func TestAJumpIsEquallyHighAtAnyTickRate(t *testing.T) {
	for _, rate := range []int{20, 60, 240} {
		k := newWalker(t, floor(), vec{})
		k.world.SetTickRate(rate)
		k.walk(0, 0, 20)
		assert.InDelta(t, 0.9, k.jump(t, 6), 0.01, "%d Hz", rate)
	}
}

func TestACeilingEndsAJump(t *testing.T) {
	k := newWalker(t, slices.Concat(floor(), floor().Moved(vec{Y: 2.1})), vec{})
	k.walk(0, 0, 2)
	k.Velocity.Y = 6
	assert.Less(t, k.walk(0, 0, 20), 9, "a free jump takes 18 ticks")
	assert.InDelta(t, 0.28, k.jump(t, 50), 0.01)
}

func TestStepsUpToTheLimitAreClimbedAtAnySpeed(t *testing.T) {
	for _, speed := range []float32{0.2, 1, 5, 50} {
		for height, climbs := range map[float32]bool{0.05: true, 0.2: true, 0.35: true, 0.38: false, 1: false} {
			lo, hi := vec{X: 1, Z: -5}, vec{X: 19, Y: height, Z: 5}
			ofTriangles, ofBoxes := newWalker(t, slices.Concat(floor(), course.Box(lo, hi)), vec{}), newWalker(t, floor(), vec{})
			place(ofBoxes.world, lo.Lerp(hi, 0.5), systems.Box(hi.Sub(lo), walls))
			for _, k := range []*walker{ofTriangles, ofBoxes} {
				k.walk(0, 0, 2)
				assert.Zero(t, k.walk(speed, 0, int(150/speed)))
				if climbs {
					assert.InDelta(t, height, k.feet(), 0.01, "%v m/s, %v m", speed, height)
					assert.InDelta(t, 5, k.at.X, 0.05, "%v m/s, %v m", speed, height)
				} else {
					assert.Less(t, k.at.X, float32(0.61), "%v m/s, %v m", speed, height)
				}
			}
		}
	}
}

func TestStairsAreWalkedUpAndDownOnTheGround(t *testing.T) {
	for _, speed := range []float32{1, 4, 12, 50} {
		for _, turn := range []float32{0, 0.5} {
			stairs := slices.Concat(course.Stairs(12, 0.25, 0.28, 4), course.Box(vec{X: 3.36, Z: -2}, vec{X: 12, Y: 3, Z: 2}))
			yaw := components.Yaw(turn)
			k, v := newWalker(t, slices.Concat(floor(), stairs.Moved(vec{X: 1}).Turned(yaw)), vec{}), yaw.Rotate(vec{X: speed})
			k.walk(0, 0, 2)
			ticks := int(240 / speed)
			assert.Zero(t, k.walk(v.X, v.Z, ticks), "up at %v m/s", speed)
			assert.InDelta(t, 3, k.feet(), 0.01, "up at %v m/s", speed)
			assert.InDelta(t, speed*float32(ticks)/30, yaw.Inverse().Rotate(*k.at).X, 0.2, "up at %v m/s", speed)
			assert.Zero(t, k.walk(-v.X, -v.Z, ticks), "down at %v m/s", speed)
			assert.InDelta(t, 0, k.feet(), 0.01, "down at %v m/s", speed)
		}
	}
}

func TestALowRailIsSteppedOver(t *testing.T) {
	rail := course.Quad(vec{X: 1, Z: -3}, vec{X: 1, Z: 3}, vec{X: 1, Y: 0.3, Z: 3}, vec{X: 1, Y: 0.3, Z: -3})
	k := newWalker(t, slices.Concat(floor(), rail), vec{})
	k.walk(2, 0, 45)
	assert.InDelta(t, 3, k.at.X, 0.1)
}

func TestSlopesUpToTheLimitAreWalkedAndSteeperOnesAreWalls(t *testing.T) {
	for _, angle := range []float64{10, 46} {
		k := newWalker(t, slices.Concat(floor(), course.Ramp(15, angle*degree, 4).Moved(vec{X: 1})), vec{})
		k.walk(0, 0, 2)
		assert.Zero(t, k.walk(6, 0, 50), "up %v°", angle)
		assert.InDelta(t, 10, k.at.X, 0.01, "up %v°", angle)
		rest := *k.at
		k.walk(0, 0, 30)
		assert.InDelta(t, 0, k.at.Distance(rest), 1e-4, "standing on %v°", angle)
		assert.Zero(t, k.walk(-30, 0, 12), "down %v°", angle)
	}
	for _, angle := range []float64{48, 70} {
		k := newWalker(t, slices.Concat(floor(), course.Ramp(15, angle*degree, 4).Moved(vec{X: 1})), vec{})
		for range 200 {
			if k.Grounded {
				k.Velocity.Y = 6
			}
			k.step(8, 0)
			require.Less(t, k.feet(), float32(0.95), "jumping against %v°", angle)
		}
		*k.at = vec{X: 5, Y: 4*float32(math.Tan(angle*degree)) + 2}
		k.Grounded = false
		k.walk(0, 0, 70)
		assert.InDelta(t, 0, k.feet(), 0.01, "sliding down %v°", angle)
	}
}

func TestSeamsInASteepSlopeAreNoGround(t *testing.T) {
	for _, angle := range []float32{47, 60, 70} {
		for _, strip := range []float32{0.1, 1} {
			slope := course.Tiles(vec{X: -12, Z: -1}, vec{X: 12, Z: 1}, strip).Turned(components.AxisAngle(vec{Z: 1}, angle*degree))
			k := newWalker(t, slope, vec{})
			for i := range 100 {
				*k.at, *k.Character = vec{X: float32(i) / 101, Y: 5}, systems.Character{}
				require.Equal(t, 30, k.walk(float32(i%7), 0, 30), "%v°, strips of %v, drop %d", angle, strip, i)
			}
		}
	}
}

func TestASlideDownASteepSlopeHasItsTrueSpeed(t *testing.T) {
	for _, rate := range []int{30, 120} {
		k := newWalker(t, floor().Turned(components.AxisAngle(vec{Z: 1}, 55*degree)), vec{Y: 0.32})
		k.world.SetTickRate(rate)
		k.walk(0, 0, rate-1)
		was := k.at.Y
		k.step(0, 0)
		assert.InDelta(t, (k.at.Y-was)*float32(rate), k.Velocity.Y, 0.3, "%d Hz", rate)
		assert.InDelta(t, -20*math.Pow(math.Sin(55*degree), 2), k.Velocity.Y, 0.6, "%d Hz", rate)
	}
}

func TestARunningJumpOntoStairsKeepsItsSpeed(t *testing.T) {
	k := newWalker(t, slices.Concat(floor(), course.Stairs(40, 0.18, 0.28, 4)), vec{})
	for i := range 40 {
		*k.at, *k.Character = person.Above(vec{X: -1 - float32(i)/40}), systems.Character{Velocity: vec{X: 5, Y: 6}}
		for range 30 {
			k.step(k.Velocity.X, 0)
		}
		require.Equal(t, vec{X: 5}, k.Velocity, "jump %d", i)
		require.InDelta(t, 4-float32(i)/40, k.at.X, 0.2, "jump %d", i)
	}
}

func TestTwoSteepFacesHoldACharacterWhoCanJumpOut(t *testing.T) {
	side := course.Ramp(3, 65*degree, 8)
	k := newWalker(t, slices.Concat(side, side.Turned(components.Yaw(math.Pi))), vec{X: 0.5, Y: 3})
	k.walk(0, 0, 60)
	assert.Zero(t, k.walk(0, 2, 30), "along the crease")
	assert.InDelta(t, 2, k.at.Z, 0.01)
	assert.InDelta(t, k.feet()+0.9, k.jump(t, 6), 0.01)
}

func TestAValleyIsWalkedUphillUnderALowRoof(t *testing.T) {
	side := course.Ramp(3, 65*degree, 12)
	valley := slices.Concat(side, side.Turned(components.Yaw(math.Pi)), floor().Moved(vec{Y: 2.45}))
	k := newWalker(t, valley.Turned(components.AxisAngle(vec{X: 1}, -10*degree)), vec{Y: 0.62})
	k.walk(0, 0, 10)
	assert.Zero(t, k.walk(0, 3, 30))
	assert.InDelta(t, 3, k.at.Z, 0.1)
}

func TestASlopeIsWalkedBothWaysUnderARoofThatJustFits(t *testing.T) {
	slope := components.AxisAngle(vec{Z: 1}, 30*degree)
	headroom := float32(math.Cos(30*degree)) + 0.82
	k := newWalker(t, slices.Concat(floor(), floor().Moved(vec{Y: headroom})).Turned(slope), vec{Y: 0.06})
	k.walk(0, 0, 3)
	assert.Zero(t, k.walk(3, 0, 30))
	assert.InDelta(t, 3, k.at.X, 0.1)
	assert.Zero(t, k.walk(-3, 0, 30))
	assert.Less(t, k.at.X, float32(1))
}

func TestACharacterLeavesWhatItStartsInOrWhatMovesIntoIt(t *testing.T) {
	k := newWalker(t, floor(), vec{})
	for _, center := range []float32{0.2, 0, -0.02} {
		k.at.Y = center
		k.walk(0, 0, 3)
		assert.InDelta(t, 0, k.feet(), 0.01, "from %v", center)
	}

	// The piston crushes the character against a wall with no thickness.
	placeMesh(t, k.world, course.Quad(vec{X: 2, Z: -9}, vec{X: 2, Z: 9}, vec{X: 2, Y: 9, Z: 9}, vec{X: 2, Y: 9, Z: -9}))
	piston := transformOf(k.world, place(k.world, vec{X: -6}, systems.Box(vec{X: 10, Y: 20, Z: 20}, walls)))
	for range 30 {
		piston.Position.X += 0.1
		k.step(0, 0)
		require.InDelta(t, min(max(piston.Position.X+5.41, 0), 1.59), k.at.X, 0.01)
	}
}

func TestCharactersPushApartButNotThroughWalls(t *testing.T) {
	w := ecs.NewWorld(ecs.Config{})
	pen := slices.Concat(floor(), course.Box(vec{X: -2, Y: -1, Z: -2}, vec{X: 2, Y: 4, Z: 2}))
	placeMesh(t, w, pen)
	var crowd []*walker
	for range 12 {
		crowd = append(crowd, addWalker(w, vec{X: 1.5, Z: 1.4}))
	}
	for range 90 {
		require.NoError(t, w.Step())
		for _, k := range crowd {
			was := *k.at
			k.step(0, 0)
			require.LessOrEqual(t, k.at.Distance(was), 8.01*w.Dt())
			require.Less(t, max(k.at.X, k.at.Z, -k.at.X, -k.at.Z), float32(1.6))
		}
	}
	for i, k := range crowd {
		for _, other := range crowd[:i] {
			assert.Greater(t, k.at.Distance(*other.at), float32(0.78))
		}
	}
}

func TestAVelocityThatIsNotFiniteDoesNoHarm(t *testing.T) {
	k := newWalker(t, slices.Concat(floor(), course.Box(vec{X: -5, Y: -1, Z: -5}, vec{X: 5, Y: 4, Z: 5})), vec{})
	k.walk(float32(math.NaN()), float32(math.Inf(1)), 3)
	assert.InDelta(t, 0, k.at.Distance(person.Above(vec{Z: 4.59})), 0.01)
}

func TestAMoverNamesWhatIsWrongWithIt(t *testing.T) {
	for want, change := range map[string]func(*systems.Mover){
		"Radius above 0":     func(m *systems.Mover) { m.Radius = 0 },
		"twice that Height":  func(m *systems.Mover) { m.Height = 0.5 },
		"StepHeight is -1":   func(m *systems.Mover) { m.StepHeight = -1 },
		"must be in radians": func(m *systems.Mover) { m.MaxSlope = 45 },
		"leave out the sign": func(m *systems.Mover) { m.Gravity = -9.8 },
		"must be finite":     func(m *systems.Mover) { m.Height = float32(math.Inf(1)) },
	} {
		k := newWalker(t, floor(), vec{})
		change(&k.mover)
		assert.ErrorContains(t, k.mover.Check(), want)
		assert.Panics(t, func() { k.step(0, 0) })
	}
	k := newWalker(t, floor(), vec{})
	ecs.Remove[systems.Character](k.world, k.e)
	assert.PanicsWithValue(t, fmt.Sprintf("tickwire: a Mover cannot step %v: spawn it with a Transform and a systems.Character", k.e),
		func() { k.mover.Step(k.world, k.e) })
}

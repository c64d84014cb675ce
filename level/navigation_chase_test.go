package level_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/systems"
)

const chaseSpeed = 4

func (h *hunt) spawn(feet components.Vec3) ecs.Entity {
	return h.Spawn(ecs.With(components.At(h.mover.Above(feet))), ecs.With(systems.Character{}))
}

func (h *hunt) position(e ecs.Entity) components.Vec3 {
	at, _ := ecs.Get[components.Transform](h.World, e)
	return at.Position
}

// steer moves a character for one tick, as a game would.
func (h *hunt) steer(m *systems.Mover, e ecs.Entity) {
	var velocity components.Vec3
	if next, ok := h.goal.Next(h.position(e)); ok {
		velocity = next.Sub(h.position(e))
		velocity.Y = 0
		velocity = velocity.Unit().Scale(chaseSpeed)
	}
	c, _ := ecs.Get[systems.Character](h.World, e)
	c.Velocity.X, c.Velocity.Z = velocity.X, velocity.Z
	m.Step(h.World, e)
}

// chase steers characters until each has come to a point on the floor, and despawns them there.
func (h *hunt) chase(m systems.Mover, chasers []ecs.Entity, end components.Vec3, seconds int) {
	h.t.Helper()
	end.Y += m.Height / 2
	for range seconds * h.TickRate() {
		h.run(1)
		chasers = slices.DeleteFunc(chasers, func(e ecs.Entity) bool {
			h.steer(&m, e)
			arrived := h.position(e).Distance(end) < 0.5
			if arrived {
				h.Despawn(e)
			}
			return arrived
		})
		if len(chasers) == 0 {
			return
		}
	}
	at := h.position(chasers[0])
	next, _ := h.goal.Next(at)
	h.t.Fatalf("%d did not arrive; one is at %v, heading for %v (%v)", len(chasers), at, next, h.status(at))
}

func TestAMoverThatFollowsNextArrives(t *testing.T) {
	type course struct {
		name string
		site site
		end  components.Vec3
	}
	landing := func() site { return yard().box(4, 2.7, -10, 10, 3, 10) }
	upstairs := xyz(8, 3, 8)
	courses := []course{
		{"a ramp of 20 degrees", landing().ramp(-4, 0, -1, 4, 3, 1), upstairs},
		{"a ramp of 43 degrees", landing().ramp(0.8, 0, -1, 4, 3, 1), upstairs},
		{"open treads", func() site {
			s := landing()
			for n := float32(0); n < 12; n++ {
				s = s.floor(3.7-n*0.3, -1, 4-n*0.3, 1, 3-n*0.25)
			}
			return s
		}(), upstairs},
		{"narrow doorways", yard().box(0, 0, -10, 0.3, 3, 3).box(0, 0, 4.1, 0.3, 3, 10).wall(3, -10, 3, -5, 0, 3).wall(3, -3.9, 3, 10, 0, 3), xyz(8, 0, 8)},
		{"under and over a bridge", yard().box(-10, 2.7, -1, 10, 3, 1).box(4, 2.7, 1, 10, 3, 10).ramp(-4, 0, 7, 4, 3, 9), xyz(-9, 3, 0)},
	}
	for _, rise := range []float32{0.15, 0.2, 0.25, 0.3} {
		courses = append(courses, course{fmt.Sprint("stairs of ", rise), landing().stairs(4, -0.7, 0.7, 3, rise, 0.28), upstairs})
	}
	for i, c := range courses {
		for _, degrees := range []float32{0, 30, 45} {
			t.Run(fmt.Sprintf("%s, turned %g, seed %d", c.name, degrees, i), func(t *testing.T) {
				turn, random := components.Yaw(degrees*math.Pi/180), rand.New(rand.NewPCG(uint64(i), uint64(degrees)))
				h := c.site.turned(turn).hunt(t, 0)
				start := func() components.Vec3 {
					return turn.Rotate(xyz(-9.5+5*random.Float32(), 0, -9.5+19*random.Float32()))
				}
				var there []ecs.Entity
				for range 6 {
					there = append(there, h.spawn(start()))
				}
				h.goal.Set(turn.Rotate(c.end))
				h.chase(chaser, there, turn.Rotate(c.end), 20)

				home, ok := h.nav.Nearest(start())
				require.True(t, ok)
				h.goal.Set(home)
				h.chase(chaser, []ecs.Entity{h.spawn(turn.Rotate(c.end))}, home, 20)
			})
		}
	}
}

func TestAMoverEntersStairsFromTheSideByTheLowStep(t *testing.T) {
	m := chaser
	m.StepHeight = 0.3
	h := yard().box(0, 0, -3, 0.3, 0.14, 0).box(0.3, 0, -3, 0.6, 0.4, 0).huntAs(t, m, 0)
	for x := float32(0); x < 0.26; x += 0.05 {
		e := h.spawn(xyz(x, 0, 1))
		for range 20 {
			h.run(1)
			c, _ := ecs.Get[systems.Character](h.World, e)
			c.Velocity.X, c.Velocity.Z = 0, -chaseSpeed
			m.Step(h.World, e)
		}
		require.Negative(t, h.position(e).Z, "from X %g", x)
	}
}

func TestChasersGoRoundADoorThatShutsOnTheWay(t *testing.T) {
	// The door has no collider, so only the pathfinder keeps chasers out of it. The small budget
	// leaves them on the old field for seconds.
	h, end := twoRooms().hunt(t, 100), xyz(3, 0, 6)
	door := h.finder.Door(components.At(xyz(0, 1.5, 6)), xyz(0, 1.5, 0.6))
	h.goal.Set(end)
	h.await(xyz(-8, 0, 0))
	var chasers []ecs.Entity
	for z := float32(3); z < 10; z++ {
		chasers = append(chasers, h.spawn(xyz(-5, 0, z)))
	}
	for tick := range 60 {
		if tick == 25 {
			door.Shut()
		}
		h.run(1)
		for _, e := range chasers {
			h.steer(&chaser, e)
		}
	}
	for _, e := range chasers {
		require.InDelta(t, -0.6, h.position(e).X, 0.4, "it waits at the door")
		require.NotEqual(t, level.Unreachable, h.status(h.position(e)))
	}
	h.AddSystem("watch", func(*ecs.World) error {
		for _, row := range ecs.Each2[components.Transform, systems.Character](h.World) {
			if p := row.A.Position; p.Z > 0 && p.X > -0.2 && p.X < 0.2 {
				return fmt.Errorf("a chaser is in the shut door, at %v", p)
			}
		}
		return nil
	})
	h.chase(chaser, chasers, end, 20)
}

func TestAJostlingCrowdReachesTheUpperFloor(t *testing.T) {
	fixture.SkipIfShort(t)
	const seed, crowdLayer = 7, 2
	t.Log("seed", seed)
	h, random, end := building().hunt(t, 0), rand.New(rand.NewPCG(seed, 0)), xyz(25, 3, 25)
	jostler := chaser
	jostler.Characters = crowdLayer
	var chasers []ecs.Entity
	for range 200 {
		// Anywhere in a room, which is 10 m square.
		within := func(rooms int) float32 { return float32(10*random.IntN(rooms)) + 0.2 + 9.6*random.Float32() }
		feet, ok := h.nav.Nearest(xyz(within(6), 0, 10+within(4)))
		require.True(t, ok)
		e := h.spawn(feet)
		ecs.Set(h.World, e, chaser.Collider(crowdLayer))
		chasers = append(chasers, e)
	}
	h.goal.Set(end)
	h.chase(jostler, chasers, end, 120)
}

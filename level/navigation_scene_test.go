package level_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/course"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/systems"
)

const solidLayer systems.Layers = 1

var chaser = systems.Mover{Radius: 0.4, Height: 1.8, StepHeight: 0.35, MaxSlope: math.Pi / 4, Gravity: 20, Solid: solidLayer}

func xyz(x, y, z float32) components.Vec3 { return components.Vec3{X: x, Y: y, Z: z} }

// site is a level under construction.
type site [][3]components.Vec3

func (s site) quad(a, b, c, d components.Vec3) site {
	return append(s, course.Quad(a, b, c, d)...)
}

// ramp has no thickness, and runs from the height y0 at x0 to y1 at x1.
func (s site) ramp(x0, y0, z0, x1, y1, z1 float32) site {
	return s.quad(xyz(x0, y0, z0), xyz(x0, y0, z1), xyz(x1, y1, z1), xyz(x1, y1, z0))
}

func (s site) floor(x0, z0, x1, z1, y float32) site { return s.ramp(x0, y, z0, x1, y, z1) }

// wall has no thickness.
func (s site) wall(x0, z0, x1, z1, y0, y1 float32) site {
	return s.quad(xyz(x0, y0, z0), xyz(x1, y0, z1), xyz(x1, y1, z1), xyz(x0, y1, z0))
}

func (s site) fence(x0, z0, x1, z1, y0, y1 float32) site {
	return s.wall(x0, z0, x1, z0, y0, y1).wall(x1, z0, x1, z1, y0, y1).wall(x1, z1, x0, z1, y0, y1).wall(x0, z1, x0, z0, y0, y1)
}

func (s site) box(x0, y0, z0, x1, y1, z1 float32) site {
	return s.fence(x0, z0, x1, z1, y0, y1).floor(x0, z0, x1, z1, y0).floor(x0, z0, x1, z1, y1)
}

// stairs climb along X from the ground to a height, which they reach at x1.
func (s site) stairs(x1, z0, z1, height, rise, tread float32) site {
	for n := float32(0); height-n*rise > 0.01; n++ {
		s = s.box(x1-(n+1)*tread, 0, z0, x1-n*tread, height-n*rise, z1)
	}
	return s
}

func (s site) turned(q components.Quat) site { return site(course.Course(s).Turned(q)) }

// yard is a fenced floor from -10 to 10.
func yard() site { return site{}.floor(-10, -10, 10, 10, 0).fence(-10, -10, 10, 10, 0, 6) }

// twoRooms is a yard that a wall divides at X 0, with doorways 1.2 m wide at Z -6 and 6.
func twoRooms() site {
	return yard().wall(0, -10, 0, -6.6, 0, 3).wall(0, -5.4, 0, 5.4, 0, 3).wall(0, 6.6, 0, 10, 0, 3)
}

// building is 60 m square, with two storeys of 36 rooms each, a flight of stairs and a ramp.
func building() site {
	s := site{}.box(0, -0.3, 0, 60, 0, 60).fence(0, 0, 60, 60, 0, 6)
	s = s.box(0, 2.7, 3, 60, 3, 57).box(8, 2.7, 0, 60, 3, 3).box(0, 2.7, 57, 51, 3, 60).box(59, 2.7, 57, 60, 3, 60)
	s = s.stairs(8, 0, 3, 3, 0.2, 0.3).ramp(51, 3, 57, 58, 0, 60)
	for _, y := range []float32{0, 3} {
		for a := float32(10); a < 60; a += 10 {
			for b := float32(-5); b < 60; b += 10 {
				from, to := max(b+0.8, 0), min(b+9.2, 60)
				s = s.box(a-0.1, y, from, a+0.1, y+2.7, to).box(from, y, a-0.1, to, y+2.7, a+0.1)
			}
		}
	}
	return s
}

func (s site) level() *level.Level { return course.Course(s).Level() }

func (s site) navigation(t testing.TB) *level.Navigation {
	t.Helper()
	n, err := s.level().Navigation(chaser)
	require.NoError(t, err)
	return n
}

// hunt is a world with a site's triangles, a pathfinder and one goal.
type hunt struct {
	*ecs.World
	t      testing.TB
	mover  systems.Mover
	nav    *level.Navigation
	finder *level.Pathfinder
	goal   *level.Goal
}

func (s site) hunt(t testing.TB, cellsPerTick int) *hunt {
	t.Helper()
	return s.huntAs(t, chaser, cellsPerTick)
}

func (s site) huntAs(t testing.TB, m systems.Mover, cellsPerTick int) *hunt {
	t.Helper()
	nav, err := s.level().Navigation(m)
	require.NoError(t, err)
	mesh, err := systems.NewMesh(s, solidLayer)
	require.NoError(t, err)
	h := &hunt{World: ecs.NewWorld(ecs.Config{}), t: t, mover: m, nav: nav}
	h.Spawn(ecs.With(components.Transform{}), ecs.With(mesh))
	h.finder = level.NewPathfinder(h.World, h.nav, cellsPerTick)
	h.goal = h.finder.Goal()
	return h
}

func (h *hunt) run(ticks int) {
	for range ticks {
		if err := h.Step(); err != nil {
			h.t.Fatal(err)
		}
	}
}

func (h *hunt) status(from components.Vec3) level.PathStatus {
	_, status := h.goal.Distance(from)
	return status
}

// await steps until a point's status is no longer Searching, and returns how many ticks that took.
func (h *hunt) await(from components.Vec3) (ticks int) {
	h.t.Helper()
	for ; h.status(from) == level.Searching; ticks++ {
		require.Less(h.t, ticks, 10000, "the search never ends")
		h.run(1)
	}
	return ticks
}

func (h *hunt) path(from components.Vec3) []components.Vec3 {
	h.t.Helper()
	path, ok := h.goal.Path(from, nil)
	require.True(h.t, ok, "no path from %v", from)
	return path
}

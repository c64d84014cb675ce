package level_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/systems"
)

func ExamplePathfinder() {
	rooms := twoRooms().level() // a wall at X 0, with doorways at Z -6 and 6
	nav, err := rooms.Navigation(systems.Mover{Radius: 0.4, Height: 1.8, StepHeight: 0.35, MaxSlope: 0.8})
	if err != nil {
		panic(err)
	}
	w := ecs.NewWorld(ecs.Config{})
	finder := level.NewPathfinder(w, nav, 0)
	player, monster := finder.Goal(), components.Vec3{X: -5, Z: 6}
	player.Set(components.Vec3{X: 5, Z: 6})

	for _, z := range []float32{6, -6, 0} {
		for range 5 {
			_ = w.Step()
		}
		distance, status := player.Distance(monster)
		fmt.Printf("%v, %.0f m\n", status, distance)
		finder.Door(components.At(components.Vec3{Y: 1, Z: z}), components.Vec3{X: 0.1, Y: 1, Z: 0.6}).Shut()
	}
	// Output:
	// found, 10 m
	// found, 28 m
	// unreachable, 0 m
}

func TestNavigationRefusesWhatMakesNoSense(t *testing.T) {
	var sheets site
	for y := range 100 {
		sheets = sheets.floor(0, 0, 100, 100, float32(y))
	}
	for want, c := range map[string]struct {
		site  site
		mover systems.Mover
	}{
		"Radius 0":                  {yard(), systems.Mover{}},
		"in radians":                {yard(), systems.Mover{Radius: 0.4, Height: 1.8, MaxSlope: 45}},
		"no floor with room":        {yard(), systems.Mover{Radius: 11, Height: 22}},
		"too large: 20 m by 20 m":   {yard(), systems.Mover{Radius: 1e-30, Height: 1}},
		"too large: 500 m by 500 m": {site{}.floor(0, 0, 500, 500, 0), chaser},
		"65535 a side":              {site{}.floor(0, 0, 20000, 2, 0), chaser},
		"too much surface":          {sheets, chaser},
		"too far from the origin":   {site{}.floor(9e4, 0, 9e4+0.5, 0.5, 0), systems.Mover{Radius: 0.003, Height: 1}},
	} {
		_, err := c.site.level().Navigation(c.mover)
		assert.ErrorContains(t, err, want)
	}
	_, err := new(level.Level).Navigation(chaser)
	assert.ErrorContains(t, err, "no triangles")
}

func TestPathfinderMisusePanicsWithTheCause(t *testing.T) {
	h := yard().hunt(t, 0)
	panics := func(want string, f func()) {
		defer func() { assert.Contains(t, fmt.Sprint(recover()), want) }()
		f()
	}
	panics("cellsPerTick is -1", func() { level.NewPathfinder(h.World, h.nav, -1) })
	panics("not negative", func() { h.finder.Door(components.Transform{}, xyz(1, -1, 1)) })
	panics("finite", func() { h.finder.Door(components.At(xyz(float32(math.NaN()), 0, 0)), xyz(1, 1, 1)) })
	for range 255 {
		h.finder.Goal()
	}
	panics("more than 256 goals", func() { h.finder.Goal() })
	h.goal.Set(xyz(0, 0, 0))
	h.goal.Release()
	panics("released", func() { h.goal.Set() })
	assert.Equal(t, level.Unreachable, h.status(xyz(1, 0, 0)))
	assert.NotPanics(t, func() { h.finder.Goal() }, "the release made room")
	assert.NotPanics(t, func() { level.NewPathfinder(h.World, h.nav, 0) }, "a world may have several")
}

func TestNearestStaysOnItsFloorAndItsSideOfAThinWall(t *testing.T) {
	const seed = 3
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	for range 8 {
		turn := components.Yaw(7 * random.Float32())
		n := yard().floor(-10, -10, 10, 10, 3).wall(0, -10, 0, 10, 0, 6).turned(turn).navigation(t)
		for range 500 {
			floor, side := 3*float32(random.IntN(2)), float32(2*random.IntN(2)-1)
			p := xyz(side*(0.002+0.5*random.Float32()), floor+2*random.Float32(), 19.9*(random.Float32()-0.5))
			got, ok := n.Nearest(turn.Rotate(p))
			require.True(t, ok, "%v", p)
			got = turn.Inverse().Rotate(got)
			require.InDelta(t, floor, got.Y, 1e-3, "%v", p)
			require.Greater(t, got.X*side, float32(0.25), "%v", p)
			require.Less(t, got.Distance(xyz(p.X, floor, p.Z)), float32(1), "%v", p)
		}
	}
}

func TestNearestAtEdgesAndOutside(t *testing.T) {
	n := yard().box(0, 0, 0, 4, 3, 4).box(-5.2, 0, -0.2, -4.8, 1, 0.2).navigation(t)
	for name, c := range map[string]struct {
		p components.Vec3
		y float32
	}{
		"against a solid":         {xyz(-0.01, 0.9, 2), 0},
		"overhanging a ledge":     {xyz(-0.25, 3.8, 2), 3},
		"on a post":               {xyz(-5, 1.9, 0), 0},
		"far above the floor":     {xyz(-3, 50, -3), 0},
		"slightly in the floor":   {xyz(-3, -0.1, -3), 0},
		"on the face of the post": {xyz(-4.8, 0.5, 0), 0},
	} {
		got, ok := n.Nearest(c.p)
		assert.True(t, ok, name)
		assert.Equal(t, c.y, got.Y, name)
		assert.False(t, got.Y == 0 && got.X > 0, "%s: inside the solid", name)
	}
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, p := range []components.Vec3{xyz(10.1, 1, 0), xyz(0, -5, 0), xyz(1e30, 0, 0), xyz(0, nan, 0), xyz(0, 0, -inf)} {
		_, ok := n.Nearest(p)
		assert.False(t, ok, "%v", p)
	}
}

func TestWhatAMoverCannotPassIsUnreachable(t *testing.T) {
	gap := func(width float32) site { return yard().wall(0, -10, 0, 0, 0, 3).wall(0, width, 0, 10, 0, 3) }
	for name, c := range map[string]struct{ open, barred site }{
		"a gap":            {gap(1.12), gap(0.81)},
		"a step":           {yard().box(0, 0, -10, 10, 0.35, 10), yard().box(0, 0, -10, 10, 0.37, 10)},
		"a rail":           {yard().wall(0, -10, 0, 10, 0, 0.3), yard().wall(0, -10, 0, 10, 0, 0.4)},
		"a lintel":         {yard().wall(0, -10, 0, 10, 1.85, 3), yard().wall(0, -10, 0, 10, 1.75, 3)},
		"a step by a beam": {yard().box(0, 0, -10, 10, 0.3, 10).box(-2, 2.2, -10, -0.2, 3, 10), yard().box(0, 0, -10, 10, 0.3, 10).box(-2, 1.9, -10, -0.2, 3, 10)},
		"a slope":          {yard().ramp(0, 0, -10, 2, 1.9, 10).box(2, 0, -10, 10, 1.9, 10), yard().ramp(0, 0, -10, 2, 2.2, 10).box(2, 0, -10, 10, 2.2, 10)},
		"a chasm":          {site{}.floor(-10, -10, 0, 10, 0).floor(0.01, -10, 10, 10, 0), site{}.floor(-10, -10, 0, 10, 0).floor(0.6, -10, 10, 10, 0)},
	} {
		for degrees := float32(0); degrees < 90; degrees += 15 {
			turn := components.Yaw(degrees * math.Pi / 180)
			status := func(s site) level.PathStatus {
				h, from := s.turned(turn).hunt(t, 0), turn.Rotate(xyz(-8, 0, 0))
				h.goal.Set(turn.Rotate(xyz(8, 2.5, 0)))
				h.await(from)
				return h.status(from)
			}
			assert.Equal(t, level.Found, status(c.open), "%s, turned %g", name, degrees)
			assert.Equal(t, level.Unreachable, status(c.barred), "%s, turned %g", name, degrees)
		}
	}
}

func TestADoorwayOfAMetreIsOpenWhereverItLies(t *testing.T) {
	for z := float32(0); z < 0.2; z += 0.02 {
		h := yard().box(0, 0, -10, 0.3, 3, z).box(0, 0, z+1, 0.3, 3, 10).hunt(t, 0)
		h.goal.Set(xyz(3, 0, 3))
		h.chase(chaser, []ecs.Entity{h.spawn(xyz(-1, 0, -3)), h.spawn(xyz(-3, 0, 3))}, xyz(3, 0, 3), 5)
	}
}

func TestFloorIsFewRectangles(t *testing.T) {
	var areas []float32
	for low, high := range yard().floor(0, -10, 10, 10, 3).navigation(t).Floor() {
		require.Equal(t, low.Y, high.Y)
		areas = append(areas, (high.X-low.X)*(high.Z-low.Z))
	}
	assert.InEpsilonSlice(t, []float32{19.2 * 19.2, 9.2 * 19.2}, areas, 0.04)
}

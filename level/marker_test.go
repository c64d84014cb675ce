package level_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/level"
)

func markerNames(markers []level.Marker) []string {
	var names []string
	for _, m := range markers {
		names = append(names, m.Name)
	}
	return names
}

// Blender's (x, y, z) is the engine's (-x, z, -y).
func TestMarkersFromBlender(t *testing.T) {
	yard := level.Must(level.LoadFile("testdata/blender/yard.glb"))
	assert.Equal(t, []string{"goal", "lookout", "spawn", "spawn.001", "sun", "water"}, markerNames(yard.Markers()))

	for name, want := range map[string]struct{ position, forward, halfSize components.Vec3 }{
		"spawn":   {components.Vec3{X: -1, Y: 3, Z: -2}, components.Vec3{X: -1}, components.Vec3{X: 1, Y: 1, Z: 1}},
		"goal":    {components.Vec3{X: 4, Y: 1}, components.Vec3{Z: 1}, components.Vec3{X: 2, Y: 1, Z: 3}},
		"lookout": {components.Vec3{X: -9, Y: 4, Z: -5}, components.Vec3{X: -0.5, Z: 0.86603}, components.Vec3{X: 1, Y: 2, Z: 1}},
		"water":   {components.Vec3{X: -5, Y: 0.5, Z: 5}, components.Vec3{Z: 1}, components.Vec3{X: 3, Y: 0.5, Z: 2}},
	} {
		m, ok := yard.Marker(name)
		require.True(t, ok, name)
		assertNear(t, want.position, m.Transform.Position)
		assertNear(t, want.forward, m.Transform.Forward())
		assertNear(t, want.halfSize, m.HalfSize)
	}

	origin, _ := yard.Marker("spawn.001")
	assert.Equal(t, "{{0 0 0} {0 0 0 1}}", fmt.Sprint(origin.Transform), "no negative zero")
	assert.Nil(t, origin.Extras)

	statue := level.Must(level.LoadFile("testdata/blender/statue.glb"))
	assert.Equal(t, []string{"rig"}, markerNames(statue.Markers()), "a joint is no marker")
}

func TestWhatIsSolidAndWhatIsAMarker(t *testing.T) {
	for nodes, want := range map[string]struct {
		triangles int
		markers   []string
	}{
		`[{"name":"a","mesh":0,"extras":{"collision":false}}]`:                  {0, []string{"a"}},
		`[{"name":"a","mesh":0,"extras":{"collision":0.0}}]`:                    {0, []string{"a"}},
		`[{"name":"a","mesh":0,"extras":{"collision":"False"}}]`:                {0, []string{"a"}},
		`[{"name":"a","mesh":0,"extras":{"collision":true}}]`:                   {1, nil},
		`[{"name":"a","mesh":0,"extras":"collision"}]`:                          {1, nil},
		`[{"name":"a","children":[1]},{"name":"b","mesh":0}]`:                   {1, []string{"a"}},
		`[{"children":[1,2],"extras":{"collision":0}},{"mesh":0},{"name":"c"}]`: {0, []string{"c"}},
		`[{"mesh":0},{},{"name":"eye","camera":0}]`:                             {1, nil},
	} {
		l := document{"nodes": nodes}.load(t)
		assert.Equal(t, want.triangles, l.TriangleCount(), nodes)
		assert.Equal(t, want.markers, markerNames(l.Markers()), nodes)
	}
}

func TestAMarkersBoxIsWhereItsMeshWouldBe(t *testing.T) {
	const seed = 20
	random := rand.New(rand.NewPCG(seed, 0))
	next := func() float32 { return float32(random.NormFloat64()) }
	for range 300 {
		q := components.Quat{X: next(), Y: next(), Z: next(), W: next()}.Unit()
		pose := fmt.Sprintf(`"mesh":0,"translation":[%g,%g,%g],"rotation":[%g,%g,%g,%g],"scale":[%g,%g,%g]`,
			next(), next(), next(), q.X, q.Y, q.Z, q.W, next(), next(), next())
		l := document{"nodes": list("{"+pose+"}", "{"+pose+`,"extras":{"collision":false}}`)}.load(t)
		m := l.Markers()[0]
		for triangle := range l.Triangles() {
			for _, corner := range triangle {
				p := m.Transform.ToLocal(components.At(corner)).Position
				fromCentre := components.Vec3{X: max(p.X, -p.X), Y: max(p.Y, -p.Y), Z: max(p.Z, -p.Z)}
				require.Less(t, fromCentre.Distance(m.HalfSize), float32(1e-4), "seed %d: %s", seed, pose)
			}
		}
	}
}

func TestAFlatMarkerKeepsItsRotation(t *testing.T) {
	for _, scale := range []string{"[1,1,1]", "[0,1,1]", "[1,0,1]", "[1,1,0]", "[-1,1,1]"} {
		m := document{"nodes": `[{"name":"a","rotation":[0.5,0.1,0.7,0.5],"scale":` + scale + `}]`}.load(t).Markers()[0]
		q := m.Transform.Rotation
		assert.InDeltaSlice(t, []float32{0.5, -0.1, -0.7, 0.5}, []float32{q.X, q.Y, q.Z, q.W}, 1e-6, scale)
	}
	point := document{"nodes": `[{"name":"a","scale":[0,0,0]}]`}.load(t).Markers()[0]
	assert.Equal(t, components.Quat{W: 1}, point.Transform.Rotation)
}

func TestFindingMarkers(t *testing.T) {
	l := document{"nodes": `[{"name":"spawn.001"},{"name":"tree"},{"name":"spawn","extras":1},{"name":"spawn (1)"},
		{"name":"door"},{"name":"spawn","extras":2}]`}.load(t)
	assert.Equal(t, []string{"spawn", "spawn", "spawn (1)", "spawn.001"}, markerNames(l.Named("spawn")))
	assert.Empty(t, l.Named("zone"))
	_, ok := l.Marker("spa")
	assert.False(t, ok)

	first, _ := l.Marker("spawn")
	first.Extras[0] = '7'
	l.Named("spawn")[0].Extras[0] = '8'
	again, _ := l.Marker("spawn")
	assert.Equal(t, "1", string(again.Extras), "the first of its name, and unchanged")
}

func TestExtras(t *testing.T) {
	yard := level.Must(level.LoadFile("testdata/blender/yard.glb"))
	type score struct {
		Points int
		Label  string
	}
	goal, _ := yard.Marker("goal")
	got, err := level.Extras[score](goal)
	require.NoError(t, err)
	assert.Equal(t, score{5, "Tor für Blau"}, got)

	got, err = level.Extras[score](level.Marker{})
	require.NoError(t, err)
	assert.Zero(t, got)

	_, err = level.Extras[struct{ Label int }](goal)
	assert.ErrorContains(t, err, `marker "goal"`)
}

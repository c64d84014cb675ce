package level_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/level"
)

// In testdata, "npm ci && npm run make" makes the samples and measures them.
func TestSamples(t *testing.T) { checkSamples(t, "testdata") }

// TestKhronosSamples reads a folder of glTF files with an expected.json, as testdata/measure.js writes it.
func TestKhronosSamples(t *testing.T) {
	dir := os.Getenv("TICKWIRE_GLTF_SAMPLES")
	if dir == "" {
		t.Skip("TICKWIRE_GLTF_SAMPLES names no folder")
	}
	checkSamples(t, dir)
}

func checkSamples(t *testing.T, dir string) {
	text, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	require.NoError(t, err)
	// The figures are in glTF's axes.
	var expected map[string]struct {
		Triangles int
		Min, Max  [3]float32
		Volume    *float64
	}
	require.NoError(t, json.Unmarshal(text, &expected))
	require.NotEmpty(t, expected)
	for name, want := range expected {
		t.Run(name, func(t *testing.T) {
			l, err := level.LoadFile(filepath.Join(dir, name))
			require.NoError(t, err)
			assert.Equal(t, want.Triangles, l.TriangleCount())
			lo, hi := l.Bounds()
			assertNear(t, components.Vec3{X: -want.Max[0], Y: want.Min[1], Z: want.Min[2]}, lo)
			assertNear(t, components.Vec3{X: -want.Min[0], Y: want.Max[1], Z: want.Max[2]}, hi)
			if want.Volume != nil {
				assert.InDelta(t, *want.Volume, signedVolume(l), 1e-3, "a triangle is misplaced, or faces the wrong way")
			}
		})
	}
}

// signedVolume sums the pyramids from the origin to each triangle, counting those that face it as negative.
func signedVolume(l *level.Level) float64 {
	volume := 0.0
	for t := range l.Triangles() {
		volume += float64(t[0].Dot(t[1].Sub(t[0]).Cross(t[2].Sub(t[0])))) / 6
	}
	return volume
}

func assertNear(t *testing.T, want, got components.Vec3) {
	t.Helper()
	assert.InDelta(t, 0, want.Distance(got), 2e-4, "want %v, got %v", want, got)
}

package level_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/level"
)

type badFile struct {
	cause string
	data  []byte
}

func badFiles() []badFile {
	nodes := func(text string) []byte { return document{"nodes": text}.bytes() }
	positions := func(members string) []byte {
		return document{"accessors": list(`{"componentType":5126,"type":"VEC3",`+members+`}`, indicesAccessor)}.bytes()
	}
	primitive := func(members string) []byte {
		return document{"meshes": `[{"primitives":[{"attributes":{"POSITION":0},` + members + `}]}]`}.bytes()
	}
	buffer := func(parts ...[]byte) []byte { return document{"buffers": embedded(slices.Concat(parts...))}.bytes() }
	needs := func(name string) []byte { return document{"extensionsRequired": `["` + name + `"]`}.bytes() }
	nan := pack(float32(math.NaN()))
	return []badFile{
		{"the file is empty", nil},
		{"Git LFS pointer", []byte(lfsPointer)},
		{`buffer "pointer.bin": the file is a Git LFS pointer`, external("pointer.bin").bytes()},
		{"UTF-16", []byte("\xff\xfe{\x00}\x00")},
		{"not in UTF-8", nodes("[{\"name\":\"T\xfcr\"}]")},
		{`not glTF: it starts with "BLENDER-v304"`, []byte("BLENDER-v304")},
		{`no "asset.version"`, []byte(`{"name":"a package"}`)},
		{`is glTF "1.0"`, document{"asset": `{"version":"1.0"}`, "nodes": `{"root":{}}`}.bytes()},
		{"binary glTF 1", append([]byte("glTF"), pack[uint32](1, 12)...)},
		{"no JSON chunk", append([]byte("glTF"), pack[uint32](2, 12)...)},
		{"a chunk is cut short", append([]byte("glTF"), pack[uint32](2, 20, math.MaxUint32, 0)...)},
		{"line 6 is not valid JSON", nodes(`[{"mesh":0},]`)},
		{`"nodes" cannot be a JSON object`, nodes(`{}`)},
		{"no triangles and no markers", nodes(`[]`)},

		{`"KHR_draco_mesh_compression": export it without`, needs("KHR_draco_mesh_compression")},
		{`"EXT_meshopt_compression": export it without`, needs("EXT_meshopt_compression")},
		{`"ACME_voxels", which is not supported`, needs("ACME_voxels")},
		{"no buffer view", positions(`"count":3`)},

		{`cycle: node "a" lies below itself`, nodes(`[{"name":"a","children":[0]}]`)},
		{"cycle", nodes(`[{"children":[1]},{"children":[2]},{"children":[1]}]`)},
		{"node 2 is a child more than once", nodes(`[{"children":[2]},{"children":[2]},{"mesh":0}]`)},
		{"lists node 0 twice", document{"scenes": `[{"nodes":[0,0]}]`}.bytes()},

		{"scene 1 is out of range", document{"scene": "1", "scenes": `[{"nodes":[0]}]`}.bytes()},
		{"scene 0: node 1 is out of range", document{"scenes": `[{"nodes":[1]}]`}.bytes()},
		{"skin 0: node 1 is out of range", document{"skins": `[{"joints":[1]}]`}.bytes()},
		{"node 0: node 1 is out of range", nodes(`[{"children":[1]}]`)},
		{`node "a\nb": mesh 1 is out of range`, nodes(`[{"name":"a\nb","mesh":1}]`)},
		{`ééé"...: mesh 1`, nodes(`[{"name":"` + strings.Repeat("é", 500) + `","mesh":1}]`)},
		{`"nodes.mesh" is out of range: "-1"`, nodes(`[{"mesh":-1}]`)},
		{"accessor 2 is out of range", primitive(`"indices":2`)},
		{"buffer view 2 is out of range", positions(`"count":3,"bufferView":2`)},
		{"ends at byte 48 of a buffer view of 36", positions(`"count":4,"bufferView":0`)},
		{"ends at byte 39 of 38", buffer(triangleBytes[:38])},
		{"vertex 3 is out of range", buffer(triangleBytes[:38], []byte{3})},
		{"sparse index 2 is out of range", positions(`"count":2,"sparse":{"count":3,"indices":{"bufferView":1,"componentType":5121}}`)},
		{`has the type "VEC3", not "SCALAR"`, primitive(`"indices":0`)},
		{"mode 7 is unknown", primitive(`"mode":7`)},
		{"its scale has 2 numbers", nodes(`[{"mesh":0,"scale":[1,1]}]`)},
		{"not a multiple of 3", document{"accessors": list(positionsAccessor, strings.Replace(indicesAccessor, ":3", ":2", 1))}.bytes()},
		{"stride of 4 bytes", document{"bufferViews": `[{"buffer":0,"byteLength":36,"byteStride":4}]`}.bytes()},
		{"skinned and quantized", document{
			"nodes": `[{"mesh":0,"skin":0}]`, "accessors": list(strings.Replace(positionsAccessor, "5126", "5122", 1), indicesAccessor),
		}.bytes()},

		{"not finite", buffer(nan, triangleBytes[4:])},
		{"not finite", nodes(`[{"mesh":0,"scale":[1,NaN,1]}]`)},
		{"not finite", nodes(`[{"mesh":0,"scale":[1,-Infinity,1]}]`)},
		{"not finite", nodes(`[{"mesh":0,"scale":[1,null,1]}]`)},
		{"not finite", nodes(`[{"mesh":0,"scale":[1,1e999,1]}]`)},
		{"not finite", nodes(`[{"children":[1],"scale":[1e300,1,1]},{"name":"a","scale":[1e300,1,1]}]`)},
		{"not finite", document{"nodes": `[{"mesh":0,"extras":{"collision":0}}]`, "buffers": embedded(slices.Concat(nan, triangleBytes[4:]))}.bytes()},
		{"is not a quaternion of length 1", nodes(`[{"mesh":0,"rotation":[0,1,0,1]}]`)},
		{"instance 0: its rotation [0 0 0 0] is not a quaternion", document{
			"nodes":     `[{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"ROTATION":2}}}}]`,
			"accessors": list(positionsAccessor, indicesAccessor, `{"bufferView":0,"componentType":5126,"count":1,"type":"VEC4"}`),
		}.bytes()},
		{"ends in the row [10 20 30 1]", nodes(`[{"mesh":0,"matrix":[1,0,0,10, 0,1,0,20, 0,0,1,30, 0,0,0,1]}]`)},
		{"both a matrix and a translation", nodes(`[{"mesh":0,"matrix":[1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1],"translation":[10,0,0]}]`)},
		{"past the limit of 100000 m", nodes(`[{"mesh":0,"translation":[99999,0,0]}]`)},
		{"past the limit of 100000 m", nodes(`[{"name":"a","translation":[0,-100001,0]}]`)},

		{"buffer 0 has no data", document{"buffers": `[{"byteLength":39}]`}.bytes()},
		{`buffer "a.bin" is cut short: it has 39 of 40 bytes`, document{"buffers": `[{"uri":"a.bin","byteLength":40}]`}.bytes()},
		{"illegal base64", external("data:;base64,!!!!").bytes()},
		{`buffer "b\n.bin": file does not exist`, external("b\n.bin").bytes()},
		{"not a regular file", external("parts").bytes()},
		{"outside the level's folder", external("../beyond-folder.bin").bytes()},
		{"outside the level's folder", external("parts/%2e%2e/%2e%2e%2fbeyond-folder.bin").bytes()},
		{"outside the level's folder", external(`..\beyond-folder.bin`).bytes()},
		{"outside the level's folder", external("/beyond-folder.bin").bytes()},
		{"outside the level's folder", external(`C:\a.bin`).bytes()},
		{"outside the level's folder", external("https://example.invalid/a.bin").bytes()},
	}
}

func requireOneLine(t *testing.T, err error) {
	t.Helper()
	require.Error(t, err)
	require.Regexp(t, `^level "maps/a.gltf": [^\x00-\x1f]+$`, err.Error())
	require.Less(t, len(err.Error()), 1500)
}

func TestBadFiles(t *testing.T) {
	for _, bad := range badFiles() {
		t.Run(bad.cause, func(t *testing.T) {
			_, err := loadBytes(bad.data)
			requireOneLine(t, err)
			assert.ErrorContains(t, err, bad.cause)
		})
	}
}

func TestAMatrixMayBeRoundedAndComeWithDefaults(t *testing.T) {
	l := document{"nodes": `[{"mesh":0,"matrix":[1,0,0,1e-9, 0,1,0,0, 0,0,1,0, 0,7,0,0.99999994],"scale":[1,1,1]}]`}.load(t)
	lo, _ := l.Bounds()
	assert.EqualValues(t, 7, lo.Y)
}

func TestAFileCutAnywhereSaysSo(t *testing.T) {
	text := document{"nodes": `[{"name":"T\u00fcr ü {","mesh":0,"scale":[-1.5e0,1,1],"extras":[true,null]}]`}.bytes()
	for _, whole := range [][]byte{text, glb(text, triangleBytes)} {
		for n := 1; n < len(whole); n++ {
			_, err := loadBytes(whole[:n])
			require.ErrorContains(t, err, "cut short", "%q", whole[:n])
		}
	}
}

// zeroes returns an accessor of any length that takes no room in the file.
func zeroes(count int) string {
	return fmt.Sprintf(`{"componentType":5126,"type":"VEC3","count":%d,
		"sparse":{"count":1,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":0}}}`, count)
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestLimitsRefuseBeforeMemoryIsTaken(t *testing.T) {
	fixture.SkipIfShort(t)
	const unindexed = `[{"primitives":[{"attributes":{"POSITION":0}}]}]`
	instanced := func(count int, members string) document {
		return document{
			"nodes":     `[{"mesh":0,` + members + `"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":1}}}}]`,
			"meshes":    unindexed,
			"accessors": list(zeroes(30), zeroes(count)),
		}
	}
	for _, c := range []struct {
		cause string
		file  document
	}{
		{"5000000 triangles", document{"meshes": unindexed, "accessors": list(zeroes(2_100_000_000))}},
		{"5000000 triangles", document{"meshes": unindexed, "accessors": list(zeroes(15_000)), "nodes": repeated(`{"mesh":0}`, 1001)}},
		{"5000000 triangles", instanced(500_001, "")},
		{"1000000 instances", instanced(2_000_000_000, "")},
		{"100000 markers", instanced(100_001, `"extras":{"collision":0},`)},
		{"names and extras have more than 16777216 bytes", instanced(20_000, `"extras":{"collision":0,"k":"`+strings.Repeat("x", 1000)+`"},`)},
		{"sparse accessors replace more than", document{"accessors": list(strings.Replace(zeroes(3), `"count":1`, `"count":15000001`, 1))}},
		{`"nodes" has more than 500000 entries`, document{"nodes": repeated("{}", 500_001)}},
		{"more than 10000000 values", document{"meshes": repeated(`{"primitives":`+repeated("0", 400_000)+"}", 26)}},
		{"nested more than", document{"extras": strings.Repeat("[", 100_000)}},
	} {
		data := c.file.bytes()
		var err error
		allocated := allocatedBy(func() { _, err = loadBytes(data) })
		requireOneLine(t, err)
		assert.ErrorContains(t, err, c.cause)
		assert.Less(t, allocated, uint64(len(data)+4<<20), c.cause)
	}
}

func TestAHugeFileOrBufferIsNotRead(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.gltf"), external("huge.bin").bytes(), 0o600))
	for name, size := range map[string]int64{"huge.glb": 1<<30 + 1, "huge.bin": 1<<30 - 1} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		require.NoError(t, os.Truncate(filepath.Join(dir, name), size))
	}
	for _, name := range []string{"huge.glb", "a.gltf"} {
		_, err := level.LoadFile(filepath.Join(dir, name))
		assert.ErrorContains(t, err, "more than 1073741824 bytes")
	}
}

func TestABufferNamedManyTimesIsReadOnce(t *testing.T) {
	const names, size = 100, 1 << 20
	var buffers, views, accessors, primitives []string
	for i := range names {
		buffers = append(buffers, fmt.Sprintf(`{"uri":"%d/../a.bin","byteLength":%d}`, i, size))
		views = append(views, fmt.Sprintf(`{"buffer":%d,"byteLength":%d}`, i, size))
		accessors = append(accessors, fmt.Sprintf(`{"bufferView":%d,"componentType":5126,"count":3,"type":"VEC3"}`, i))
		primitives = append(primitives, fmt.Sprintf(`{"attributes":{"POSITION":%d}}`, i))
	}
	files := fstest.MapFS{"a.bin": {Data: make([]byte, size)}, "a.gltf": {Data: document{
		"buffers": list(buffers...), "bufferViews": list(views...), "accessors": list(accessors...),
		"meshes": `[{"primitives":` + list(primitives...) + `}]`,
	}.bytes()}}
	allocated := allocatedBy(func() { assert.Equal(t, names, level.Must(level.Load(files, "a.gltf")).TriangleCount()) })
	assert.Less(t, allocated, uint64(3*size))
}

// To visit each primitive for each node would take billions of steps.
func TestADeepTreeOfMeshesWithManyEmptyPrimitives(t *testing.T) {
	fixture.SkipIfShort(t)
	const depth = 50_000
	var nodes []string
	for i := range depth {
		nodes = append(nodes, fmt.Sprintf(`{"mesh":0,"translation":[0,1,0],"children":[%d]}`, i+1))
	}
	l := document{
		"nodes":  list(append(nodes, "{}")...),
		"meshes": `[{"primitives":[` + strings.Repeat("{},", 200_000) + `{"attributes":{"POSITION":0}}]}]`,
	}.load(t)
	_, hi := l.Bounds()
	assert.Equal(t, depth, l.TriangleCount())
	assert.EqualValues(t, depth, hi.Y)
}

func FuzzLoad(f *testing.F) {
	for _, bad := range badFiles() {
		f.Add(bad.data)
	}
	for _, pattern := range []string{"testdata/forms/*.gltf", "testdata/blender/*.glb"} {
		names, err := filepath.Glob(pattern)
		require.NoError(f, err)
		for _, name := range names {
			data, err := os.ReadFile(name)
			require.NoError(f, err)
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := loadBytes(data)
		if err != nil {
			requireOneLine(t, err)
			return
		}
		lo, hi := l.Bounds()
		require.Less(t, lo.Distance(hi), float32(4e5))
		for _, m := range l.Markers() {
			q := m.Transform.Rotation
			require.InDelta(t, 1, q.X*q.X+q.Y*q.Y+q.Z*q.Z+q.W*q.W, 1e-3)
		}
	})
}

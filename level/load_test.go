package level_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/level"
)

func TestXIsNegatedAndTheFrontIsKept(t *testing.T) {
	assert.Equal(t, [][3]components.Vec3{{{}, {X: -2}, {Z: 1}}}, slices.Collect(document{}.load(t).Triangles()))

	for nodes, up := range map[string]float32{
		`[{"mesh":0}]`:                                   1,
		`[{"mesh":0,"scale":[-1,1,1]}]`:                  1,
		`[{"mesh":0,"scale":[-1,1,-1]}]`:                 1,
		`[{"mesh":0,"scale":[1,-1,1]}]`:                  -1,
		`[{"children":[1],"scale":[1,1,-1]},{"mesh":0}]`: 1,
	} {
		c := slices.Collect(document{"nodes": nodes}.load(t).Triangles())[0]
		assert.Equal(t, components.Vec3{Y: up}, c[1].Sub(c[0]).Cross(c[2].Sub(c[0])).Unit(), nodes)
	}
}

// Clients and servers compare hashes, so this one must hold in every release and on every platform.
func TestHashIsPinned(t *testing.T) {
	for _, name := range []string{"yard.glb", "yard embedded.gltf", "yard apart.gltf"} {
		l, err := level.Load(os.DirFS("testdata"), "blender/"+name)
		require.NoError(t, err)
		assert.Equal(t, "b0b64c5f1b7194e7", l.Hash(), name)
	}
}

func TestFormsOfOneLevelShareAHash(t *testing.T) {
	plain := document{}.bytes()
	inChunk := document{"buffers": `[{"byteLength":39}]`}.bytes()
	forms := map[string][]byte{
		"byte order mark":   append([]byte("\uFEFF"), plain...),
		"CRLF":              bytes.ReplaceAll(plain, []byte("\n"), []byte("\r\n")),
		"binary":            glb(inChunk, triangleBytes),
		"padded with zeros": glb(append(inChunk, 0, 0), triangleBytes),
	}
	for name, d := range map[string]document{
		"a buffer beside it":       external("./a.bin"),
		"a bare percent sign":      external("100%.bin"),
		"a Windows separator":      external(`parts\a.bin`),
		"negative zero":            {"nodes": `[{"mesh":0,"translation":[-0.0,-1e-60,1e-60]}]`},
		"an index written as 0.0":  {"nodes": `[{"mesh":0.0}]`},
		"a solid node's name":      {"nodes": `[{"mesh":0,"name":"floor","extras":{"collision":1}}]`},
		"no default scene":         {"nodes": `[{"mesh":0},{"name":"x"}]`, "scenes": `[{"nodes":[0]},{"nodes":[1]}]`},
		"a missing image":          {"images": `[{"uri":"../missing.png"}]`, "materials": `[{"name":"stone"}]`},
		"a missing, unused buffer": {"buffers": `[{"uri":"a.bin","byteLength":39},{"uri":"missing.bin","byteLength":9}]`},
		"extensions for looks": {"extensionsRequired": `["KHR_texture_transform","KHR_lights_punctual",
			"KHR_materials_unlit","EXT_texture_webp","KHR_node_visibility"]`},
		"an optional extension": {"extensionsUsed": `["KHR_draco_mesh_compression","ACME_anything"]`},
		"sparse over a view": {
			"buffers":     embedded(append(pack[float32](0, 0, 0, 7, 7, 7, 2, 0, 0), slices.Concat([]byte{0, 1, 2}, pack[float32](0, 0, 1))...)),
			"bufferViews": `[{"buffer":0,"byteLength":36},{"buffer":0,"byteOffset":36,"byteLength":15}]`,
			"accessors": list(`{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","sparse":{"count":1,
				"indices":{"bufferView":1,"byteOffset":1,"componentType":5121},"values":{"bufferView":1,"byteOffset":3}}}`, indicesAccessor),
		},
	} {
		forms[name] = d.bytes()
	}
	want := document{}.load(t).Hash()
	for name, data := range forms {
		l, err := loadBytes(data)
		require.NoError(t, err, name)
		assert.Equal(t, want, l.Hash(), name)
	}
}

func TestHashCoversWhatAGameCanSee(t *testing.T) {
	hash := func(nodes string) string { return document{"nodes": nodes}.load(t).Hash() }
	seen := map[string]string{}
	for _, nodes := range []string{
		`[{"mesh":0}]`,
		`[{"mesh":0},{"mesh":0}]`,
		`[{"mesh":0,"translation":[0,0.001,0]}]`,
		`[{"mesh":0,"scale":[1,-1,1]}]`,
		`[{"mesh":0},{"name":"a"}]`,
		`[{"mesh":0},{"name":"a1"}]`,
		`[{"mesh":0},{"name":"a","extras":1}]`,
		`[{"mesh":0},{"name":"a","extras":2}]`,
		`[{"mesh":0},{"name":"a","translation":[1,0,0]}]`,
		`[{"mesh":0},{"name":"a","rotation":[0,1,0,0]}]`,
		`[{"mesh":0},{"name":"a","scale":[1,1,2]}]`,
	} {
		assert.Empty(t, seen[hash(nodes)], "has the hash of %s", nodes)
		seen[hash(nodes)] = nodes
	}
	assert.Equal(t, hash(`[{"name":"a","extras":{"k":[1,2]}}]`), hash("[{\"name\":\"a\",\"extras\": {\r\n\"k\" : [1, 2] }}]"))
}

func TestLoadFileFollowsNoLinkOutOfTheFolder(t *testing.T) {
	outside, folder := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(outside, "a.bin"), triangleBytes, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(outside, "a.gltf"), external("a.bin").bytes(), 0o600))
	for _, name := range []string{"a.gltf", "a.bin"} {
		if err := os.Symlink(filepath.Join(outside, name), filepath.Join(folder, name)); err != nil {
			t.Skip("no symbolic links:", err)
		}
	}
	_, err := level.LoadFile(filepath.Join(folder, "a.gltf"))
	require.ErrorContains(t, err, `buffer "a.bin": path escapes`)

	require.NoError(t, os.Remove(filepath.Join(folder, "a.bin")))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "a.bin"), triangleBytes, 0o600))
	_, err = level.LoadFile(filepath.Join(folder, "a.gltf"))
	require.NoError(t, err, "the file itself may be a link")
}

func TestMissingFile(t *testing.T) {
	_, err := level.LoadFile("testdata/missing.glb")
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.PanicsWithError(t, err.Error(), func() { level.Must(nil, err) })

	for _, folder := range []string{"testdata", "testdata/", "..", "/"} {
		_, err = level.LoadFile(folder)
		assert.ErrorContains(t, err, "not a regular file", folder)
	}
}

package level_test

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/level"
)

// document holds the JSON of a file's top-level keys, where they differ from a file with one triangle.
// An empty value leaves its key out.
type document map[string]string

const (
	positionsAccessor = `{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}`
	indicesAccessor   = `{"bufferView":1,"componentType":5121,"count":3,"type":"SCALAR"}`
)

// triangleBytes holds three corners and their indices. The triangle faces up.
var triangleBytes = append(pack[float32](0, 0, 0, 0, 0, 1, 2, 0, 0), 0, 1, 2)

func (d document) bytes() []byte {
	all := document{
		"asset":       `{"version":"2.0"}`,
		"nodes":       `[{"mesh":0}]`,
		"meshes":      `[{"primitives":[{"attributes":{"POSITION":0},"indices":1}]}]`,
		"accessors":   list(positionsAccessor, indicesAccessor),
		"bufferViews": `[{"buffer":0,"byteLength":36},{"buffer":0,"byteOffset":36,"byteLength":3}]`,
		"buffers":     embedded(triangleBytes),
	}
	maps.Copy(all, d)
	var members []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if all[key] != "" {
			members = append(members, fmt.Sprintf("%q:%s", key, all[key]))
		}
	}
	return []byte("{" + strings.Join(members, ",\n") + "}")
}

func (d document) load(t *testing.T) *level.Level {
	t.Helper()
	l, err := loadBytes(d.bytes())
	require.NoError(t, err)
	return l
}

func loadBytes(data []byte) (*level.Level, error) {
	return level.Load(fstest.MapFS{
		"maps/a.gltf":       {Data: data},
		"maps/a.bin":        {Data: triangleBytes},
		"maps/100%.bin":     {Data: triangleBytes},
		"maps/parts/a.bin":  {Data: triangleBytes},
		"maps/pointer.bin":  {Data: []byte(lfsPointer)},
		"beyond-folder.bin": {Data: triangleBytes},
	}, "maps/a.gltf")
}

const lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"

func list(entries ...string) string { return "[" + strings.Join(entries, ",") + "]" }

func repeated(entry string, n int) string { return "[" + strings.Repeat(entry+",", n-1) + entry + "]" }

func embedded(data []byte) string {
	return fmt.Sprintf(`[{"uri":"data:application/gltf-buffer;base64,%s","byteLength":%d}]`, base64.StdEncoding.EncodeToString(data), len(data))
}

func external(uri string) document {
	return document{"buffers": fmt.Sprintf(`[{"uri":%q,"byteLength":39}]`, uri)}
}

func pack[T float32 | uint32](values ...T) []byte {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return data
}

func glb(text, data []byte) []byte {
	return slices.Concat(
		[]byte("glTF"), pack(2, uint32(28+len(text)+len(data))),
		pack(uint32(len(text))), []byte("JSON"), text,
		pack(uint32(len(data))), []byte("BIN\x00"), data,
	)
}

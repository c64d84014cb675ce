package course

import (
	"encoding/binary"
	"fmt"
	"testing/fstest"

	"github.com/tickwire/tickwire/level"
)

// Level takes the triangles through a glTF file, whose one node undoes the mirror between glTF and the engine.
func (c Course) Level() *level.Level {
	buffer, err := binary.Append(nil, binary.LittleEndian, c)
	if err != nil {
		panic(err)
	}
	file := fmt.Appendf(nil, `{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0,"scale":[-1,1,1]}],
		"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
		"accessors":[{"bufferView":0,"componentType":5126,"type":"VEC3","count":%d}],
		"bufferViews":[{"buffer":0,"byteLength":%d}],"buffers":[{"uri":"course.bin","byteLength":%[2]d}]}`, 3*len(c), len(buffer))
	return level.Must(level.Load(fstest.MapFS{"course.gltf": {Data: file}, "course.bin": {Data: buffer}}, "course.gltf"))
}

// Package house is a level of two storeys, and a game that is played in it, for tests.
//
// Seen from above, in the game's axes, a yard lies at X < 0 and the house at X > 0. Z is from -6 to 6.
// The ground is at Y = 0, the upper floor at 3 and the roof at 6. Stairs rise from the yard along Z = 4.
// Only the ground floor has a wall along Z = 0, and only the upper floor one along X = 5.
package house

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"strings"
	"testing/fstest"

	"github.com/tickwire/tickwire/level"
)

// MarkerName is the name of the marker upstairs. It would do harm if it were taken for markup or for a terminal's codes.
const MarkerName = "</script><img src=x onerror=alert(1)>\x1b[2J"

// GLTF returns the level's file. The yard reaches to X = -yard.
func GLTF(yard float32) []byte {
	nodes := []string{
		`{"name": "spawn", "translation": [4, 1, -2], "extras": {"note": "<b>red</b>\u009b"}}`,
		`{"name": "</script><img src=x onerror=alert(1)>\u001b[2J", "translation": [-8, 4, 2]}`,
	}
	box := func(x0, x1, y0, y1, z0, z1 float32) {
		nodes = append(nodes, fmt.Sprintf(`{"mesh": 0, "translation": [%v, %v, %v], "scale": [%v, %v, %v]}`, -x1, y0, z0, x1-x0, y1-y0, z1-z0))
	}
	box(-yard, 10, -0.5, 0, -6, 6)
	box(0, 10, 2.8, 3, -6, 6)
	box(0, 10, 5.8, 6, -6, 6)
	box(9.5, 10, 0, 6, -6, 6)
	box(0, 10, 0, 6, -6, -5.5)
	box(0, 10, 0, 6, 5.5, 6)
	box(2, 10, 0, 2.8, -0.5, 0.5)
	box(4.5, 5.5, 3, 5.8, -6, 3)
	for step := float32(0); step < 12; step++ {
		box(-6+step/2, -5.5+step/2, 0, (step+1)/4, 3, 5)
	}
	var cube []byte
	for _, corner := range []int{0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3} {
		cube, _ = binary.Append(cube, binary.LittleEndian, []float32{float32(corner >> 2), float32(corner >> 1 & 1), float32(corner & 1)}) // floats have a size
	}
	return fmt.Appendf(nil, `{"asset": {"version": "2.0"}, "nodes": [%s], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
		"accessors": [{"bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3"}], "bufferViews": [{"buffer": 0, "byteLength": %d}],
		"buffers": [{"byteLength": %[2]d, "uri": "data:application/gltf-buffer;base64,%s"}]}`,
		strings.Join(nodes, ", "), len(cube), base64.StdEncoding.EncodeToString(cube))
}

// Level loads [GLTF].
func Level(yard float32) *level.Level {
	return level.Must(level.Load(fstest.MapFS{"house.gltf": {Data: GLTF(yard)}}, "house.gltf"))
}

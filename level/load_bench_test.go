package level_test

import (
	"fmt"
	"math"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/level"
)

// hillsGLB returns a file with a grid of rolling ground, of two triangles to a cell.
func hillsGLB(columns, rows int) []byte {
	var positions []float32
	var indices []uint32
	for z := range rows + 1 {
		for x := range columns + 1 {
			positions = append(positions, float32(x), float32(3*math.Sin(float64(x)/7)*math.Cos(float64(z)/5)), float32(z))
			if x < columns && z < rows {
				near, far := uint32(z*(columns+1)+x), uint32((z+1)*(columns+1)+x)
				indices = append(indices, near, far, near+1, near+1, far, far+1)
			}
		}
	}
	data := append(pack(positions...), pack(indices...)...)
	return glb(document{
		"buffers":     fmt.Sprintf(`[{"byteLength":%d}]`, len(data)),
		"bufferViews": fmt.Sprintf(`[{"buffer":0,"byteLength":%d}]`, len(data)),
		"accessors": fmt.Sprintf(`[{"bufferView":0,"componentType":5126,"count":%d,"type":"VEC3"},
			{"bufferView":0,"byteOffset":%d,"componentType":5125,"count":%d,"type":"SCALAR"}]`,
			len(positions)/3, 4*len(positions), len(indices)),
	}.bytes(), data)
}

func BenchmarkLoad(b *testing.B) {
	for _, grid := range []struct{ columns, rows int }{{250, 200}, {1000, 500}} {
		triangles := 2 * grid.columns * grid.rows
		b.Run(fmt.Sprintf("triangles=%d", triangles), func(b *testing.B) {
			files := fstest.MapFS{"hills.glb": {Data: hillsGLB(grid.columns, grid.rows)}}
			b.ReportAllocs()
			for b.Loop() {
				l, err := level.Load(files, "hills.glb")
				require.NoError(b, err)
				require.Equal(b, triangles, l.TriangleCount())
			}
		})
	}
}

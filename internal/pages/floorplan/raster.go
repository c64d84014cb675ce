package floorplan

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
)

// point is a position. In a grid's space, x and z count columns and y counts steps.
type point [3]float64

const x, y, z = 0, 1, 2

func pointOf(v components.Vec3) point { return point{float64(v.X), float64(v.Y), float64(v.Z)} }

// turn is twice a triangle's area from above. It is positive if the triangle's front faces up.
func turn(a, b, c point) float64 { return (b[z]-a[z])*(c[x]-a[x]) - (b[x]-a[x])*(c[z]-a[z]) }

func (p *Plan) inGrid(t [3]components.Vec3) (corners [3]point) {
	for i, v := range t {
		corners[i] = point{(float64(v.X) - p.X) / p.Cell, (float64(v.Y) - p.Y) / p.Step, (float64(v.Z) - p.Z) / p.Cell}
	}
	return corners
}

// rasterize fills in Columns, and returns false if they would be past maxBytes. It goes a row at a time,
// so that it holds little besides the result.
func (p *Plan) rasterize(triangles [][3]components.Vec3) bool {
	starting := make([][]int32, p.Depth)
	for i := range triangles {
		t := p.inGrid(triangles[i])
		row := int(min(t[0][z], t[1][z], t[2][z]))
		starting[row] = append(starting[row], int32(i))
	}
	columns := make([]column, p.Width)
	var active []int32
	for row := range p.Depth {
		active = slices.DeleteFunc(append(active, starting[row]...), func(i int32) bool {
			t := p.inGrid(triangles[i])
			addToRow(columns, t, float64(row))
			return max(t[0][z], t[1][z], t[2][z]) < float64(row+1)
		})
		if p.appendRow(columns); len(p.Columns) > maxBytes {
			return false
		}
	}
	return true
}

// addToRow gives each column of a row the part of a triangle that lies in it.
func addToRow(columns []column, t [3]point, row float64) {
	// The probe is a little off the middle, where the diagonal that two triangles share would count twice.
	const probeX, probeZ = 0.5137, 0.4709
	var buffers [4][8]point
	strip := clip(buffers[1][:0], clip(buffers[0][:0], t[:], z, row, 1), z, row+1, -1)
	if len(strip) == 0 {
		return
	}
	left, right := rangeOf(strip, x)
	whole := turn(t[0], t[1], t[2])
	for i := max(0, int(left)); i <= min(int(right), len(columns)-1); i++ {
		part := clip(buffers[3][:0], clip(buffers[2][:0], strip, x, float64(i), 1), x, float64(i+1), -1)
		if len(part) == 0 {
			continue
		}
		c := &columns[i]
		c.spans = append(c.spans, newSpan(rangeOf(part, y)))
		probe := point{x: float64(i) + probeX, z: row + probeZ}
		// These are the probe's barycentric coordinates. For an upright triangle they are not all positive.
		u, v := turn(probe, t[1], t[2])/whole, turn(t[0], probe, t[2])/whole
		if w := 1 - u - v; u >= 0 && v >= 0 && w >= 0 {
			c.crossings = append(c.crossings, newCrossing(u*t[0][y]+v*t[1][y]+w*t[2][y], whole < 0))
		}
	}
}

// clip appends the part of a convex polygon that is at or above a limit on one axis or, with a sign of -1, at or below it.
func clip(out, polygon []point, axis int, limit, sign float64) []point {
	for i := range polygon {
		a, b := &polygon[i], &polygon[0]
		if i+1 < len(polygon) {
			b = &polygon[i+1]
		}
		da, db := (a[axis]-limit)*sign, (b[axis]-limit)*sign
		if da >= 0 {
			out = append(out, *a)
		}
		if da*db < 0 {
			s := da / (da - db)
			out = append(out, point{a[x] + (b[x]-a[x])*s, a[y] + (b[y]-a[y])*s, a[z] + (b[z]-a[z])*s})
		}
	}
	return out
}

func rangeOf(polygon []point, axis int) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for i := range polygon {
		low, high = min(low, polygon[i][axis]), max(high, polygon[i][axis])
	}
	return low, high
}

// appendRow encodes a row's columns, and empties them.
func (p *Plan) appendRow(columns []column) {
	for i := range columns {
		columns[i].fill()
		columns[i].merge()
	}
	put := func(n int) { p.Columns = binary.LittleEndian.AppendUint16(p.Columns, uint16(n)) }
	for len(columns) > 0 {
		spans, run := columns[0].spans, 0
		for ; run < len(columns) && slices.Equal(columns[run].spans, spans); run++ {
			columns[run] = column{columns[run].spans[:0], columns[run].crossings[:0]}
		}
		put(run)
		put(len(spans))
		for _, s := range spans {
			put(s.bottom())
			put(s.top())
		}
		columns = columns[run:]
	}
}

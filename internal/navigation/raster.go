package navigation

import "math"

// fragment is the part of one triangle that lies in one column.
type fragment struct {
	low, high float32
	rise      float32 // of the triangle over a cell's width; steep if it cannot be stood on
	next      int32   // in the same column
	footprint footprint
}

const steep = -1

// raster is a level's triangles, cut up by column.
type raster struct {
	grid      *Grid
	heads     []int32 // by column: its latest fragment
	fragments []fragment
}

// point is a vertex whose X and Z are in cells from the grid's corner.
type point [3]float64

const axisX, axisY, axisZ = 0, 1, 2

// add cuts up a triangle. Every column that it touches gets a fragment, so a wall with no
// thickness leaves no gap.
func (r *raster) add(t [3]vec3) {
	g := r.grid
	var corners [3]point
	for i, v := range t {
		corners[i] = point{float64((v.X - g.minX) / g.size), float64(v.Y), float64((v.Z - g.minZ) / g.size)}
	}
	rise := float32(steep)
	normal := t[1].Sub(t[0]).Cross(t[2].Sub(t[0]))
	slope := math.Atan2(math.Hypot(float64(normal.X), float64(normal.Z)), float64(abs(normal.Y)))
	if normal.Y != 0 && slope <= float64(g.agent.MaxSlope)+1e-4 {
		rise = g.size * float32(math.Tan(slope))
	}

	var scratch, rowBuffer, pieceBuffer [12]point
	low, high := extent(corners[:])
	for z := int(low[axisZ]); z <= int(high[axisZ]); z++ {
		row := clip(rowBuffer[:0], clip(scratch[:0], corners[:], axisZ, float64(z), 1), axisZ, float64(z+1), -1)
		if len(row) == 0 {
			continue
		}
		left, right := extent(row)
		for x := int(left[axisX]); x <= int(right[axisX]); x++ {
			piece := clip(pieceBuffer[:0], clip(scratch[:0], row, axisX, float64(x), 1), axisX, float64(x+1), -1)
			if len(piece) > 0 {
				r.insert(x, z, piece, rise)
			}
		}
	}
}

func (r *raster) insert(x, z int, piece []point, rise float32) {
	low, high := extent(piece)
	outline := emptyFootprint
	for _, p := range piece {
		outline.include(footprintAt(float32(p[axisX]-float64(x)), float32(p[axisZ]-float64(z))))
	}
	head := &r.heads[z*r.grid.width+x]
	r.fragments = append(r.fragments, fragment{
		low: float32(low[axisY]), high: float32(high[axisY]), rise: rise, next: *head,
		footprint: outline,
	})
	*head = int32(len(r.fragments) - 1)
}

// clip appends the part of a convex polygon that is at or above a bound, or with a sign of -1 at
// or below it.
func clip(into, polygon []point, axis int, bound, sign float64) []point {
	for i, a := range polygon {
		b := polygon[0]
		if i+1 < len(polygon) {
			b = polygon[i+1]
		}
		da, db := (a[axis]-bound)*sign, (b[axis]-bound)*sign
		if da >= 0 {
			into = append(into, a)
		}
		if da*db < 0 {
			t := da / (da - db)
			cut := point{a[0] + (b[0]-a[0])*t, a[1] + (b[1]-a[1])*t, a[2] + (b[2]-a[2])*t}
			cut[axis] = bound
			into = append(into, cut)
		}
	}
	return into
}

func extent(polygon []point) (low, high point) {
	low, high = polygon[0], polygon[0]
	for _, p := range polygon[1:] {
		for axis, v := range p {
			if v < low[axis] {
				low[axis] = v
			} else if v > high[axis] {
				high[axis] = v
			}
		}
	}
	return low, high
}

// obstacle returns the footprint of what a column holds between two heights. If it holds nothing
// there, the obstacle is a drop or a slope, and fills the column.
func (r *raster) obstacle(x, z int, low, high float32) footprint {
	all := emptyFootprint
	for i := r.heads[z*r.grid.width+x]; i != none; i = r.fragments[i].next {
		if f := &r.fragments[i]; f.high > low && f.low < high {
			all.include(f.footprint)
		}
	}
	if all == emptyFootprint {
		return wholeFootprint
	}
	return all
}

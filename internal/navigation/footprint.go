package navigation

// footprint is an octagon round what a column holds, as seen from above. It lets a wall keep its
// true place within the column, so that a doorway loses little of its width. The bounds are along
// the axes that project gives.
type footprint struct{ low, high [4]uint8 }

var (
	emptyFootprint = footprint{low: [4]uint8{255, 255, 255, 255}}
	wholeFootprint = footprint{high: [4]uint8{255, 255, 255, 255}}
)

// project takes a point, in cells from a column's corner, onto X, Z and the two diagonals. The
// column spans 0 to 255 on each.
func project(x, z float32) [4]float32 {
	return [4]float32{255 * x, 255 * z, 255 * (x + z) / 2, 255 * (x - z + 1) / 2}
}

func footprintAt(x, z float32) (f footprint) {
	for axis, v := range project(x, z) {
		f.low[axis] = uint8(v + 0.5)
	}
	f.high = f.low
	return f
}

func (f *footprint) include(other footprint) {
	for axis := range f.low {
		f.low[axis], f.high[axis] = min(f.low[axis], other.low[axis]), max(f.high[axis], other.high[axis])
	}
}

// within reports whether a point may be less than a reach away. Both are in cells.
func (f *footprint) within(x, z, reach float32) bool {
	var gap [4]float32
	for axis, v := range project(x, z) {
		gap[axis] = max(float32(f.low[axis])-v, v-float32(f.high[axis]), 0) / 255
	}
	// A unit along a diagonal is √2 cells long.
	return max(gap[0]*gap[0]+gap[1]*gap[1], 2*(gap[2]*gap[2]+gap[3]*gap[3])) < reach*reach
}

package grid

import "github.com/tickwire/tickwire/components"

// slack widens a segment by a sliver of a cell, so that rounding never loses a box that it grazes.
const slack = 1.0 / 1024

// Along appends to into the id of every box that comes within pad of a segment, each once, and
// perhaps of others nearby. Its cost follows the segment's length, not its bounding box.
func (g *Grid) Along(from, to components.Vec3, pad float32, into []int32) []int32 {
	s := segment{
		x: g.inCells(from.X), dx: g.inCells(to.X) - g.inCells(from.X),
		z: g.inCells(from.Z), dz: g.inCells(to.Z) - g.inCells(from.Z),
		pad: max(g.inCells(pad), 0) + slack,
	}
	bounds := g.cover(from, to, s.pad)
	// At the edge, cells no longer say where things are, and the numbers may not be finite.
	if bounds.x.reachesEdge() || bounds.z.reachesEdge() || s.dz == 0 {
		return g.within(bounds, into)
	}
	into = g.begin(into)
	if walked := (bounds.x.length() + bounds.z.length()) * (1 + 2*s.pad); walked > float64(len(g.boxes)) {
		for i := range g.boxes {
			if b := &g.boxes[i]; b.cells.overlaps(bounds) && b.cells.x.overlaps(s.across(b.cells.z)) {
				into = append(into, b.id)
			}
		}
		return into
	}
	for z := bounds.z.first; z <= bounds.z.last; z++ {
		into = g.appendRow(s.across(span{z, z}), z, into)
	}
	return into
}

// segment is measured in cells. Its dz is not 0.
type segment struct{ x, z, dx, dz, pad float64 }

// across returns the columns that the padded segment covers while it is in the given rows.
func (s segment) across(rows span) span {
	return between(s.xAt(float64(rows.first)-s.pad), s.xAt(float64(rows.last)+1+s.pad), s.pad)
}

// xAt returns the x of the segment's point that is nearest to a given z.
func (s segment) xAt(z float64) float64 { return s.x + s.dx*min(max((z-s.z)/s.dz, 0), 1) }

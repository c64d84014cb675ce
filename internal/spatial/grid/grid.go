// Package grid is a spatial hash on the XZ plane, made to be rebuilt every tick. It finds
// candidates, which the caller then tests exactly. Y is ignored.
//
// Once warm it allocates nothing, and the same calls always give the same results in the same order.
package grid

import "github.com/tickwire/tickwire/components"

// maxCellsPerBox bounds the work and memory of one Add. A box that covers more cells is kept
// apart, and every query returns it.
const maxCellsPerBox = 256

// Grid holds boxes by the cells that they cover. Call Reset before first use. Queries write to the
// grid, so only one goroutine at a time may use it.
type Grid struct {
	cell    float64
	boxes   []box
	huge    []int32 // ids
	entries []entry
	buckets []int32 // each the first link of a chain; a power of two long
	query   uint64  // counts queries, to mark the boxes that the present one has returned
}

type box struct {
	id       int32
	cells    rect
	returned uint64
}

// entry puts a box in a cell. A link is an entry's index plus one, so that 0 ends a chain.
type entry struct {
	x, z int32
	box  int32
	next int32
}

// Reset empties the grid and sets the width of its cells, which is best near the size of a usual
// query. A width that is not positive counts as 1.
func (g *Grid) Reset(cell float32) {
	g.cell = 1
	if cell > 0 {
		g.cell = float64(cell)
	}
	g.boxes, g.huge, g.entries = g.boxes[:0], g.huge[:0], g.entries[:0]
	clear(g.buckets)
}

// Add puts in the box between two corners, which are equal for a point. Add each id once.
// A NaN coordinate covers its whole axis.
func (g *Grid) Add(id int32, lo, hi components.Vec3) {
	cells := g.cover(lo, hi, 0)
	if cells.area() > maxCellsPerBox {
		g.huge = append(g.huge, id)
		return
	}
	index := int32(len(g.boxes))
	g.boxes = append(g.boxes, box{id: id, cells: cells})
	for z := cells.z.first; z <= cells.z.last; z++ {
		for x := cells.x.first; x <= cells.x.last; x++ {
			g.insert(entry{x: x, z: z, box: index})
		}
	}
}

func (g *Grid) insert(e entry) {
	if 2*len(g.entries) >= len(g.buckets) {
		g.buckets = make([]int32, max(64, 2*len(g.buckets)))
		for i := range g.entries {
			g.link(i)
		}
	}
	g.entries = append(g.entries, e)
	g.link(len(g.entries) - 1)
}

func (g *Grid) link(i int) {
	e := &g.entries[i]
	first := g.bucket(e.x, e.z)
	e.next, *first = *first, int32(i+1)
}

func (g *Grid) bucket(x, z int32) *int32 {
	hash := uint64(x)*0x9E3779B97F4A7C15 + uint64(z)*0xC2B2AE3D27D4EB4F
	return &g.buckets[int(hash>>33)&(len(g.buckets)-1)]
}

// Query appends to into the id of every box that touches the box between two corners, each once,
// and perhaps of others nearby.
func (g *Grid) Query(lo, hi components.Vec3, into []int32) []int32 {
	return g.within(g.cover(lo, hi, 0), into)
}

func (g *Grid) within(cells rect, into []int32) []int32 {
	into = g.begin(into)
	// Past this size it is quicker to try every box than to look in every cell.
	if cells.area() > float64(len(g.boxes)) {
		for i := range g.boxes {
			if b := &g.boxes[i]; b.cells.overlaps(cells) {
				into = append(into, b.id)
			}
		}
		return into
	}
	for z := cells.z.first; z <= cells.z.last; z++ {
		into = g.appendRow(cells.x, z, into)
	}
	return into
}

func (g *Grid) begin(into []int32) []int32 {
	g.query++
	return append(into, g.huge...)
}

// appendRow appends the boxes in some cells of row z that this query has not yet returned.
func (g *Grid) appendRow(xs span, z int32, into []int32) []int32 {
	for x := xs.first; x <= xs.last; x++ {
		for link := *g.bucket(x, z); link != 0; {
			e := &g.entries[link-1]
			link = e.next
			if e.x != x || e.z != z {
				continue
			}
			if b := &g.boxes[e.box]; b.returned != g.query {
				b.returned = g.query
				into = append(into, b.id)
			}
		}
	}
	return into
}

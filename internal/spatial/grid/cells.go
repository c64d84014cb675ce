package grid

import (
	"math"

	"github.com/tickwire/tickwire/components"
)

// maxCell keeps cell numbers, and loops over them, clear of overflow. Whatever lies further out
// shares the outermost cells.
const maxCell = 1 << 30

// span is a run of cells on one axis, including both ends.
type span struct{ first, last int32 }

// rect is a block of cells.
type rect struct{ x, z span }

// cover returns the cells under the box between two corners, grown by pad cells.
func (g *Grid) cover(a, b components.Vec3, pad float64) rect {
	return rect{
		x: between(g.inCells(a.X), g.inCells(b.X), pad),
		z: between(g.inCells(a.Z), g.inCells(b.Z), pad),
	}
}

func (g *Grid) inCells(length float32) float64 { return float64(length) / g.cell }

func between(a, b, pad float64) span {
	lo, hi := min(a, b)-pad, max(a, b)+pad
	if math.IsNaN(lo) || math.IsNaN(hi) {
		return span{-maxCell, maxCell}
	}
	return span{cellAt(lo), cellAt(hi)}
}

func cellAt(v float64) int32 { return int32(math.Floor(min(max(v, -maxCell), maxCell))) }

func (s span) length() float64 { return float64(s.last) - float64(s.first) + 1 }

func (s span) overlaps(t span) bool { return s.first <= t.last && t.first <= s.last }

func (s span) reachesEdge() bool { return s.first == -maxCell || s.last == maxCell }

func (r rect) area() float64 { return r.x.length() * r.z.length() }

func (r rect) overlaps(s rect) bool { return r.x.overlaps(s.x) && r.z.overlaps(s.z) }

// Package floorplan reduces a level to what a page needs to draw it from above, cut at any height.
//
// A plan is a grid of columns. Each column lists the spans of height in which there is something solid.
// So a plan's size depends on the grid, and not on the number of triangles.
package floorplan

import (
	"math"
	"sync"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys/schema"
)

// A level that is past one of these limits gets a coarser grid.
const (
	// maxSide is the columns along the longer side, which is about one for each pixel and a half of a page.
	maxSide = 512
	// maxBytes bounds Plan.Columns, and with it the page's size and the time to paint the plan.
	maxBytes = 2 << 20
	// maxCover bounds the time to make a plan. It counts the columns that triangles reach beyond their
	// first, and is enough for 32 surfaces that each cover the whole grid.
	maxCover = 32 * maxSide * maxSide
)

// Plan is a level as topdown/plan.js reads it. It is in the level's own space.
type Plan struct {
	// X, Y and Z are the grid's least corner.
	X float64 `json:"x"`
	Y float64 `json:"y"`
	Z float64 `json:"z"`
	// Cell is a column's width, and Step is the unit of the spans' heights above Y.
	Cell float64 `json:"cell"`
	Step float64 `json:"step"`
	// Width counts the columns along X, and Depth those along Z.
	Width int `json:"width"`
	Depth int `json:"depth"`
	// Columns is runs of equal columns, row by row, in little-endian 16-bit numbers: the run's length,
	// the number of spans, and each span's bottom and top, from the lowest span up.
	Columns []byte `json:"columns"`
}

// New makes the plan of some triangles.
func New(triangles [][3]components.Vec3) *Plan {
	if len(triangles) == 0 {
		return &Plan{Cell: 1, Step: 1, Columns: []byte{}}
	}
	extent := measure(triangles)
	for side := maxSide; ; side = side * 3 / 4 {
		p := extent.grid(side)
		// A single column's spans always fit.
		if (side == 1 || extent.cover(p.Cell) <= maxCover) && p.rasterize(triangles) {
			return p
		}
	}
}

// Levels gives the plans of a game's levels, by their hashes. Each is made when it is first asked for.
type Levels map[string]func() *Plan

// Of returns the levels that a game has declared.
func Of(s *schema.Schema) Levels {
	levels := Levels{}
	for _, kind := range registry.Of(s).Kinds {
		if l := kind.Level; l != nil {
			levels[l.Hash] = sync.OnceValue(func() *Plan { return New(l.Triangles) })
		}
	}
	return levels
}

// extent is the box round some triangles, and their sizes as seen from above.
type extent struct {
	low, high point
	// area sums the triangles' areas, and reach their lengths along X and along Z.
	area, reach float64
}

func measure(triangles [][3]components.Vec3) extent {
	first := pointOf(triangles[0][0])
	e := extent{low: first, high: first}
	for _, t := range triangles {
		a, b, c := pointOf(t[0]), pointOf(t[1]), pointOf(t[2])
		for axis := range a {
			low, high := min(a[axis], b[axis], c[axis]), max(a[axis], b[axis], c[axis])
			e.low[axis], e.high[axis] = min(e.low[axis], low), max(e.high[axis], high)
			if axis != y {
				e.reach += high - low
			}
		}
		e.area += math.Abs(turn(a, b, c)) / 2
	}
	return e
}

// cover estimates what maxCover bounds.
func (e extent) cover(cell float64) float64 { return e.area/(cell*cell) + e.reach/cell }

// grid returns an empty plan with at most side columns each way.
func (e extent) grid(side int) *Plan {
	const leastLength, stepsPerCell = 0.001, 8
	wide, deep := e.high[x]-e.low[x], e.high[z]-e.low[z]
	// With half a column to spare, the far edge lies inside the last column.
	cell := max(wide, deep, leastLength) / (float64(side) - 0.5)
	return &Plan{
		X: e.low[x], Y: e.low[y], Z: e.low[z], Width: int(wide/cell) + 1, Depth: int(deep/cell) + 1,
		Cell: cell, Step: max(cell/stepsPerCell, (e.high[y]-e.low[y])/math.MaxUint16),
	}
}

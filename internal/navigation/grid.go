// Package navigation finds ways through a level for many walkers at once.
//
// A [Grid] divides the level into square columns. A column has one cell for each floor that passes
// through it, and a cell is linked to the neighbours that an agent can step to. A [Planner] holds
// what changes in a match: doors and goals. Each [Goal] has a field of distances, which is searched
// a few cells at a time and shared by all who walk there.
package navigation

import (
	"iter"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/spatial"
)

type vec3 = components.Vec3

// Agent is the shape and the abilities of whoever uses a grid. MaxSlope is in radians.
type Agent struct {
	Radius, Height, StepHeight, MaxSlope float32
}

// none stands for no cell.
const none int32 = -1

// Directions 0 to 3 are the sides of a cell. Direction 4+d is the diagonal between sides d and d+1.
const (
	east = iota
	north
	west
	south
)

var sides = [4]struct{ x, z int }{east: {1, 0}, north: {0, 1}, west: {-1, 0}, south: {0, -1}}

// cell is a piece of floor with head room above it.
type cell struct {
	links      [4]int32 // by side; links go both ways, and never through a wall
	y, ceiling float32
	x, z       uint16
	// walkable is false within the agent's radius of a wall or a drop. Such cells are kept so
	// that a point in one can be led to a walkable cell on its own side of the wall.
	walkable bool
	moves    uint8 // a bit for each direction in which an agent may leave
	corner   bool  // shortest ways can bend here
}

// Grid is where an agent can stand in a level. It never changes, so matches may share it.
type Grid struct {
	agent        Agent
	size         float32 // of a cell's side
	minX, minZ   float32
	width, depth int
	first        []int32 // by column: where it starts in stacked. One more entry ends the last column.
	stacked      []int32 // the cells, column by column and from the bottom up
	cells        []cell
	mesh         *spatial.Mesh // tells which side of a wall a point is on, where a column has both
}

// column returns the range of stacked for a place, which is empty outside the grid.
func (g *Grid) column(x, z int) (first, end int32) {
	if x < 0 || z < 0 || x >= g.width || z >= g.depth {
		return 0, 0
	}
	return g.first[z*g.width+x], g.first[z*g.width+x+1]
}

// centre returns the middle of a cell, on the floor.
func (g *Grid) centre(i int32) vec3 {
	c := &g.cells[i]
	return vec3{X: g.minX + (float32(c.x)+0.5)*g.size, Y: c.y, Z: g.minZ + (float32(c.z)+0.5)*g.size}
}

// neighbour returns the cell in a direction that is among a cell's moves.
func (g *Grid) neighbour(i int32, direction uint32) int32 {
	next := g.cells[i].links[direction&3]
	if direction >= 4 {
		next = g.cells[next].links[(direction+1)&3]
	}
	return next
}

// offset returns how many columns lie between two cells, along each axis.
func (g *Grid) offset(from, to int32) (dx, dz int) {
	a, b := &g.cells[from], &g.cells[to]
	return int(b.x) - int(a.x), int(b.z) - int(a.z)
}

// floorTolerance is how far, in metres, a cell of a rectangle may lie above or below its first.
const floorTolerance = 0.25

// Floor yields the walkable cells, joined into nearly flat rectangles, as the least and the
// greatest corner of each.
func (g *Grid) Floor() iter.Seq2[vec3, vec3] {
	return func(yield func(low, high vec3) bool) {
		taken := make([]bool, len(g.cells))
		for _, i := range g.stacked {
			if g.cells[i].walkable && !taken[i] && !yield(g.rectangle(i, taken)) {
				return
			}
		}
	}
}

// rectangle takes the longest row that starts at a cell, and then as many like rows as follow it.
func (g *Grid) rectangle(start int32, taken []bool) (low, high vec3) {
	run := func(i int32, limit int) (n int) {
		for ; n < limit && i != none; i = g.cells[i].links[east] {
			if c := &g.cells[i]; taken[i] || !c.walkable || abs(c.y-g.cells[start].y) > floorTolerance {
				break
			}
			n++
		}
		return n
	}
	low, high = g.centre(start), g.centre(start)
	width := run(start, g.width)
	for row := start; run(row, width) == width; row = g.cells[row].links[north] {
		for i, n := row, 0; n < width; i, n = g.cells[i].links[east], n+1 {
			taken[i] = true
			p := g.centre(i)
			low.Y, high = min(low.Y, p.Y), vec3{X: p.X, Y: max(high.Y, p.Y), Z: p.Z}
		}
	}
	half := vec3{X: g.size / 2, Z: g.size / 2}
	return low.Sub(half), high.Add(half)
}

func abs[T int | float32](v T) T { return max(v, -v) }

package navigation

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tickwire/tickwire/internal/spatial"
)

const (
	// maxCells bounds both a grid's columns and its cells. It covers 350 m by 350 m for a
	// radius of 0.4, for which a grid takes about 170 MB. A larger level is refused.
	maxCells = 1 << 22
	// maxSide is the most columns along one axis: a cell's coordinates have 16 bits.
	maxSide = math.MaxUint16
	// maxFragments bounds the time and the memory of a build, at 24 bytes each. A level whose
	// triangles would be cut into more is refused before any is cut.
	maxFragments = 1 << 24

	// stairCellSize, in metres, is less than the tread of any ordinary stair, so that neighbouring
	// cells are at most one step apart. Only a giant, whose radius is eight of them, gets larger cells.
	stairCellSize = 0.2
	// cellPerRadius is the largest that a cell may be. A doorway needs a cell's width to spare, and
	// this lets an agent of radius 0.4 through one of 1 m.
	cellPerRadius = 0.44
	// slack, in metres, absorbs rounding in heights.
	slack = 1e-3
)

// Build finds where an agent can stand among triangles, which are solid from both sides.
// The agent must make sense, as systems.Mover.Check has it.
func Build(triangles [][3]vec3, w Agent) (*Grid, error) {
	g := &Grid{agent: w, size: min(max(stairCellSize, w.Radius/8), w.Radius*cellPerRadius)}
	// A mover keeps a gap between itself and all that it touches.
	g.agent.Radius += spatial.Skin
	g.agent.Height += 2 * spatial.Skin
	fragments, err := g.measure(triangles)
	if err != nil {
		return nil, err
	}
	r := &raster{grid: g, heads: slices.Repeat([]int32{none}, g.width*g.depth), fragments: make([]fragment, 0, fragments)}
	for _, t := range triangles {
		r.add(t)
	}
	climbs, err := g.findCells(r)
	if err != nil {
		return nil, err
	}
	g.link(climbs)
	g.erode(r)
	if !slices.ContainsFunc(g.cells, func(c cell) bool { return c.walkable }) {
		return nil, fmt.Errorf("the level has no floor with room for a mover of Radius %g and Height %g", w.Radius, w.Height)
	}
	g.findMoves()
	g.regroup()
	g.mesh = spatial.NewMesh(triangles)
	return g, nil
}

// measure places the grid over the triangles, and estimates how many fragments they make.
func (g *Grid) measure(triangles [][3]vec3) (int, error) {
	if len(triangles) == 0 {
		return 0, errors.New("the level has no triangles")
	}
	low, high := triangles[0][0], triangles[0][0]
	size, fragments := float64(g.size), 0.0
	for i, t := range triangles {
		if !spatial.Finite(t[0]) || !spatial.Finite(t[1]) || !spatial.Finite(t[2]) {
			return 0, fmt.Errorf("triangle %d has a corner that is not finite", i)
		}
		a := vec3{X: min(t[0].X, t[1].X, t[2].X), Z: min(t[0].Z, t[1].Z, t[2].Z)}
		b := vec3{X: max(t[0].X, t[1].X, t[2].X), Z: max(t[0].Z, t[1].Z, t[2].Z)}
		low, high = vec3{X: min(low.X, a.X), Z: min(low.Z, a.Z)}, vec3{X: max(high.X, b.X), Z: max(high.Z, b.Z)}
		area := float64(abs(t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Y)) / 2
		fragments += area/size/size + float64(b.X-a.X+b.Z-a.Z)/size + 1
	}
	// A border of empty columns gives every cell four neighbouring columns.
	g.minX, g.minZ = low.X-1.5*g.size, low.Z-1.5*g.size
	width, depth := float64((high.X-g.minX)/g.size)+3, float64((high.Z-g.minZ)/g.size)+3
	if !(width*depth <= maxCells && max(width, depth) <= maxSide) {
		return 0, fmt.Errorf("the level is too large: %g m by %g m needs %.0f by %.0f cells of %g m (the limit is %d cells, and %d a side): "+
			"cut the ground down, or give what lies far out the extra \"collision\": false",
			high.X-low.X, high.Z-low.Z, width, depth, g.size, maxCells, maxSide)
	}
	if low.X-g.minX < 1.25*g.size || low.Z-g.minZ < 1.25*g.size {
		return 0, fmt.Errorf("the level is too far from the origin for cells of %g m: it starts at X %g, Z %g", g.size, low.X, low.Z)
	}
	if fragments > maxFragments {
		return 0, fmt.Errorf("the level has too much surface: cells of %g m cut it into about %.0f pieces (the limit is %d)",
			g.size, fragments, maxFragments)
	}
	g.width, g.depth = int(width), int(depth)
	return int(fragments * 1.05), nil
}

// findCells makes a cell on top of each run of touching fragments that has a floor and head room.
// It returns how great a difference in height an agent can cross to or from each cell.
func (g *Grid) findCells(r *raster) (climbs []float32, err error) {
	g.first = make([]int32, len(r.heads)+1)
	g.cells = make([]cell, 0, len(r.heads))
	var stack []fragment
	for column, head := range r.heads {
		stack = stack[:0]
		for i := head; i != none; i = r.fragments[i].next {
			stack = append(stack, r.fragments[i])
		}
		slices.SortFunc(stack, func(a, b fragment) int { return cmp.Compare(a.low, b.low) })

		top, floor, climb := float32(-math.MaxFloat32), float32(-math.MaxFloat32), g.agent.StepHeight
		for i, f := range stack {
			top = max(top, f.high)
			if f.rise != steep {
				floor, climb = max(floor, f.high), max(climb, f.rise)
			}
			ceiling := float32(math.MaxFloat32)
			if i+1 < len(stack) {
				ceiling = stack[i+1].low
			}
			if ceiling-top < g.agent.Height-slack {
				continue
			}
			if top-floor <= g.agent.StepHeight+slack {
				g.cells = append(g.cells, cell{
					links: [4]int32{none, none, none, none}, y: top, ceiling: ceiling, walkable: true,
					x: uint16(column % g.width), z: uint16(column / g.width),
				})
				climbs = append(climbs, climb)
			}
			climb = g.agent.StepHeight
		}
		if len(g.cells) > maxCells {
			return nil, fmt.Errorf("the level is too large: its floors need more than %d cells of %g m", maxCells, g.size)
		}
		g.first[column+1] = int32(len(g.cells))
	}
	return climbs, nil
}

// link joins neighbours that are within a step of each other and share enough head room.
func (g *Grid) link(climbs []float32) {
	for i := range g.cells {
		a := &g.cells[i]
		for _, side := range [...]int{east, north} {
			first, end := g.column(int(a.x)+sides[side].x, int(a.z)+sides[side].z)
			for j := first; j < end && g.cells[j].y < a.ceiling && a.links[side] == none; j++ {
				b := &g.cells[j]
				if b.links[side+2] == none && abs(a.y-b.y) <= max(climbs[i], climbs[j])+slack &&
					min(a.ceiling, b.ceiling)-max(a.y, b.y) >= g.agent.Height-slack {
					a.links[side], b.links[side+2] = j, int32(i)
				}
			}
		}
	}
}

// findMoves allows a diagonal only where both ways round it are walkable.
func (g *Grid) findMoves() {
	step := func(i int32, side int) int32 {
		if i == none || !g.cells[i].walkable {
			return none
		}
		// Erosion leaves only cells that have all their links.
		if j := g.cells[i].links[side&3]; g.cells[j].walkable {
			return j
		}
		return none
	}
	for i := range g.cells {
		c := &g.cells[i]
		for side := range sides {
			a, b := step(int32(i), side), step(int32(i), side+1)
			if a == none {
				continue
			}
			c.moves |= 1 << side
			if diagonal := step(a, side+1); diagonal != none && diagonal == step(b, side) {
				c.moves |= 1 << (4 + side)
			} else if b != none {
				c.corner = true
			}
		}
	}
}

package navigation

// tileSide is the width, in cells, of the squares that are kept together in memory.
const tileSide = 8

// regroup renumbers the cells so that those which are near on foot are near in memory. Searches
// and walks are bound by cache misses, and column order puts each row far from the next.
func (g *Grid) regroup() {
	g.stacked = make([]int32, len(g.cells))
	for i := range g.stacked {
		g.stacked[i] = none
	}
	cells := make([]cell, 0, len(g.cells))
	take := func(i int32) {
		g.stacked[i], cells = int32(len(cells)), append(cells, g.cells[i])
	}
	for i := range int32(len(g.cells)) {
		if g.stacked[i] != none {
			continue
		}
		x, z, n := g.cells[i].x/tileSide, g.cells[i].z/tileSide, len(cells)
		for take(i); n < len(cells); n++ {
			for _, j := range cells[n].links {
				if j != none && g.stacked[j] == none && g.cells[j].x/tileSide == x && g.cells[j].z/tileSide == z {
					take(j)
				}
			}
		}
	}
	for i := range cells {
		for side, j := range cells[i].links {
			if j != none {
				cells[i].links[side] = g.stacked[j]
			}
		}
	}
	g.cells = cells
}

package navigation

import "math"

// erode marks the cells in which an agent does not fit.
func (g *Grid) erode(r *raster) {
	f := flood{cells: g.cells, seen: make([]int32, len(g.cells))}
	reach := g.agent.Radius / g.size
	for i := range int32(len(g.cells)) {
		c, raised := &g.cells[i], false
		for side, link := range c.links {
			if link != none {
				raised = raised || g.cells[link].y < c.y-slack
				continue
			}
			x, z := int(c.x)+sides[side].x, int(c.z)+sides[side].z
			obstacle := r.obstacle(x, z, c.y+g.agent.StepHeight+slack, c.y+g.agent.Height)
			for _, j := range f.from(i, func(near *cell) bool {
				return obstacle.within(float32(int(near.x)-x)+0.5, float32(int(near.z)-z)+0.5, reach)
			}) {
				g.cells[j].walkable = false
			}
		}
		if raised && c.walkable {
			c.walkable = g.headFits(i, &f)
		}
	}
}

// headFits reports whether an agent on a step or a slope clears the ceilings around it. The capsule
// must pass between the step's edge and each ceiling, with a round end against each, so a ceiling
// matters up to a diameter away.
func (g *Grid) headFits(i int32, f *flood) bool {
	c, diameter, fits := &g.cells[i], 2*g.agent.Radius, true
	f.from(i, func(near *cell) bool {
		dx, dz := float32(int(near.x)-int(c.x))*g.size, float32(int(near.z)-int(c.z))*g.size
		dome := diameter*diameter - dx*dx - dz*dz
		if dome > 0 && near.ceiling < c.y+g.agent.Height-diameter+float32(math.Sqrt(float64(dome))) {
			fits = false
		}
		return fits && dome > 0
	})
	return fits
}

// flood spreads along links, and so stays on one floor and one side of a wall.
type flood struct {
	cells []cell
	seen  []int32 // by cell: the last pass that tried it
	pass  int32
	found []int32
}

// from returns a start and the cells that are joined to it through accepted ones. The result is
// good until the next call.
func (f *flood) from(start int32, accept func(*cell) bool) []int32 {
	f.pass++
	f.seen[start], f.found = f.pass, append(f.found[:0], start)
	for n := 0; n < len(f.found); n++ {
		for _, j := range f.cells[f.found[n]].links {
			if j != none && f.seen[j] != f.pass {
				f.seen[j] = f.pass
				if accept(&f.cells[j]) {
					f.found = append(f.found, j)
				}
			}
		}
	}
	return f.found
}

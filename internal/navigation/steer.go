package navigation

import "math"

const (
	// lookAhead, in cells, bounds the cost of steering one agent.
	lookAhead = 32
	// nearCorner, in cells, is where an agent stops aiming at a corner and looks round it.
	nearCorner = 3
)

// Status says whether there is a way to a goal.
type Status uint8

// The statuses.
const (
	Searching Status = iota
	Found
	Unreachable
)

// Next returns a point on the way to the goal that an agent can go straight to.
func (g *Goal) Next(from vec3) (vec3, bool) {
	t := g.planner
	at, ok := t.locate(from)
	if !ok || !g.hasPlaces() {
		return vec3{}, false
	}
	to, ok := g.inSight(at)
	if !ok {
		to.cell = g.ahead(at.cell)
		if to.cell == none {
			return vec3{}, false
		}
		to.point = t.centre(to.cell)
	}
	if t.astray(from, at) {
		return at.point, true
	}
	return to.point, true
}

// astray reports whether an agent is so far from its place that it must go there first.
func (g *Grid) astray(from vec3, at place) bool {
	return flatSquared(from, at.point) > 2.25*g.size*g.size
}

// Path appends the corners of the way to the goal, and then its end.
func (g *Goal) Path(from vec3, into []vec3) ([]vec3, bool) {
	t := g.planner
	at, ok := t.locate(from)
	if !ok || !g.hasPlaces() {
		return into, false
	}
	path := into
	if t.astray(from, at) {
		path = append(path, at.point)
	}
	for corner := at.cell; ; {
		to, last := g.inSight(at)
		if !last {
			to.cell = g.ahead(at.cell)
			if to.cell == none {
				return into, false
			}
			to.point, last = t.centre(to.cell), g.field.marks[to.cell].cost() == goalCost
		}
		if corner != at.cell && t.walk(corner, to.cell, math.MaxInt) != to.cell {
			path, corner = append(path, at.point), at.cell
		}
		if last {
			return append(path, to.point), true
		}
		at = to
	}
}

// Distance returns the length of the way over the grid, as seen from above.
func (g *Goal) Distance(from vec3) (float32, Status) {
	at, ok := g.planner.locate(from)
	if !ok || !g.hasPlaces() {
		return 0, Unreachable
	}
	if to, ok := g.inSight(at); ok {
		return float32(math.Sqrt(float64(flatSquared(from, to.point)))), Found
	}
	f := &g.field
	if g.ahead(at.cell) != none {
		return float32(f.marks[at.cell].cost()-goalCost) * g.planner.size / sideCost, Found
	}
	if f.marks == nil || f.doorChanges != g.doorChanges {
		return 0, Searching
	}
	// The field covers all that is joined to its places. It speaks for points that have moved
	// since, as long as they are still inside it.
	for _, to := range g.places {
		if f.marks[to.cell].cost() == 0 {
			return 0, Searching
		}
	}
	return 0, Unreachable
}

// inSight returns the nearest of the goal's present places, if it is a short, straight walk away.
// That needs no field, so an agent that is close follows a moving goal without delay.
func (g *Goal) inSight(from place) (place, bool) {
	t := g.planner
	best, least := place{cell: none}, lookAhead*t.size*lookAhead*t.size
	for _, to := range g.places {
		gap := to.point.Sub(from.point)
		if d := gap.Dot(gap); d < least {
			best, least = to, d
		}
	}
	return best, best.cell != none && t.walk(from.cell, best.cell, math.MaxInt) == best.cell
}

// ahead returns a cell further down the field that is a straight walk from a start. That is the
// start itself at the field's goal, and none outside the field or in front of a door that has shut.
func (g *Goal) ahead(start int32) int32 {
	t, marks := g.planner, g.field.marks
	if marks == nil || marks[start].cost() == 0 {
		return none
	}
	if marks[start].cost() == goalCost {
		return start
	}
	// The field's moves have only eight directions, so aim at the next corner instead. The line must
	// be a shortest way too, or an agent could be sent to and fro.
	corner := marks[start].corner
	if dx, dz := t.offset(start, corner); max(abs(dx), abs(dz)) > nearCorner {
		if end := t.walk(start, corner, lookAhead); end != none && marks[end].cost() != 0 &&
			marks[end].cost()+t.cost(start, end) <= marks[start].cost() {
			return end
		}
	}

	var way [lookAhead / 2]int32
	n := 0
	for i := start; n < len(way) && marks[i].cost() != goalCost; n++ {
		i = t.neighbour(i, marks[i].direction())
		if t.barred(i) {
			break
		}
		way[n] = i
	}
	if n == 0 {
		return none
	}
	for n > 1 && t.walk(start, way[n-1], math.MaxInt) != way[n-1] {
		n /= 2
	}
	return way[n-1]
}

// cost is that of the shortest way between two cells with nothing in between.
func (g *Grid) cost(from, to int32) uint32 {
	dx, dz := g.offset(from, to)
	long, short := max(abs(dx), abs(dz)), min(abs(dx), abs(dz))
	return uint32((long-short)*sideCost + short*diagonalCost)
}

// walk follows links along the line from one cell towards another, for at most a number of cells.
// It returns where it ends, which may be on another floor, or none if a cell was not free.
func (t *terrain) walk(from, to int32, limit int) int32 {
	dx, dz := t.offset(from, to)
	sideX, sideZ := east, north
	if dx < 0 {
		sideX, dx = west, -dx
	}
	if dz < 0 {
		sideZ, dz = south, -dz
	}
	cells, nearDoor := t.cells, t.nearDoor
	lead := dx - dz // above 0 if the line leaves the cell along X first
	for range min(dx+dz, limit) {
		side, change := sideZ, 2*dx
		if lead > 0 {
			side, change = sideX, -2*dz
		}
		lead += change
		from = cells[from].links[side&3]
		if !cells[from].walkable || nearDoor != nil && nearDoor[from] > 0 {
			return none
		}
	}
	return from
}

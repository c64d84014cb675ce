package navigation

import (
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/spatial"
)

// terrain is a grid with the doors that are shut in one match.
type terrain struct {
	*Grid
	shut []*Door
	// By cell: how many shut doors are within the agent's radius, and how many are in the cell
	// itself. Both are nil until there is a door.
	nearDoor, inDoor []uint16
	// doorways holds each cell that a door, shut or open, can bar a move from.
	doorways bitset.Set
}

// free reports whether an agent can stand in a cell now.
func (t *terrain) free(i int32) bool { return t.cells[i].walkable && !t.barred(i) }

func (t *terrain) barred(i int32) bool { return t.nearDoor != nil && t.nearDoor[i] > 0 }

func (t *terrain) holdsDoor(i int32) bool { return t.inDoor != nil && t.inDoor[i] > 0 }

// doorsAllow reports whether one of a cell's moves is clear of shut doors, and cuts the corner of none.
func (t *terrain) doorsAllow(i int32, direction uint32) bool {
	links := &t.cells[i].links
	return !t.barred(t.neighbour(i, direction)) &&
		(direction < 4 || !t.barred(links[direction&3]) && !t.barred(links[(direction+1)&3]))
}

// place is a free cell, and a point on the floor in it.
type place struct {
	cell  int32
	point vec3
}

// Nearest returns a point on the floor, at or near p, where an agent can stand.
func (g *Grid) Nearest(p vec3) (vec3, bool) {
	t := terrain{Grid: g}
	at, ok := t.locate(p)
	return at.point, ok
}

// locate finds the place for a point, which may be at an agent's feet or anywhere above them.
// The place is never beyond a wall or a shut door.
func (t *terrain) locate(p vec3) (place, bool) {
	const margin = visibleReach
	fx, fz := (p.X-t.minX)/t.size, (p.Z-t.minZ)/t.size
	if !spatial.Finite(p) || min(fx, fz) < -margin || fx > float32(t.width+margin) || fz > float32(t.depth+margin) {
		return place{}, false
	}
	x, z := int(fx+margin)-margin, int(fz+margin)-margin
	found := t.support(x, z, p)
	if found != none {
		if c := &t.cells[found]; t.free(found) && int(c.x) == x && int(c.z) == z {
			return place{found, vec3{X: p.X, Y: c.y, Z: p.Z}}, true
		}
		found = t.nearestLinked(found, p)
	}
	if found == none {
		found = t.nearestVisible(x, z, p, 0)
	}
	if found == none { // a point that is exactly on a wall sees nothing until it leaves the wall
		found = t.nearestVisible(x, z, p, slack)
	}
	if found == none {
		return place{}, false
	}
	return place{found, t.centre(found)}, true
}

// below returns the cell in a column whose head room holds a height. A cell has the height of its
// highest point, so feet on a stair or a slope may be somewhat lower.
func (g *Grid) below(x, z int, y float32) int32 {
	// Less than half the height keeps a centre from being taken for feet on the floor above.
	highest := y + min(g.agent.StepHeight+g.size, 0.45*g.agent.Height)
	first, end := g.column(x, z)
	for n := end - 1; n >= first; n-- {
		i := g.stacked[n]
		if c := &g.cells[i]; c.y <= highest && y < c.ceiling {
			return i
		}
	}
	return none
}

// support returns the cell under a point. A capsule can stand on a ledge with its centre just past
// the edge, so a ledge at its feet counts before a floor far below.
func (g *Grid) support(x, z int, p vec3) int32 {
	under := g.below(x, z, p.Y)
	lowest := p.Y - g.agent.Height/2 - g.agent.StepHeight - g.size
	if under == none || g.cells[under].y >= lowest {
		return under
	}
	overhang := 0.8 * g.agent.Radius
	reach := int(overhang/g.size + 0.5)
	for dz := -reach; dz <= reach; dz++ {
		for dx := -reach; dx <= reach; dx++ {
			i := g.below(x+dx, z+dz, p.Y)
			if i == none || g.cells[i].y < lowest {
				continue
			}
			ledge := g.centre(i)
			if flatSquared(ledge, p) < overhang*overhang && !g.wallBetween(p, vec3{X: ledge.X, Y: p.Y, Z: ledge.Z}) {
				return i
			}
		}
	}
	return under
}

// linkedReach is how many cells nearestLinked goes: a whole radius even for the largest agent,
// and a short way out of a gap that is too narrow.
const linkedReach = 15

// nearestLinked returns the free cell that is fewest links from a start, and of those the nearest
// to p.
func (t *terrain) nearestLinked(start int32, p vec3) int32 {
	if t.holdsDoor(start) {
		return none
	}
	if t.free(start) {
		return start
	}
	var seen [2*linkedReach + 1]uint32 // a bit for each column around the start
	var rings [2][8 * linkedReach]int32
	seen[linkedReach] = 1 << linkedReach
	ring, next := append(rings[0][:0], start), rings[1][:0]
	best, least := none, float32(math.MaxFloat32)
	for n := 0; n < linkedReach && best == none; n++ {
		for _, i := range ring {
			for _, j := range t.cells[i].links {
				if j == none || t.holdsDoor(j) {
					continue
				}
				dx, dz := t.offset(start, j)
				row, bit := &seen[dz+linkedReach], uint32(1)<<(dx+linkedReach)
				if *row&bit != 0 {
					continue
				}
				*row |= bit
				if len(next) < cap(next) {
					next = append(next, j)
				}
				if d := flatSquared(t.centre(j), p); d < least && t.free(j) {
					best, least = j, d
				}
			}
		}
		ring, next = next, ring[:0]
	}
	return best
}

// visibleReach is the most cells that nearestVisible looks: four radii of the largest agent.
const visibleReach = 32

// nearestVisible returns the nearest free cell within four radii that is in plain sight of p. It
// serves where links cannot: in a column that a wall or a door shares, and on top of a post.
// Each line of sight ignores walls for the length of skip.
func (t *terrain) nearestVisible(x, z int, p vec3, skip float32) int32 {
	const lift = 0.05 // keeps a line from the feet clear of the floor
	eye := vec3{X: p.X, Y: p.Y + lift, Z: p.Z}
	best, least := none, float32(math.MaxFloat32)
	try := func(dx, dz int) {
		i := t.below(x+dx, z+dz, p.Y)
		if i == none || !t.free(i) {
			return
		}
		to := t.centre(i)
		drop := max(p.Y-to.Y-t.agent.Height/2, 0)
		if d := flatSquared(to, p) + drop*drop; d < least {
			to.Y = max(to.Y, p.Y) + lift
			if !t.doorBetween(eye, to) && !t.wallBetween(eye.Add(to.Sub(eye).Unit().Scale(skip)), to) {
				best, least = i, d
			}
		}
	}
	for r := 1; r <= min(int(4*t.agent.Radius/t.size), visibleReach); r++ {
		if nearest := (float32(r) - 0.5) * t.size; nearest*nearest > least {
			break
		}
		for n := -r; n < r; n++ {
			try(n, -r)
			try(r, n)
			try(-n, r)
			try(-r, -n)
		}
	}
	return best
}

func (g *Grid) wallBetween(from, to vec3) bool {
	ray, _ := spatial.NewSweep(from, to, vec3{}, 0, 0)
	_, _, hit := ray.HitMesh(g.mesh, &components.Transform{}, ray.Length)
	return hit
}

// flatSquared is the square of the distance between two points, as seen from above.
func flatSquared(a, b vec3) float32 {
	dx, dz := a.X-b.X, a.Z-b.Z
	return dx*dx + dz*dz
}

package navigation

import (
	"fmt"
	"slices"
)

// maxGoals catches goals that are made and never released: each takes 16 bytes a cell.
// Asking for one more panics.
const maxGoals = 256

// Planner holds the doors and the goals of one match.
type Planner struct {
	terrain
	doorChanges uint64
	goals       []*Goal
	turn        int // the goal that is served next
}

// NewPlanner returns a planner with no doors or goals.
func NewPlanner(g *Grid) *Planner { return &Planner{terrain: terrain{Grid: g}} }

// Work searches at most a budget of cells, in equal shares for the goals that need it. It returns
// how many it searched.
func (p *Planner) Work(budget int) (spent int) {
	for spent < budget {
		busy := 0
		for _, g := range p.goals {
			if g.busy() {
				busy++
			}
		}
		if busy == 0 {
			break
		}
		share := max((budget-spent)/busy, 1)
		for n := 0; n < len(p.goals) && spent < budget; n++ {
			p.turn %= len(p.goals)
			if g := p.goals[p.turn]; g.busy() {
				spent += g.work(share)
			}
			p.turn++
		}
	}
	return spent
}

// Goal is one or more points, and the ways to the nearest of them.
type Goal struct {
	planner     *Planner
	points      []vec3
	places      []place // of those points that have one
	doorChanges uint64  // the planner's count when the places were found
	// Walkers follow the last complete field while the next is searched. A search is never
	// abandoned, or a goal that keeps moving would never get a field.
	field    field
	search   search
	released bool
}

// Goal returns a goal that has no points yet.
func (p *Planner) Goal() *Goal {
	if len(p.goals) == maxGoals {
		panic(fmt.Sprintf("level: a pathfinder has more than %d goals (share them, and release those that are no longer used)", maxGoals))
	}
	g := &Goal{planner: p}
	p.goals = append(p.goals, g)
	return g
}

// Set replaces the goal's points. It panics if the goal has been released.
func (g *Goal) Set(points ...vec3) {
	if g.released {
		panic("level: Set on a goal that has been released")
	}
	g.points = append(g.points[:0], points...)
	g.findPlaces()
}

// Release frees the goal's memory, and leaves it without points.
func (g *Goal) Release() {
	p := g.planner
	p.goals = slices.DeleteFunc(p.goals, func(other *Goal) bool { return other == g })
	*g = Goal{planner: p, released: true}
}

func (g *Goal) findPlaces() {
	g.places, g.doorChanges = g.places[:0], g.planner.doorChanges
	for _, point := range g.points {
		if at, ok := g.planner.locate(point); ok {
			g.places = append(g.places, at)
		}
	}
}

// hasPlaces first finds the places again if a door has moved, since it may cover one.
func (g *Goal) hasPlaces() bool {
	if g.doorChanges != g.planner.doorChanges {
		g.findPlaces()
	}
	return len(g.places) > 0
}

// busy reports whether a search is running or due.
func (g *Goal) busy() bool {
	if !g.hasPlaces() || g.search.running {
		return g.search.running
	}
	return g.field.doorChanges != g.doorChanges ||
		!slices.EqualFunc(g.field.places, g.places, func(a, b place) bool { return a.cell == b.cell })
}

func (g *Goal) work(budget int) (spent int) {
	if !g.search.running {
		g.search.begin(&g.planner.terrain, g.places, g.doorChanges)
	}
	spent = g.search.advance(&g.planner.terrain, budget)
	if !g.search.running {
		g.field, g.search.field = g.search.field, g.field
	}
	return spent
}

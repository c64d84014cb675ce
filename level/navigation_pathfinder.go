package level

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/navigation"
)

// defaultCellsPerTick searches 250 m² of floor a tick for a mover of radius 0.4.
const defaultCellsPerTick = 8000

// Pathfinder finds paths over a [Navigation] in one match, and holds that match's goals and doors.
type Pathfinder struct {
	planner *navigation.Planner
}

// pathfinderCount numbers a world's pathfinders, whose systems need names of their own.
type pathfinderCount int

// NewPathfinder adds a system to the BeforeUpdate phase that searches at most cellsPerTick cells a tick,
// shared equally between the goals that have changed. Zero means 8,000, and a negative number panics.
func NewPathfinder(w *ecs.World, n *Navigation, cellsPerTick int) *Pathfinder {
	if cellsPerTick < 0 {
		panic(fmt.Sprintf("level: a pathfinder's cellsPerTick is %d (give a positive number, or 0 for the default)", cellsPerTick))
	}
	if cellsPerTick == 0 {
		cellsPerTick = defaultCellsPerTick
	}
	p := &Pathfinder{navigation.NewPlanner(n.grid)}
	name, count := "Pathfinder", ecs.Resource[pathfinderCount](w)
	*count++
	if *count > 1 {
		name = fmt.Sprintf("Pathfinder %d", *count)
	}
	w.AddSystem(name, func(*ecs.World) error {
		p.planner.Work(cellsPerTick)
		return nil
	}, ecs.In(ecs.BeforeUpdate))
	return p
}

// Goal is where some characters want to go: the nearest of one or more points. Any number of
// characters can follow one goal, for the cost of one search.
//
// A point given to its methods may be at a character's feet, at its centre, or in the air above a floor.
// The points that they return are on the floor.
type Goal struct {
	goal *navigation.Goal
}

// Goal returns a goal that has no points yet. It panics past 256 goals that have not been released.
func (p *Pathfinder) Goal() *Goal { return &Goal{p.planner.Goal()} }

// Set replaces the goal's points, and may be called in every tick. Until the search for them is complete,
// characters follow the paths to the earlier points. A point with no floor near it is left out.
func (g *Goal) Set(points ...components.Vec3) { g.goal.Set(points...) }

// Release frees the goal's memory. Set panics after it, and the other methods find no path.
func (g *Goal) Release() { g.goal.Release() }

// Next returns a point, up to a few metres along the path, that a character can walk straight to.
// Call it again before the character has gone a radius. If no path is known it returns false, and [Goal.Distance] says why.
func (g *Goal) Next(from components.Vec3) (components.Vec3, bool) { return g.goal.Next(from) }

// Path appends the whole path to into: each corner, and then the end. If no path is known it returns
// into unchanged, and false. It costs more than [Goal.Next], in proportion to the path's length.
func (g *Goal) Path(from components.Vec3, into []components.Vec3) ([]components.Vec3, bool) {
	return g.goal.Path(from, into)
}

// Distance returns about how far there is left to walk, as seen from above. It is 0 unless a path is [Found].
func (g *Goal) Distance(from components.Vec3) (float32, PathStatus) {
	distance, status := g.goal.Distance(from)
	return distance, PathStatus(status)
}

// PathStatus says whether there is a path to a goal.
type PathStatus uint8

const (
	// Searching means that no path is known yet, and a search may still find one.
	Searching = PathStatus(navigation.Searching)
	// Found means that [Goal.Next] has a path.
	Found = PathStatus(navigation.Found)
	// Unreachable means that there is no path while the points and the doors stay as they are.
	Unreachable = PathStatus(navigation.Unreachable)
)

// String returns "searching", "found" or "unreachable".
func (s PathStatus) String() string {
	switch s {
	case Searching:
		return "searching"
	case Found:
		return "found"
	case Unreachable:
		return "unreachable"
	}
	return fmt.Sprintf("PathStatus(%d)", uint8(s))
}

// Door is a box that no path leads through while it is shut. It is not solid: give it a collider too.
type Door struct {
	door *navigation.Door
}

// Door returns a door, which starts open. It takes a [Marker]'s Transform and HalfSize, and panics if
// they are not finite or the size is negative. An open door needs no releasing.
func (p *Pathfinder) Door(at components.Transform, halfSize components.Vec3) *Door {
	return &Door{p.planner.Door(at, halfSize)}
}

// Shut bars the path at once. Characters that were heading through wait in front of the door until
// a search finds another path.
func (d *Door) Shut() { d.door.SetShut(true) }

// Open clears the path, except where another shut door overlaps this one.
func (d *Door) Open() { d.door.SetShut(false) }

// IsShut reports whether the door is shut.
func (d *Door) IsShut() bool { return d.door.IsShut() }

package level

import (
	"fmt"
	"iter"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/navigation"
	"github.com/tickwire/tickwire/systems"
)

// Navigation is where a mover of one shape can walk in a level. It never changes, so any number of
// matches and goroutines can share one. A [Pathfinder] finds paths over it.
type Navigation struct {
	grid *navigation.Grid
}

// Navigation works out where a mover can walk, from its Radius, Height, StepHeight and MaxSlope.
// It takes far longer than a tick, so call it once, before any match starts.
func (l *Level) Navigation(m systems.Mover) (*Navigation, error) {
	if err := m.Check(); err != nil {
		return nil, fmt.Errorf("navigation: %w", err)
	}
	grid, err := navigation.Build(l.triangles, navigation.Agent{
		Radius: m.Radius, Height: m.Height, StepHeight: m.StepHeight, MaxSlope: m.MaxSlope,
	})
	if err != nil {
		return nil, fmt.Errorf("navigation: %w", err)
	}
	return &Navigation{grid}, nil
}

// Nearest returns a point on the floor, under p or near it, where the mover has room to stand. The point
// is never beyond a wall. [systems.Mover.Above] turns it into a character's position.
func (n *Navigation) Nearest(p components.Vec3) (components.Vec3, bool) { return n.grid.Nearest(p) }

// Floor yields the area in which the mover's centre can be, as nearly flat rectangles to draw.
// Each is given by its least and its greatest corner.
func (n *Navigation) Floor() iter.Seq2[components.Vec3, components.Vec3] { return n.grid.Floor() }

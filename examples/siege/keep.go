package main

import (
	"embed"
	"sync"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/systems"
)

//go:embed keep.glb
var files embed.FS

var (
	keep = level.Must(level.Load(files, "keep.glb"))

	// mover is how a player moves.
	mover = systems.Mover{
		Radius: 0.4, Height: 1.8, StepHeight: 0.35, MaxSlope: 0.8, Gravity: 20,
		Solid: walls, Platforms: lifts, Characters: players | monsters,
	}
	// monsterMover has the same shape, so one navigation serves both. A lift is only a wall to it.
	monsterMover = systems.Mover{
		Radius: mover.Radius, Height: mover.Height, StepHeight: mover.StepHeight, MaxSlope: mover.MaxSlope, Gravity: mover.Gravity,
		Solid: walls | lifts, Characters: players | monsters,
	}

	// navigation is worked out when it is first needed, and is shared by all matches and bots.
	navigation = sync.OnceValues(func() (*level.Navigation, error) { return keep.Navigation(mover) })
)

// searchBudget is in cells a tick. Paths from afar may lag by a few seconds, since a monster that is near sees where its prey is.
const searchBudget = 2000

// newPathfinder returns a pathfinder that leads round the lift, of which the level's triangles know nothing.
func newPathfinder(w *ecs.World) (*level.Pathfinder, error) {
	floor, err := navigation()
	if err != nil {
		return nil, err
	}
	paths := level.NewPathfinder(w, floor, searchBudget)
	for _, m := range keep.Named("lift") {
		paths.Door(m.Transform, m.HalfSize).Shut()
	}
	return paths, nil
}

// somewhereIn returns a random place for a character to stand, within a marker's box and level with its centre.
func somewhereIn(w *ecs.World, m level.Marker) components.Transform {
	offset := components.Vec3{X: m.HalfSize.X * (2*w.Rand().Float32() - 1), Z: m.HalfSize.Z * (2*w.Rand().Float32() - 1)}
	return components.At(mover.Above(m.Transform.ToWorld(components.At(offset)).Position))
}

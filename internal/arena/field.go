package arena

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

const (
	// plot is the side of the square that holds at most one wall. Walls keep to the middle of their
	// plots, so there is always a way between them.
	plot = 20
	// depotRadius is the clear ground at the centre, to which the crate is towed.
	depotRadius = 4
	// elbowRoom is how far from tanks things appear, if there is space.
	elbowRoom = 5
	// spotTries bounds the search for space. In a crowded arena the last spot free of walls is used.
	spotTries = 12
)

// buildWalls stands each wall square on whole metres. Those survive the wire exactly, so a client
// predicts against the very walls that the server has.
func buildWalls(w *ecs.World) {
	random, plots := w.Rand(), settings.Get(w).Size/plot
	middle := func(i int) float32 { return float32(i*plot - (plots-1)*plot/2 + random.IntN(5) - 2) }
	for i := range plots * plots {
		at, size := vec{X: middle(i % plots), Z: middle(i / plots)}, vec{X: 2, Y: 4, Z: float32(4 + 2*random.IntN(3))}
		if random.IntN(2) == 0 {
			size.X, size.Z = size.Z, size.X
		}
		if random.IntN(4) > 0 && at.Len() > 2*depotRadius {
			walls.Spawn(w, components.Nobody(), ecs.With(components.At(at)), ecs.With(systems.Box(size, wallLayer)))
		}
	}
}

// edge is how far from the centre, along either axis, a tank can go.
func edge(w *ecs.World) float32 { return float32(settings.Get(w).Size)/2 - tankRadius }

func confine(p vec, edge float32) vec {
	return vec{X: min(max(p.X, -edge), edge), Z: min(max(p.Z, -edge), edge)}
}

func randomSpot(w *ecs.World) vec {
	return vec{X: 2*w.Rand().Float32() - 1, Z: 2*w.Rand().Float32() - 1}.Scale(edge(w))
}

// freeSpot returns a random place outside the walls and the depot.
func freeSpot(w *ecs.World) vec {
	spot := vec{X: edge(w), Z: edge(w)} // no wall reaches a corner
	for range spotTries {
		try := randomSpot(w)
		if try.Len() < 3*depotRadius || len(systems.Overlap(w, systems.Ball{Center: try, Radius: 2 * tankRadius, Layers: wallLayer}, nil)) > 0 {
			continue
		}
		spot = try
		if len(systems.Overlap(w, systems.Ball{Center: try, Radius: elbowRoom, Layers: tankLayer}, nil)) == 0 {
			break
		}
	}
	return spot
}

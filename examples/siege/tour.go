//go:build !js

package main

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/netsys/replica"
)

const patience = 15 // seconds to reach a stop, before the runner tries the next

// stop is one of the level's "tour" markers.
type stop struct {
	By string // "path", "leap" or "lift"
	at components.Vec3
}

// tour leads the runner from stop to stop, round and round.
type tour struct {
	world *ecs.World
	goal  *level.Goal
	stops []stop
	// passed counts the stops so far, and ticks the time since the last one.
	passed, ticks int
}

func newTour(w *ecs.World) (*tour, error) {
	paths, err := newPathfinder(w)
	if err != nil {
		return nil, err
	}
	t := &tour{world: w, goal: paths.Goal()}
	for _, m := range keep.Named("tour") {
		s, err := level.Extras[stop](m)
		if err != nil {
			return nil, err
		}
		s.at = m.Transform.Position
		t.stops = append(t.stops, s)
	}
	return t, nil
}

// next returns this tick's input, from where the runner and the lift are.
func (t *tour) next(here, liftAt components.Vec3) Act {
	to := t.stops[t.passed%len(t.stops)]
	t.goal.Set(to.at)
	t.ticks++
	if here.Distance(mover.Above(to.at)) < 0.5 || t.ticks > patience*t.world.TickRate() {
		t.passed, t.ticks = t.passed+1, 0
	}

	in := towards(here, to.at)
	switch to.By {
	case "leap":
		in.Jump = replica.Press(t.ticks%4 == 1 && flat(here).Distance(flat(to.at)) > 1)
	case "lift":
		m, _ := keep.Marker("lift")
		if gap := liftAt.Y + m.HalfSize.Y - to.at.Y; max(gap, -gap) > 0.2 {
			in.X, in.Z = 0, 0 // It waits until the deck is level with the stop.
		}
	default:
		if next, ok := t.goal.Next(here); ok {
			in = towards(here, next)
		}
		in.Jump = replica.Press(t.world.Rand().IntN(45) == 0)
	}
	return in
}

package main

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
)

// shared sets the step functions, which run on the server and, ahead of it, on each entity's owner.
func shared(w *ecs.World) error {
	drive.Simulate(w, roll)
	act.Simulate(w, func(step replica.Step, in Act) {
		walk(step, in)
		if in.Fire {
			fire(step)
		}
	})
	rocket.Simulate(w, fly)
	return nil
}

func transform(w *ecs.World, e ecs.Entity) *components.Transform {
	t, _ := ecs.Get[components.Transform](w, e)
	return t
}

package main

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/systems"
)

const rocketSpeed = 30 // metres a second

// fire launches a rocket from the weapon. The owner has it at once, and the server's takes its place.
func fire(step replica.Step) {
	w, e := step.World, step.Entity
	for gun := range replica.Children(w, e) {
		muzzle := components.Transform{Position: transform(w, gun).Position, Rotation: transform(w, e).Rotation}
		rocket.Spawn(w, replica.OwnerOf(w, e), ecs.With(muzzle))
	}
}

// fly leaves hits to the server, since another rocket may reach the barrel first.
func fly(step replica.Step) {
	w, e := step.World, step.Entity
	t := transform(w, e)
	path := systems.Line{From: t.Position, To: t.Position.Add(t.Forward().Scale(rocketSpeed * w.Dt())), Layers: targets}
	t.Position = path.To
	if replica.RoleOf(w, e) != replica.Authority {
		return
	}
	if hit, struck := systems.Trace(w, path); struck {
		explode(w, e, hit.Entity)
	}
}

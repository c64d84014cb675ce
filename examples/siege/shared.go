package main

import (
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/systems"
)

const (
	runSpeed  = 6 // metres a second
	jumpSpeed = 7
)

// shared sets the step function, which runs on the server and, ahead of it, on each player's client.
func shared(w *ecs.World) error {
	act.Simulate(w, func(step replica.Step, in Act) {
		e := step.Entity
		if body := get[systems.Character](w, e); bool(in.Jump) && body.Grounded {
			body.Velocity.Y = jumpSpeed
		}
		walk(w, e, &mover, components.Vec3{X: in.X, Z: in.Z}, runSpeed)
		face(w, e, in.Aim)
		if in.Fire && replica.RoleOf(w, e) == replica.Authority {
			shoot(w, e, in.Aim)
		}
	})
	return nil
}

// walk moves a player or a monster by one tick.
func walk(w *ecs.World, e ecs.Entity, m *systems.Mover, direction components.Vec3, speed float32) {
	body, velocity := get[systems.Character](w, e), flat(direction).Unit().Scale(speed)
	body.Velocity.X, body.Velocity.Z = velocity.X, velocity.Z
	m.Step(w, e)
}

func face(w *ecs.World, e ecs.Entity, point components.Vec3) {
	t := get[components.Transform](w, e)
	to := point.Sub(t.Position)
	t.Rotation = components.Yaw(float32(math.Atan2(float64(to.X), float64(to.Z))))
}

func flat(v components.Vec3) components.Vec3 { return components.Vec3{X: v.X, Z: v.Z} }

func position(w *ecs.World, e ecs.Entity) components.Vec3 {
	return get[components.Transform](w, e).Position
}

// get returns a component that the entity is known to have.
func get[T any](w *ecs.World, e ecs.Entity) *T {
	component, _ := ecs.Get[T](w, e)
	return component
}

package main

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

const (
	topSpeed     = 10 // metres a second
	acceleration = 4
	braking      = 12
	turnRadius   = 8
)

var (
	bed  = components.Vec3{X: 4, Y: 1, Z: 8}
	seat = components.At(components.Vec3{Z: 3.5})
)

func roll(step replica.Step, in Drive) {
	w, e := step.World, step.Entity
	motor, ok := ecs.Get[Engine](w, e)
	if !ok {
		return // A client can give any input to any entity that it owns.
	}
	if in.Brake || replica.OwnerOf(w, e) == components.Server() {
		motor.Speed = max(motor.Speed-braking*w.Dt(), 0)
	} else {
		motor.Speed = min(motor.Speed+acceleration*w.Dt(), topSpeed)
	}
	t, distance := transform(w, e), motor.Speed*w.Dt()
	t.Rotation = components.Yaw(t.Rotation.Yaw() + in.Turn*distance/turnRadius)
	t.Position = t.Position.Add(t.Forward().Scale(distance))
}

// handleWheel seats a rider and gives it the truck, so that its client predicts both. A driver gets up.
func handleWheel(call rpc.Call, _ struct{}) error {
	w, me := call.World, call.Entity
	ride, _, riding := replica.Parent(w, me)
	switch {
	case !riding:
		return rpc.Refuse("get on the truck first")
	case isDriving(w, me):
		return replica.SetOwner(w, ride, components.Server())
	case replica.OwnerOf(w, ride) != components.Server():
		return rpc.Refuse("somebody else is driving")
	}
	if err := replica.Attach(w, me, ride, seat); err != nil {
		return err
	}
	return replica.SetOwner(w, ride, replica.OwnerOf(w, me))
}

func isDriving(w *ecs.World, e ecs.Entity) bool {
	ride, _, riding := replica.Parent(w, e)
	return riding && replica.OwnerOf(w, ride) == replica.OwnerOf(w, e)
}

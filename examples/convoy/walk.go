package main

import (
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/systems"
)

const walkSpeed = 4 // metres a second

// walk is the same on the ground and on the truck: writing a rider's Transform moves it on its parent.
func walk(step replica.Step, in Act) {
	w, e := step.World, step.Entity
	if !player.Is(w, e) {
		return
	}
	if err := stepOnOrOff(w, e); err != nil {
		panic(err) // The engine logs it, and the match goes on.
	}
	t := transform(w, e)
	if !isDriving(w, e) {
		t.Position = t.Position.Add(components.Vec3{X: in.X, Z: in.Z}.Unit().Scale(walkSpeed * w.Dt()))
	}
	t.Rotation = components.Yaw(bearing(in.Aim.Sub(t.Position)))
}

func stepOnOrOff(w *ecs.World, e ecs.Entity) error {
	if _, local, riding := replica.Parent(w, e); riding {
		if p := local.Position; max(p.X, -p.X) > bed.X/2 || max(p.Z, -p.Z) > bed.Z/2 {
			return replica.Detach(w, e)
		}
		return nil
	}
	// The player sees the truck in the past, and TraceAs finds it there.
	peer, _ := replica.OwnerOf(w, e).Peer()
	feet := transform(w, e).Position
	under, found := systems.TraceAs(w, peer, systems.Line{From: feet.Add(components.Vec3{Y: 1}), To: feet, Layers: decks})
	if !found {
		return nil
	}
	return replica.AttachInPlace(w, e, under.Entity)
}

// bearing returns the yaw that faces along a direction.
func bearing(v components.Vec3) float32 { return float32(math.Atan2(float64(v.X), float64(v.Z))) }

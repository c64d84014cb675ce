//go:build !js

package main

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/netsys/replica"
)

var (
	driver = match.Bot{Name: "driver", Setup: func(c *tickwire.Client) error {
		c.World.AddSystem("take the wheel", takeWheel, ecs.Every(30))
		c.World.AddSystem("steer", steer)
		return rider.Setup(c)
	}}
	rider = match.Bot{Name: "rider", Setup: func(c *tickwire.Client) error {
		c.World.AddSystem("roam", roam)
		return nil
	}}
)

// plan is what a bot keeps to until it changes its mind.
type plan struct {
	drive Drive
	spot  components.Vec3 // Where to stand, relative to the truck.
}

func takeWheel(w *ecs.World) error {
	for me := range player.Mine(w) {
		if ride, _, riding := replica.Parent(w, me); riding && replica.OwnerOf(w, ride) == components.Server() {
			return useWheel.Call(w, me, struct{}{})
		}
	}
	return nil
}

// steer turns and brakes at random, and turns back when it is leaving the field.
func steer(w *ecs.World) error {
	p := ecs.Resource[plan](w)
	if oneIn(w, 15) {
		p.drive = Drive{Turn: 2*w.Rand().Float32() - 1, Brake: oneIn(w, 4)}
	}
	for e := range truck.Mine(w) {
		if t := transform(w, e); t.Position.Dot(t.Forward()) > field/3 {
			p.drive.Turn = 1
		}
		return drive.Set(w, e, p.drive)
	}
	return nil
}

// roam walks from spot to spot on the bed, and shoots at the nearest barrel.
func roam(w *ecs.World) error {
	p := ecs.Resource[plan](w)
	if oneIn(w, 20) {
		p.spot = anywhere(w, bed.X/2-0.5)
	}
	for me := range player.Mine(w) {
		ride, _ := truck.One(w)
		here, deck := transform(w, me).Position, transform(w, ride)
		in := Act{Aim: nearestBarrel(w, here), Fire: replica.Press(oneIn(w, 15))}
		if way := deck.Position.Add(deck.Rotation.Rotate(p.spot)).Sub(here); way.Len() > 0.2 {
			in.X, in.Z = way.Unit().X, way.Unit().Z
		}
		return act.Set(w, me, in)
	}
	return nil
}

func nearestBarrel(w *ecs.World, to components.Vec3) (at components.Vec3) {
	found := false
	for e := range barrel.All(w) {
		if p := transform(w, e).Position; !found || p.Distance(to) < at.Distance(to) {
			at, found = p, true
		}
	}
	return at
}

func oneIn(w *ecs.World, n int) bool { return w.Rand().IntN(n) == 0 }

package main

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// Tracer is where a player's last shot ended, for a renderer to draw.
type Tracer struct {
	To   components.Vec3
	Tick components.Tick
}

func client(c *tickwire.Client) error {
	onShot.Handle(c.World, func(call rpc.Call, to components.Vec3) error {
		ecs.Set(c.World, call.Entity, Tracer{to, c.World.Tick()})
		return nil
	})
	return nil
}

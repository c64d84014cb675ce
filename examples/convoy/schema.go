package main

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/systems"
)

// Act is what a player wants to do in one tick.
type Act struct {
	X, Z float32         `net:"step=0.01,range=1"`
	Aim  components.Vec3 // The point to face.
	Fire replica.Press
}

// Drive is what the driver wants of the truck in one tick. It speeds up unless it brakes.
type Drive struct {
	Turn  float32 `net:"step=0.01,range=1"`
	Brake bool
}

// Engine is the truck's state besides its Transform.
type Engine struct {
	Speed float32 `net:"step=0.01,min=0,max=10"`
}

// The layers of colliders.
const (
	decks systems.Layers = 1 << iota
	targets
)

var (
	proto  = schema.New("convoy")
	_      = replica.Declare[systems.Collider](proto, "Collider")
	engine = replica.Declare[Engine](proto, "Engine")
	act    = replica.DeclareInput[Act](proto, "Act")
	drive  = replica.DeclareInput[Drive](proto, "Drive")

	truck = replica.DeclareKind(proto, "Truck",
		replica.Predicted(engine), replica.SteppedBy(drive), replica.Interpolated, replica.OutlivesOwner,
		replica.Look{Color: "#6b7a4f", Gauge: "Engine.Speed"})
	player = replica.DeclareKind(proto, "Player",
		replica.Predicted(), replica.Interpolated, replica.Attachable, replica.Look{Size: 0.7})
	weapon = replica.DeclareKind(proto, "Weapon", replica.Attachable, replica.Look{Shape: replica.Turret, Size: 0.3})
	rocket = replica.DeclareKind(proto, "Rocket",
		replica.PredictedSpawn, replica.Predicted(), replica.Interpolated, replica.OnViewTime,
		replica.Look{Shape: replica.Streak, Size: 0.3})
	barrel = replica.DeclareKind(proto, "Barrel", replica.Look{Color: "#c8552d"})

	useWheel = rpc.Server[struct{}](proto, "Player.UseWheel", rpc.Reliable)
)

package main

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/systems"
)

// Act is what a player wants to do in one tick.
type Act struct {
	X, Z float32         `net:"step=0.01,range=1"`
	Aim  components.Vec3 `net:"step=0.01,range=100"` // The point to face, and to shoot at.
	Jump replica.Press
	Fire bool // The trigger is held.
}

// Health is what a player or a monster has left.
type Health struct {
	Points int `net:"min=0,max=100"`
}

// Score is how a player has done.
type Score struct{ Kills, Deaths int }

// Rules is the game's settings.
type Rules struct {
	Monsters int `net:"min=0,max=1000" help:"how many monsters there are at a time"`
	Bite     int `net:"min=0,max=100" help:"the health that a monster's bite takes"`
	Shot     int `net:"min=0,max=100" help:"the health that a shot takes"`
}

// The layers of colliders.
const (
	walls systems.Layers = 1 << iota
	lifts
	players
	monsters
)

var (
	proto = schema.New("siege")
	rules = replica.DeclareSettings(proto, Rules{Monsters: 200, Bite: 5, Shot: 50})
	act   = replica.DeclareInput[Act](proto, "Act")

	_ = replica.Declare[Health](proto, "Health")
	_ = replica.Declare[Score](proto, "Score")
	_ = replica.Declare[systems.Collider](proto, "Collider")
	// A Character changes in every tick, and only the client that predicts it has a use for it.
	character = replica.Declare[systems.Character](proto, "Character", replica.OwnerOnly)

	scenery = level.Declare(proto, "Keep", keep, walls)
	player  = replica.DeclareKind(proto, "Player",
		replica.Predicted(character), replica.SteppedBy(act), replica.Interpolated, replica.Attachable,
		replica.Priority(4), replica.Look{Shape: replica.Turret, Gauge: "Health.Points"})
	monster = replica.DeclareKind(proto, "Monster", replica.Interpolated, replica.UpdateRate(15), replica.Look{Color: "#c8552d"})
	gate    = replica.DeclareKind(proto, "Gate", replica.Look{Color: "#a9793f"})
	lift    = replica.DeclareKind(proto, "Lift", replica.Interpolated, replica.Priority(4), replica.Look{Color: "#5f87a8"})
	well    = replica.DeclareKind(proto, "Well", replica.Look{Shape: replica.Square, Size: 3, Color: "#4f9d69"})

	useGate = rpc.Server[struct{}](proto, "Player.UseGate", rpc.Reliable)
	onShot  = rpc.Multicast[components.Vec3](proto, "Player.OnShot", rpc.Unreliable) // where the shot ended
)

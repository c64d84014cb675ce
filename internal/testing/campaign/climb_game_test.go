package campaign_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/course"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/systems"
)

// The climb is a game of predicted characters in two levels, with a lift and a trigger.

const (
	stone systems.Layers = 1 << iota
	lifts
	climbers
)

type climbInput struct {
	X, Z float32 `net:"step=0.1,range=30"`
	Jump replica.Press
}

// climbLevel is a yard and the kind that it is declared as.
type climbLevel struct {
	*course.Yard
	kind *replica.Kind
}

var (
	climbSchema = schema.New("climb")
	_           = replica.Declare[systems.Collider](climbSchema, "Collider")
	climbState  = replica.Declare[systems.Character](climbSchema, "Character", replica.OwnerOnly)
	climbSteer  = replica.DeclareInput[climbInput](climbSchema, "Steer")
	climberKind = replica.DeclareKind(climbSchema, "Climber",
		replica.Predicted(climbState), replica.SteppedBy(climbSteer), replica.Interpolated, replica.Attachable, replica.OutlivesScene)
	liftKind    = replica.DeclareKind(climbSchema, "Lift", replica.Interpolated, replica.OutlivesScene)
	climbLevels = []climbLevel{declareYard(1), declareYard(2)}

	climbMover = systems.Mover{
		Radius: 0.4, Height: 1.8, StepHeight: 0.35, MaxSlope: 0.8, Gravity: 20, Solid: stone, Platforms: lifts, Characters: climbers,
	}
	climbZone = systems.Trigger{Radius: 4, Layers: climbers}
)

func declareYard(seed uint64) climbLevel {
	yard := course.NewYard(rand.New(rand.NewPCG(seed, 0)), components.Vec3{})
	return climbLevel{yard, level.Declare(climbSchema, fmt.Sprint("Yard", seed), yard.Triangles.Level(), stone)}
}

func stepClimber(s replica.Step, in climbInput) {
	c, _ := ecs.Get[systems.Character](s.World, s.Entity)
	c.Velocity.X, c.Velocity.Z = in.X, in.Z
	if bool(in.Jump) && c.Grounded {
		c.Velocity.Y = 7
	}
	climbMover.Step(s.World, s.Entity)
}

// liftPose circles, turns and rises, in the free middle of a yard.
func liftPose(tick components.Tick) components.Transform {
	angle := float32(tick) / 40
	turn := components.Yaw(angle)
	return components.Transform{Position: turn.Rotate(components.Vec3{X: 0.3, Y: 0.5 - 0.5*turn.W}), Rotation: turn}
}

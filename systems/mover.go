package systems

import (
	"errors"
	"fmt"
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/spatial"
)

const (
	// maxSpeed is the most that a character's velocity has along an axis. More is cut to this, so a long fall stays fit for the wire.
	maxSpeed = 200
	// maxSlope keeps a character's horizontal speed from throwing it up a wall.
	maxSlope = 80 * math.Pi / 180
)

// Mover is a kind of character: an upright capsule that walks, jumps and rides. The capsule is
// centred on the entity's Transform, and keeps a gap of 0.01 from what it touches.
//
// All that a Mover remembers of an entity is in its Transform, its [Character] and its parent, so
// an owner that predicts those can go back and step again.
type Mover struct {
	// Height is from the capsule's lowest point to its highest, and at least twice the Radius.
	Radius, Height float32
	// StepHeight is the highest step that it walks up, or down without falling.
	StepHeight float32
	// MaxSlope is the steepest ground that it stands on, in radians, up to 80 degrees.
	MaxSlope float32
	// Gravity pulls it down, in units a second squared.
	Gravity float32

	// Solid is the layers that stop it. Zero is all but Characters.
	Solid Layers
	// Platforms is the layers that stop it and also carry it. It is attached to a networked platform
	// that it stands on, so its kind must be replica.Attachable.
	Platforms Layers
	// Characters is the layers that it gives way to. They push it sideways, and never stop it.
	Characters Layers
}

// Character is the state of an entity that a [Mover] moves. To predict the entity, declare this
// with replica.Declare and list it in replica.Predicted.
type Character struct {
	// Velocity is in units a second. The game sets X and Z to walk, and Y to jump.
	Velocity components.Vec3 `net:"step=0.01,range=200"`
	// Grounded is whether the last step ended on ground that can be stood on.
	Grounded bool
}

// Check returns an error that names a field which makes no sense.
func (m *Mover) Check() error {
	switch {
	case !spatial.Finite(components.Vec3{X: m.Height, Y: m.StepHeight, Z: m.Gravity}):
		return errors.New("systems: a Mover's Height, StepHeight and Gravity must be finite")
	case !(m.Radius > 0 && m.Height >= 2*m.Radius):
		return fmt.Errorf("systems: a Mover has Radius %v and Height %v: it needs a Radius above 0, and at least twice that Height", m.Radius, m.Height)
	case m.StepHeight < 0 || m.StepHeight > m.Height:
		return fmt.Errorf("systems: a Mover's StepHeight is %v, and must be from 0 to its Height", m.StepHeight)
	case !(m.MaxSlope >= 0 && m.MaxSlope <= maxSlope):
		return fmt.Errorf("systems: a Mover's MaxSlope is %v, and must be in radians, from 0 to %.2f (80 degrees)", m.MaxSlope, maxSlope)
	case m.Gravity < 0:
		return fmt.Errorf("systems: a Mover's Gravity is %v: it pulls downwards, so leave out the sign", m.Gravity)
	}
	return nil
}

// Collider returns the mover's capsule, by which traces, triggers and other characters find the entity.
func (m *Mover) Collider(layers Layers) Collider {
	return Collider{HalfSize: m.axis(), Radius: m.Radius, Layers: layers}
}

// Above returns the position of a character that stands on a point of the floor.
func (m *Mover) Above(floor components.Vec3) components.Vec3 {
	floor.Y += m.Height/2 + spatial.Skin
	return floor
}

func (m *Mover) axis() components.Vec3 { return components.Vec3{Y: m.Height/2 - m.Radius} }

// Step moves an entity by one tick of its [Character]'s velocity and of gravity, and takes from that
// velocity what went into walls, ground and ceilings. Call it from a step function or a system.
// In a step function it finds moving colliders where the entity's owner saw them, as [TraceAs] does.
//
// It panics if the Mover fails its Check, if the entity lacks a Transform or a Character, or if its
// kind is predicted without the Character, or cannot be attached to Platforms.
func (m *Mover) Step(w *ecs.World, e ecs.Entity) {
	if err := m.Check(); err != nil {
		panic(err)
	}
	at, placed := ecs.Get[components.Transform](w, e)
	c, ok := ecs.Get[Character](w, e)
	if !ok || !placed {
		registry.Panicf("a Mover cannot step %v: spawn it with a Transform and a systems.Character", e)
	}
	if !spatial.Finite(at.Position) {
		return
	}
	s := spatial.Stance{Center: at.Position, Velocity: limitSpeed(c.Velocity), Grounded: c.Grounded}
	near := ecs.Resource[neighbours](w)
	near.checkKind(w, e, m)
	near.gather(w, e, m, &s)
	s = near.walker.Step(s, near.obstacles, near.push(w.Dt()), m.Gravity, w.Dt())
	at.Position, c.Velocity, c.Grounded = s.Center, limitSpeed(s.Velocity), s.Grounded

	if m.Platforms != 0 {
		var platform ecs.Entity
		if s.Grounded && near.obstacles[s.Ground].Platform {
			platform = near.entities[s.Ground]
		}
		m.ride(w, e, &s, platform)
	}
}

func limitSpeed(v components.Vec3) components.Vec3 {
	limit := func(x float32) float32 {
		if math.IsNaN(float64(x)) {
			return 0
		}
		return min(max(x, -maxSpeed), maxSpeed)
	}
	return components.Vec3{X: limit(v.X), Y: limit(v.Y), Z: limit(v.Z)}
}

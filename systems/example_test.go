package systems_test

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// A shot stops at the first collider on its way.
func ExampleTrace() {
	const solid systems.Layers = 1
	w := ecs.NewWorld(ecs.Config{})
	boulder := w.Spawn(ecs.With(components.At(components.Vec3{X: 10})), ecs.With(systems.Sphere(2, solid)))

	hit, ok := systems.Trace(w, systems.Line{To: components.Vec3{X: 100}, Layers: solid})
	fmt.Printf("%v at %.1f\n", ok && hit.Entity == boulder, hit.Distance)
	// Output: true at 8.0
}

// A character walks up a kerb and is stopped by a wall.
func ExampleMover() {
	mover := systems.Mover{Radius: 0.4, Height: 1.8, StepHeight: 0.35, MaxSlope: 0.8, Gravity: 20}
	w := ecs.NewWorld(ecs.Config{})
	box := func(center, size components.Vec3) {
		w.Spawn(ecs.With(components.At(center)), ecs.With(systems.Box(size, 1)))
	}
	box(components.Vec3{Y: -0.5}, components.Vec3{X: 20, Y: 1, Z: 20})
	box(components.Vec3{X: 4}, components.Vec3{X: 4, Y: 0.6, Z: 20})
	box(components.Vec3{X: 5.5}, components.Vec3{X: 1, Y: 9, Z: 20})

	e := w.Spawn(ecs.With(components.At(mover.Above(components.Vec3{}))))
	c := ecs.Set(w, e, systems.Character{})
	for range 60 {
		c.Velocity.X = 4
		mover.Step(w, e)
	}
	at, _ := ecs.Get[components.Transform](w, e)
	fmt.Printf("x %.2f, y %.2f, grounded %v\n", at.Position.X, at.Position.Y, c.Grounded)
	// Output: x 4.59, y 1.21, grounded true
}

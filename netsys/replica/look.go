package replica

import (
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Look is a KindOption that says how reports and the live page draw a kind from above. Every field
// may be left out. It has no effect on play, and builds with different looks can join each other.
type Look struct {
	// Shape is by default that of the entity's replicated systems.Collider, or else a disc.
	Shape Shape
	// Size is the width, in the world's units. It is by default the collider's, or else 1.
	Size float64
	// Color is "#rrggbb". By default an entity has the colour of the client that owns it.
	Color string
	// Gauge names a number with a range, as "Component.Field", to draw as a bar above the entity.
	Gauge string
}

// Shape is the outline in a [Look].
type Shape string

// The shapes.
const (
	Disc   Shape = "disc"
	Square Shape = "square"
	// Turret is a disc with a barrel that points forward.
	Turret Shape = "turret"
	// Streak is a dot with a tail, for projectiles.
	Streak Shape = "streak"
	// Unseen is not drawn, as befits an entity that stands for the scene.
	Unseen Shape = "unseen"
)

func (l Look) applyToKind(k *registry.Kind) {
	switch l.Shape {
	case "", Disc, Square, Turret, Streak, Unseen:
	default:
		registry.Panicf("kind %q: %q is no shape, so use a constant such as replica.Disc", k.Name, l.Shape)
	}
	k.Look = manifest.Look{Shape: string(l.Shape), Size: l.Size, Color: l.Color, Gauge: l.Gauge}
}

package systems

import (
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/spatial"
)

// Layers is a set of up to 32 layers, a bit each, which a game names for itself.
type Layers uint32

// Collider is the shape in which [Trace] and [Overlap] find an entity. It is centred on the entity's
// Transform and turns with it. Clients have it only if the game replicates it with replica.Declare
// or adds it there.
type Collider struct {
	// HalfSize reaches from the centre of a box to a corner, and is zero for a sphere.
	HalfSize components.Vec3
	// Radius is that of a sphere. Around a box it rounds the edges, so a box with one axis is a capsule.
	Radius float32
	Layers Layers `net:"varint"`
}

// Sphere returns a round collider.
func Sphere(radius float32, layers Layers) Collider {
	return Collider{Radius: radius, Layers: layers}
}

// Box returns a collider of a given width, height and depth.
func Box(size components.Vec3, layers Layers) Collider {
	return Collider{HalfSize: size.Scale(0.5), Layers: layers}
}

// shape returns the same memory as package spatial sees it, which differs only in the type of Layers.
func (c *Collider) shape() *spatial.Collider { return (*spatial.Collider)(unsafe.Pointer(c)) }

// This fails to compile if the two colliders come to differ in size.
var _ [unsafe.Sizeof(spatial.Collider{})]byte = [unsafe.Sizeof(Collider{})]byte{}

package systems

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/spatial"
)

// Mesh is a shape made of triangles, which are solid from both sides and have no inside. As a
// component it lies at the entity's Transform and turns with it, and it takes the place of a
// [Collider] there. It is not replicated: package level gives both sides the same one.
//
// Copies share their triangles, and any number of worlds may use them at once.
type Mesh struct {
	tree *spatial.Mesh
	// box is around the triangles, and has the layers.
	box spatial.Collider
}

// NewMesh copies triangles into a bounding-volume tree. A corner that is not finite is an error.
func NewMesh(triangles [][3]components.Vec3, layers Layers) (Mesh, error) {
	for i := range triangles {
		if t := &triangles[i]; !spatial.Finite(t[0]) || !spatial.Finite(t[1]) || !spatial.Finite(t[2]) {
			return Mesh{}, fmt.Errorf("systems: triangle %d has a corner that is not finite: %v", i, *t)
		}
	}
	tree := spatial.NewMesh(triangles)
	return Mesh{tree, spatial.Collider{HalfSize: tree.HalfSize(), Layers: uint32(layers)}}, nil
}

// In returns the same triangles in other layers.
func (m Mesh) In(layers Layers) Mesh {
	m.box.Layers = uint32(layers)
	return m
}

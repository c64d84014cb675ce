package registry

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
)

// Level is the static geometry that a kind's entities have.
type Level struct {
	Hash string
	// Triangles is for drawing, and must not be changed.
	Triangles [][3]components.Vec3
	// Mesh is the component that each side gives to the kind's entities.
	Mesh ecs.Value
}

// Shape returns the level's Mesh or, for no level, the Value that adds nothing.
func (l *Level) Shape() ecs.Value {
	if l == nil {
		return ecs.Value{}
	}
	return l.Mesh
}

// SetLevel makes a level of the kind that has just been declared with this name.
func (r *Registry) SetLevel(kind string, l *Level) {
	r.declare("level", []string{kind}, func() {
		r.Kinds[slices.IndexFunc(r.Kinds, func(k *Kind) bool { return k.Name == kind })].Level = l
	})
}

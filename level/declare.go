package level

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/systems"
)

// Mesh returns the level's triangles as a component, for a world with no network. A game uses [Declare].
func (l *Level) Mesh(layers systems.Layers) systems.Mesh { return l.mesh.In(layers) }

// Declare declares a kind whose entities are the level. The server spawns one, usually with no values,
// and each side gives it its own copy of the triangles as a systems.Mesh. So the geometry is never sent,
// and a client that has loaded another level under this name is refused at the join.
//
// The kind is replica.AlwaysVisible, and has any further options that are given.
func Declare(s *schema.Schema, name string, l *Level, layers systems.Layers, options ...replica.KindOption) *replica.Kind {
	if l == nil {
		registry.Panicf("level %q is nil: load it with level.Must(level.Load(…))", name)
	}
	kind := replica.DeclareKind(s, name, append([]replica.KindOption{replica.AlwaysVisible}, options...)...)
	registry.Of(s).SetLevel(name, &registry.Level{Hash: l.hash, Triangles: l.triangles, Mesh: ecs.With(l.Mesh(layers))})
	return kind
}

package systems

import (
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// kindUse is a kind of entity, and whether its mover has platforms.
type kindUse struct {
	kind  *registry.Kind
	rides bool
}

// checkKind panics at a mistake in an entity's declaration that would otherwise show only as corrections, or only on a platform.
func (n *neighbours) checkKind(w *ecs.World, e ecs.Entity, m *Mover) {
	side := bodiesOf(w).side
	if side.State == nil {
		return
	}
	entity := side.Entity(e)
	if entity == nil || n.fit == (kindUse{entity.Kind, m.Platforms != 0}) {
		return
	}
	kind := entity.Kind
	isCharacter := func(c *registry.Component) bool { return c.GoType == reflect.TypeFor[Character]() }
	if kind.Predicted && !slices.ContainsFunc(kind.Predicts, isCharacter) {
		registry.Panicf("a Mover steps a %s, whose Character is not predicted: declare systems.Character, and list it in replica.Predicted", kind.Name)
	}
	if m.Platforms != 0 && !kind.Attachable {
		registry.Panicf("a Mover with Platforms steps a %s, which cannot ride: declare its kind with replica.Attachable", kind.Name)
	}
	n.fit = kindUse{kind, m.Platforms != 0}
}

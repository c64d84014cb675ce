package replica

import (
	"fmt"
	"iter"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/core"
)

// Attach makes an entity of an [Attachable] kind follow a parent, at a pose relative to it. Its
// Transform stays in world space, and writing that moves it on the parent. A cycle is an error.
//
// The server attaches. A client may too, in the step function of an entity that it predicts.
func Attach(w *ecs.World, e, parent ecs.Entity, local components.Transform) error {
	return attach(w, e, parent, &local)
}

// AttachInPlace is [Attach] at the pose that leaves the entity where it is.
func AttachInPlace(w *ecs.World, e, parent ecs.Entity) error { return attach(w, e, parent, nil) }

func attach(w *ecs.World, e, parent ecs.Entity, local *components.Transform) error {
	side := engine.Of(w)
	child, err := attachable(side, e)
	if err != nil {
		return err
	}
	to, err := find(side, parent)
	switch {
	case err != nil:
		return err
	case side.Server != nil:
		return side.Server.Attach(child, to, local)
	default:
		return side.Attach(child, to, local)
	}
}

// Detach leaves an entity where it is, with no parent. It does nothing to one that has none.
func Detach(w *ecs.World, e ecs.Entity) error {
	side := engine.Of(w)
	child, err := attachable(side, e)
	if err == nil {
		side.Detach(child)
	}
	return err
}

// attachable returns an entity whose attachment this side may change now.
func attachable(side *engine.Side, e ecs.Entity) (*core.Entity, error) {
	entity, err := find(side, e)
	if err == nil && side.Client != nil && (side.Stepping.Entity == nil || entity != side.Stepping.Entity && entity.ID != 0) {
		return nil, fmt.Errorf("replica: a client attaches or detaches entity %d only in that entity's own step: ask the server with a call", entity.ID)
	}
	return entity, err
}

// Parent returns what an entity is attached to and its pose on that, and false if it is on nothing.
// A client answers from the server's newest state, or from its prediction.
func Parent(w *ecs.World, e ecs.Entity) (parent ecs.Entity, local components.Transform, ok bool) {
	side := engine.Of(w)
	child := side.Entity(e)
	if child == nil || side.Parent(child) == nil {
		return ecs.Entity{}, components.Transform{}, false
	}
	if side.Server != nil || child == side.Stepping.Entity {
		child.Settle()
	}
	return side.Parent(child).Handle, child.Present().Local.Transform, true
}

// Children yields the entities that are attached to one. The loop may detach and despawn them.
func Children(w *ecs.World, e ecs.Entity) iter.Seq[ecs.Entity] {
	return func(yield func(ecs.Entity) bool) {
		side := engine.Of(w)
		parent := side.Entity(e)
		if parent == nil {
			return
		}
		for _, child := range side.Children(parent) {
			if side.Parent(child) == parent && !yield(child.Handle) {
				return
			}
		}
	}
}

package replica

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys/schema"
)

// Component is a replicated component of type T. Entities get it as any other, through package ecs.
type Component[T any] struct{ decl *registry.Component }

// Declare makes T replicate. It panics if the name or the type is taken, or T cannot be encoded.
func Declare[T any](s *schema.Schema, name string, options ...ComponentOption) *Component[T] {
	decl := registry.NewComponent[T](name)
	for _, o := range options {
		o.applyToComponent(decl)
	}
	registry.Of(s).AddComponent(decl)
	return &Component[T]{decl}
}

// OnChange adds a client's callback for when the server's value differs from the last one. It does
// not run at a spawn; a component that is added later changes from its zero value.
func (c *Component[T]) OnChange(w *ecs.World, f func(e ecs.Entity, was, now T)) {
	onChange(c.in(w), c.decl, f)
}

// Validate sets the server's check of an owner's writes. A write that fails it is ignored, and
// the owner goes back to the server's value. It panics unless the component has [OwnerWrites].
func (c *Component[T]) Validate(w *ecs.World, f func(Write[T]) error) {
	if !c.decl.OwnerWrites {
		registry.Panicf("no client writes %s, so its validator would never run: declare it with replica.OwnerWrites", c.decl.Name)
	}
	validate(c.in(w), c.decl, f)
}

// Assume sets a client's copy at once, ahead of a reliable call that the client has just made and
// that should have the same effect on the server. The copy holds until the client has the entity's
// state from the tick in which the server handled the call, and is then the server's value again.
func (c *Component[T]) Assume(w *ecs.World, e ecs.Entity, value T) error {
	side := c.in(w)
	client := side.NeedClient("Assume")
	entity, err := find(side, e)
	if err != nil {
		return err
	}
	v := entity.Value(c.decl)
	if v == nil {
		return fmt.Errorf("replica: entity %d has no %s to assume a value for", entity.ID, c.decl.Name)
	}
	if set, err := client.Assume(entity, v); !set {
		return err
	}
	ecs.Set(w, e, value)
	return nil
}

// Latest returns on a client the server's last value, whatever the client predicts, assumes or
// has written. On the server it is the component itself.
func (c *Component[T]) Latest(w *ecs.World, e ecs.Entity) (T, bool) {
	return latest[T](c.in(w), e, c.decl)
}

func (c *Component[T]) in(w *ecs.World) *engine.Side {
	return engine.In(w, c.decl.Registry, c.decl.Name)
}

func (c *Component[T]) declaration() *registry.Component { return c.decl }

// Write is a client's write, for the server to validate.
type Write[T any] struct {
	Entity   ecs.Entity
	From     components.PeerID
	Was, Now T
}

func onChange[T any](side *engine.Side, decl *registry.Component, f func(e ecs.Entity, was, now T)) {
	callbacks := side.NeedClient("A callback for changes of " + decl.Name).Hooks.OnChange
	callbacks[decl] = append(callbacks[decl], func(e ecs.Entity, was, now []byte) {
		f(e, registry.Decode[T](decl.Codec, was), registry.Decode[T](decl.Codec, now))
	})
}

func validate[T any](side *engine.Side, decl *registry.Component, f func(Write[T]) error) {
	validators := side.NeedServer("The validator of " + decl.Name).Hooks.ValidateWrite
	if validators[decl] != nil {
		registry.Panicf("%s has a validator already: put both checks in one", decl.Name)
	}
	validators[decl] = func(e ecs.Entity, from components.PeerID, was, now []byte) error {
		return f(Write[T]{e, from, registry.Decode[T](decl.Codec, was), registry.Decode[T](decl.Codec, now)})
	}
}

func latest[T any](side *engine.Side, e ecs.Entity, decl *registry.Component) (value T, ok bool) {
	entity := side.Entity(e)
	if entity == nil {
		return value, false
	}
	switch v := entity.Value(decl); {
	case v == nil:
		return value, false
	case side.Server != nil:
		return *(*T)(v.Game), true
	default:
		return registry.Decode[T](decl.Codec, v.Bytes()), true
	}
}

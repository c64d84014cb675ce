package rpc

import (
	"errors"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys/schema"
)

// Call is what a handler learns of a call.
type Call struct {
	World *ecs.World
	// Entity is the zero Entity for a message or a request.
	Entity ecs.Entity
	// From is the client that made the call, as stamped by the server, or 0 if the server made it.
	From components.PeerID
	// Tick is when the call was made. A client's claim is clamped to the last second.
	Tick components.Tick
}

// After goes on with a handler's work some ticks later, unless the entity has despawned by then.
// An error or panic is treated as the handler's would be.
func (c Call) After(ticks int, f func() error) (cancel func()) {
	side := engine.Of(c.World)
	return c.World.After(c.Entity, ticks, func() {
		side.Guard("A handler's continuation", func() error {
			if err := f(); !core.IsExpected(err) {
				return err
			}
			return nil
		})
	})
}

// Refuse is a handler's "no" to a call that is well-formed but not allowed now. It is counted, and
// is not a fault. The asker of a request gets the reason.
func Refuse(reason string) error { return &core.Refusal{Reason: reason} }

// Refusal returns the reason if err comes from [Refuse], on either side.
func Refusal(err error) (reason string, refused bool) {
	if r, ok := errors.AsType[*core.Refusal](err); ok {
		return r.Reason, true
	}
	return "", false
}

// CallByName makes a call with JSON arguments: an object, or an array in the order of the fields.
// A relay goes to [All], and the server's message to everyone. A wrong name, count or type gives
// an error that shows the expected signature.
func CallByName(w *ecs.World, e ecs.Entity, name string, jsonArgs []byte) error {
	return engine.Of(w).CallByName(e, name, jsonArgs)
}

// method is what every kind of method has.
type method[T any] struct{ decl *registry.Method }

func declare[T any](s *schema.Schema, name string, kind manifest.MethodKind, d Delivery, options []Option) method[T] {
	if d != Reliable && d != Unreliable {
		registry.Panicf("method %q: its delivery must be rpc.Reliable or rpc.Unreliable", name)
	}
	r, decl := registry.Of(s), registry.NewMethod[T](name, kind, d == Reliable)
	for _, o := range options {
		o.applyToMethod(r, decl)
	}
	r.AddMethod(decl)
	return method[T]{decl}
}

func (m method[T]) in(w *ecs.World) (*engine.Side, *core.Method) {
	side := engine.In(w, m.decl.Registry, m.decl.Name)
	return side, side.Method(m.decl)
}

func (m method[T]) draft(w *ecs.World, e ecs.Entity, v T) (*engine.Side, core.Draft) {
	side, state := m.in(w)
	return side, core.NewDraft(side.State, state, e, v)
}

func (m method[T]) call(w *ecs.World, e ecs.Entity, v T) error {
	side, draft := m.draft(w, e, v)
	return side.Call(&draft)
}

func (m method[T]) handle(w *ecs.World, f func(Call, T) error) {
	_, state := m.in(w)
	m.register(&state.Handle, "handler", f)
	state.HandleBatch = core.NewBatchHandler(m.decl.Args, f)
}

func (m method[T]) validate(w *ecs.World, f func(Call, T) error) {
	side, state := m.in(w)
	side.NeedServer("The validator of " + m.decl.Name)
	m.register(&state.Validate, "validator", f)
}

func (m method[T]) register(slot *core.Handler, what string, f func(Call, T) error) {
	m.mustBeFirst(*slot == nil, what)
	*slot = core.NewHandler(m.decl.Args, f)
}

func (m method[T]) mustBeFirst(first bool, what string) {
	if !first {
		registry.Panicf("method %q has a %s in this world already: call both functions from one", m.decl.Name, what)
	}
}

func (m method[T]) clearBuffered(w *ecs.World, e ecs.Entity) {
	side, _ := m.in(w)
	sv := side.NeedServer("ClearBuffered")
	if entity := side.Entity(e); entity != nil {
		sv.ClearBuffered(entity, m.decl)
	}
}

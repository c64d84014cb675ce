package replica

import (
	"reflect"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys/schema"
)

// Input is a type of input: what an owner wants an entity to do in one tick.
type Input[T any] struct{ decl *registry.Input }

// Press is a field of an input that acts exactly once. Set it in one tick, and the step function finds it
// true in one tick: that one, or a later one if the input is lost or late. That tick may be Guessed, and
// gets the whole input that the press was set with. An input holds up to eight.
type Press bool

// DeclareInput declares a type of input. It panics if the name is taken, or T cannot be encoded in 64 bytes.
func DeclareInput[T any](s *schema.Schema, name string) *Input[T] {
	return &Input[T]{registry.Of(s).AddInput(name, reflect.TypeFor[T](), reflect.TypeFor[Press]())}
}

func (in *Input[T]) declaredInput() *registry.Input { return in.decl }

// Step is one tick of one entity's inputs.
type Step struct {
	World  *ecs.World
	Entity ecs.Entity
	Tick   components.Tick
	// Replay is set when the owner runs a tick again after a correction. Calls do nothing then,
	// and the function should play no effects.
	Replay bool
	// Guessed is set when the tick has no input of its own. The last one is repeated for up to a
	// second, and after that the zero value. So declare a button as a [Press].
	Guessed bool
}

// Simulate sets the function that applies an input. From an entity's first input on, or with
// [SteppedBy] from its spawn, it runs once a tick: on the server and, for a [Predicted] kind, on the owner. Put it in Game.Shared.
// A client can give inputs to any entity that it owns, so check the kind if it owns several.
func (in *Input[T]) Simulate(w *ecs.World, f func(Step, T)) {
	_, input := in.in(w)
	if input.Simulate != nil {
		registry.Panicf("input %q has a step function already: call both from one", in.decl.Name)
	}
	input.Simulate = func(s core.Step, b []byte, buttons uint8) {
		v := registry.Decode[T](in.decl.Codec, b)
		for i, button := range in.decl.Buttons {
			*button.In(unsafe.Pointer(&v)) = buttons>>i&1 != 0
		}
		f(Step(s), v)
	}
}

// Set gives an entity its input for this tick, in place of any set before in it. One with a
// [Press] gives way only to another with a press. A client sets
// those of its own entities, and the server those of entities that no client owns.
func (in *Input[T]) Set(w *ecs.World, e ecs.Entity, v T) error {
	side, input := in.in(w)
	return side.SetInput(e, input, func(b []byte) ([]byte, error) { return in.decl.Codec.Append(b, unsafe.Pointer(&v)) })
}

func (in *Input[T]) in(w *ecs.World) (*engine.Side, *core.Input) {
	side := engine.In(w, in.decl.Registry, in.decl.Name)
	return side, &side.Inputs[in.decl.Index]
}

// Teleport moves an entity on the server so that no client shows it on the way. It leaves any parent.
func Teleport(w *ecs.World, e ecs.Entity, to components.Transform) error {
	sv, entity, err := onServer(w, "Teleport", e)
	if err != nil {
		return err
	}
	engine.Of(w).Detach(entity)
	sv.Stir(entity)
	*entity.Transform = to
	if teleports, ok := ecs.Get[registry.Teleports](w, e); ok {
		teleports.Count++
	}
	return nil
}

// LatestTransform is [Component.Latest] for the Transform, which a client may be predicting or interpolating.
func LatestTransform(w *ecs.World, e ecs.Entity) (components.Transform, bool) {
	side := engine.Of(w)
	if entity := side.Entity(e); entity != nil {
		return latest[components.Transform](side, e, entity.Kind.Transform)
	}
	return components.Transform{}, false
}

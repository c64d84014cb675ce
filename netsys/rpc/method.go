package rpc

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/calls"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/codec"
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
	st := netstate.Of(c.World)
	return c.World.After(c.Entity, ticks, func() {
		st.Guard("A handler's continuation", func() error {
			if err := f(); !isRefusal(err) {
				return err
			}
			return nil
		})
	})
}

// Refuse is a handler's "no" to a call that is well-formed but not allowed now. It is counted, and
// is not a fault. The asker of a request gets the reason.
func Refuse(reason string) error { return &calls.Refusal{Reason: reason} }

// Refusal returns the reason if err comes from [Refuse], on either side.
func Refusal(err error) (reason string, refused bool) {
	if r, ok := errors.AsType[*calls.Refusal](err); ok {
		return r.Reason, true
	}
	return "", false
}

func isRefusal(err error) bool {
	_, refused := Refusal(err)
	return refused
}

// CallByName makes a call with JSON arguments: an object, or an array in the order of the fields.
// A relay goes to [All], and the server's message to everyone. A wrong name, count or type gives
// an error that shows the expected signature.
func CallByName(w *ecs.World, e ecs.Entity, name string, jsonArgs []byte) error {
	return calls.ByName(netstate.Of(w), e, name, jsonArgs)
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

func (m method[T]) in(w *ecs.World) (*netstate.State, *netstate.Method) {
	st := netstate.In(w, m.decl.Registry, m.decl.Name)
	return st, st.Method(m.decl)
}

func (m method[T]) encode(w *ecs.World, e ecs.Entity, v T) calls.Draft {
	st, state := m.in(w)
	*(*T)(state.Scratch) = v
	return calls.Encode(st, state, e)
}

func (m method[T]) call(w *ecs.World, e ecs.Entity, v T) error {
	draft := m.encode(w, e, v)
	return draft.OnEntity(e)
}

func (m method[T]) handle(w *ecs.World, f func(Call, T) error) {
	_, state := m.in(w)
	m.register(&state.Handle, "handler", f)
	state.HandleBatch = func(b *netstate.Batch) error { return runBatch(b, m.decl.Args, f) }
}

// runBatch is the hot loop of a fan-out.
func runBatch[T any](b *netstate.Batch, args *codec.Codec, f func(Call, T) error) error {
	call, bytes, size, stride := Call(b.Call), b.Args, b.Size, b.Stride
	verbatim := args.Verbatim(bytes[:(len(b.Entities)-1)*stride+size], size)
	for i, e := range b.Entities {
		if e.IsZero() {
			break
		}
		call.Entity, b.Begun = e, i+1
		var v T
		if at := i * stride; verbatim {
			copy(unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v)), bytes[at:][:unsafe.Sizeof(v)])
		} else if rest, err := args.Decode(bytes[at:at+size], unsafe.Pointer(&v)); err != nil || len(rest) > 0 {
			return calls.Malformed(err)
		}
		if err := f(call, v); err != nil {
			return err
		}
	}
	return nil
}

func (m method[T]) validate(w *ecs.World, f func(Call, T) error) {
	st, state := m.in(w)
	st.NeedServer("The validator of " + m.decl.Name)
	m.register(&state.Validate, "validator", f)
}

// register decodes each call into a fresh value, so that the function owns it.
func (m method[T]) register(slot *netstate.Handler, what string, f func(Call, T) error) {
	m.mustBeFirst(*slot == nil, what)
	args := m.decl.Args
	*slot = func(c netstate.Call, b []byte) error {
		var v T
		if rest, err := args.Decode(b, unsafe.Pointer(&v)); err != nil || len(rest) > 0 {
			return calls.Malformed(err)
		}
		return f(Call(c), v)
	}
}

func (m method[T]) mustBeFirst(first bool, what string) {
	if !first {
		registry.Panicf("method %q has a %s in this world already: call both functions from one", m.decl.Name, what)
	}
}

func (m method[T]) clearBuffered(w *ecs.World, e ecs.Entity) {
	st, _ := m.in(w)
	st.NeedServer("ClearBuffered")
	if entity := st.Entity(e); entity != nil {
		entity.Buffered = slices.DeleteFunc(entity.Buffered, func(c callqueue.Call) bool { return int(c.Method) == m.decl.Index })
	}
}

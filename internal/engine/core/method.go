package core

import (
	"cmp"
	"errors"
	"runtime"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/panics"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys"
)

// Call is what a handler learns of a call. It has the fields of rpc.Call.
type Call struct {
	World  *ecs.World
	Entity ecs.Entity
	From   components.PeerID
	Tick   components.Tick
}

// callLike is rpc.Call, which this package cannot name.
type callLike interface {
	~struct {
		World  *ecs.World
		Entity ecs.Entity
		From   components.PeerID
		Tick   components.Tick
	}
}

// Handler decodes a call's arguments and passes them to the game.
type Handler func(c Call, args []byte) error

// Method is a method with this world's handlers and counters for it.
type Method struct {
	*registry.Method
	Handle, Validate, Veto Handler
	// HandleBatch is Handle in a loop, which stops at the first error.
	HandleBatch func(*Batch) error
	// Answer handles a request. It replies to the question, at once unless AnswersLater is set, or returns an error.
	Answer       func(c Call, args []byte, q *Question) error
	AnswersLater bool
	// Wire is the method's number on the wire, or manifest.None if the server lacks it.
	Wire  int
	Stats netsys.CallStats

	// boxed points to a value of the arguments' type, so that encoding a call allocates nothing.
	boxed unsafe.Pointer
}

// WireMethod is one of the server's methods. Method is nil if this build lacks it.
type WireMethod struct {
	Name   string
	Method *Method
}

// Method returns this world's handlers and counters for a declaration.
func (s *State) Method(m *registry.Method) *Method { return &s.Methods[m.Index] }

// NewHandler adapts a typed function. Each call is decoded into a fresh value, which the function owns.
func NewHandler[C callLike, T any](args *codec.Codec, f func(C, T) error) Handler {
	return func(c Call, b []byte) error {
		var v T
		if rest, err := args.Decode(b, unsafe.Pointer(&v)); err != nil || len(rest) > 0 {
			return malformed(err)
		}
		return f(C(c), v)
	}
}

// Batch is calls of one method on consecutive entities, which need no checks.
type Batch struct {
	Call Call
	// Entities has one for each call. A zero one, which a handler may cause, ends the batch.
	Entities []ecs.Entity
	// Args has each call's Size bytes, Stride apart.
	Args         []byte
	Size, Stride int
	// Begun counts the calls whose handler has been started.
	Begun int
}

// NewBatchHandler is [NewHandler] for [Method.HandleBatch].
func NewBatchHandler[C callLike, T any](args *codec.Codec, f func(C, T) error) func(*Batch) error {
	return func(b *Batch) error { return runBatch(b, args, f) }
}

// unalignedLoads says whether the processor reads a number from any address.
const unalignedLoads = runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64" || runtime.GOARCH == "wasm"

// runBatch is the hot loop of a fan-out. Where it can, it passes the arguments straight from the packet.
func runBatch[C callLike, T any](b *Batch, args *codec.Codec, f func(C, T) error) error {
	call, bytes, size, stride := b.Call, b.Args, b.Size, b.Stride
	if unalignedLoads && args.Verbatim(bytes[:(len(b.Entities)-1)*stride+size], size) {
		start := unsafe.Pointer(unsafe.SliceData(bytes))
		for i, e := range b.Entities {
			if e.IsZero() {
				break
			}
			call.Entity, b.Begun = e, i+1
			if err := f(C(call), *(*T)(unsafe.Add(start, i*stride))); err != nil {
				return err
			}
		}
		return nil
	}
	for i, e := range b.Entities {
		if e.IsZero() {
			break
		}
		call.Entity, b.Begun = e, i+1
		var v T
		if rest, err := args.Decode(bytes[i*stride:][:size], unsafe.Pointer(&v)); err != nil || len(rest) > 0 {
			return malformed(err)
		}
		if err := f(C(call), v); err != nil {
			return err
		}
	}
	return nil
}

// Try runs the handler, and returns its panic as an error.
func (h Handler) Try(call Call, args []byte) (err error) {
	defer panics.Catch[PanicError](&err)
	return h(call, args)
}

// Refusal is a handler's "no".
type Refusal struct{ Reason string }

// Error returns the reason.
func (r *Refusal) Error() string { return "refused: " + r.Reason }

// malformedError is what a [Handler] returns, without running the game's code, for arguments that
// do not decode.
type malformedError struct{ cause error }

func (e *malformedError) Error() string { return "its arguments do not decode: " + e.cause.Error() }

// malformed returns the error for arguments that did not decode or, with nil, had bytes left over.
func malformed(cause error) error {
	return &malformedError{cmp.Or(cause, errLeftOver)}
}

var errLeftOver = errors.New("bytes are left over")

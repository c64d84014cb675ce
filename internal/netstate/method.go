package netstate

import (
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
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

// Handler decodes a call's arguments and passes them to the game.
type Handler func(c Call, args []byte) error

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

// Method is one world's side of a method.
type Method struct {
	*registry.Method
	Handle, Validate, Veto Handler
	// Overhear, if set, sees each call before Handle does, and stands in for a missing Handle.
	Overhear func(c Call, args []byte)
	// HandleBatch is Handle in a loop, which stops at the first error.
	HandleBatch func(*Batch) error
	// Answer handles a request, and appends the reply.
	Answer func(c Call, args, reply []byte) ([]byte, error)
	// Wire is its index in the server's list, or manifest.None.
	Wire int
	// Scratch is a value of the arguments' type, so that encoding one allocates nothing.
	Scratch unsafe.Pointer
	Stats   netsys.CallStats
	// Warned is set once a client's multicast has been logged.
	Warned bool
}

// Method returns this world's side of a method.
func (s *State) Method(m *registry.Method) *Method { return &s.Methods[m.Index] }

// Package netstate is a world's network state: its role, its peers, its networked entities and its
// handlers. The steps in package systems work on it, and packages replica and rpc are its faces.
package netstate

import (
	"log/slog"
	"reflect"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// State is a resource of a networked world.
type State struct {
	World    *ecs.World
	Registry *registry.Registry
	// Exactly one of Server and Client is set.
	Server *Server
	Client *Client

	// Methods, Kinds and Inputs are this world's side of the declarations, in the same order.
	Methods  []Method
	Kinds    []Kind
	Inputs   []Input
	Settings []byte

	Stage
	Running
	Reporter
	Counts   Counts
	Outbox   Outbox
	Requests Requests
	// Driven is the entities that have inputs.
	Driven []*Entity
	// Scratch is shared by the world's sessions.
	Scratch session.Scratch

	index  index
	record wire.Entity
	// buf is a value being put together, and ends is where its parts end.
	buf  []byte
	ends []int
}

// Running is what the engine is running the game's code for.
type Running struct {
	// Acting is the client whose call or input is running, or 0.
	Acting components.PeerID
	// Replaying is set while predicted ticks are run again.
	Replaying bool
	Batch     Batch
}

// Of returns the network state of a server's or a client's world.
func Of(w *ecs.World) *State {
	s := ecs.Resource[State](w)
	if s.Registry == nil {
		registry.Panicf("this world has no network: use the World of a tickwire.Server or tickwire.Client")
	}
	return s
}

// In is [Of] for something that was declared in a schema, which must be the world's.
func In(w *ecs.World, declaredIn *registry.Registry, name string) *State {
	s := Of(w)
	if s.Registry != declaredIn {
		registry.Panicf("%q was declared in another schema than this world's: declare it in the one in Game.Schema", name)
	}
	return s
}

func attach(w *ecs.World, r *registry.Registry, log *slog.Logger) *State {
	r.Seal()
	s := ecs.Resource[State](w)
	*s = State{World: w, Registry: r, Reporter: Reporter{Log: log, world: w, logged: map[logKey]*logState{}}}
	for i, decl := range r.Methods {
		s.Methods = append(s.Methods, Method{Method: decl, Wire: i, Scratch: reflect.New(decl.GoType).UnsafePointer()})
	}
	s.Kinds = make([]Kind, len(r.Kinds))
	for _, decl := range r.Inputs {
		s.Inputs = append(s.Inputs, Input{Input: decl})
	}
	if r.Settings != nil {
		s.Settings = r.Settings.Defaults
	}
	s.watchWorld()
	return s
}

// Self returns the owner that this world stands for.
func (s *State) Self() components.Owner {
	if s.Server != nil {
		return components.Server()
	}
	return components.OwnedBy(s.Client.ID)
}

// Sender returns a peer as an owner, and the server for 0.
func Sender(peer components.PeerID) components.Owner {
	if peer == 0 {
		return components.Server()
	}
	return components.OwnedBy(peer)
}

// NeedServer panics unless this is the server's world.
func (s *State) NeedServer(what string) *Server {
	if s.Server == nil {
		registry.Panicf("%s belongs on the server: move it to Game.Server", what)
	}
	return s.Server
}

// NeedClient panics unless this is a client's world.
func (s *State) NeedClient(what string) *Client {
	if s.Client == nil {
		registry.Panicf("%s belongs on a client: move it to Game.Client", what)
	}
	return s.Client
}

// Sweep ends a tick: it lets go of the entities that are gone.
func (s *State) Sweep() {
	for i := range s.Kinds {
		s.Kinds[i].sweep()
	}
	s.sweepDriven()
	if s.Server != nil {
		s.Server.sweep()
	}
}

// Package engine leads from an ecs.World to its server or its client. The public packages offer one
// API for both sides, and this is where such a call is given to the side that the world has.
package engine

import (
	"fmt"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/client"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/server"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Side is the engine of one world. Exactly one of Server and Client is set, and State is that one's.
type Side struct {
	*core.State
	Server *server.Server
	Client *client.Client
}

// AttachServer makes a server known to its world.
func AttachServer(s *server.Server) { *ecs.Resource[Side](s.World) = Side{State: s.State, Server: s} }

// AttachClient makes a client known to its world.
func AttachClient(c *client.Client) { *ecs.Resource[Side](c.World) = Side{State: c.State, Client: c} }

// Peek returns a world's engine, in which nothing is set if the world has no network.
func Peek(w *ecs.World) *Side { return ecs.Resource[Side](w) }

// Of returns the engine of a server's or a client's world, and panics for any other.
func Of(w *ecs.World) *Side {
	s := Peek(w)
	if s.State == nil {
		registry.Panicf("this world has no network: use the World of a tickwire.Server or tickwire.Client")
	}
	return s
}

// In is [Of] for something that was declared in a schema, which must be the world's.
func In(w *ecs.World, declaredIn *registry.Registry, name string) *Side {
	s := Of(w)
	if s.Registry != declaredIn {
		registry.Panicf("%q was declared in another schema than this world's: declare it in the one in Game.Schema", name)
	}
	return s
}

// NeedServer returns the server, and panics in a client's world.
func (s *Side) NeedServer(what string) *server.Server {
	if s.Server == nil {
		registry.Panicf("%s belongs on the server: move it to Game.Server", what)
	}
	return s.Server
}

// NeedClient returns the client, and panics in the server's world.
func (s *Side) NeedClient(what string) *client.Client {
	if s.Client == nil {
		registry.Panicf("%s belongs on a client: move it to Game.Client", what)
	}
	return s.Client
}

// Steps is the steps of the tick that both sides have.
type Steps interface {
	Receive()
	Dispatch()
	FlushRPCs()
	Send()
}

// Steps returns the side's steps.
func (s *Side) Steps() Steps {
	if s.Server != nil {
		return s.Server
	}
	return s.Client
}

// SetInput gives an entity the input that encode appends, for the coming tick. A client sets the
// inputs of its own entities, and the server those of entities that no client owns.
func (s *Side) SetInput(handle ecs.Entity, in *core.Input, encode func([]byte) ([]byte, error)) error {
	e := s.Entity(handle)
	if e == nil {
		return fmt.Errorf("replica: input %s: %v is not spawned", in.Name, handle)
	}
	if _, ownerIsClient := e.Owner.Peer(); e.Owner != s.Self && (s.Client != nil || ownerIsClient) {
		return fmt.Errorf("replica: input %s: entity %d belongs to %v, who alone sets its inputs", in.Name, e.ID, e.Owner)
	}
	var view timeline.Time
	if s.Client != nil {
		view = s.Client.ViewBetweenSteps()
	}
	return s.State.SetInput(e, in, view, encode)
}

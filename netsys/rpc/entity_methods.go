package rpc

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/netsys/schema"
)

// ServerMethod runs on the server.
type ServerMethod[T any] struct{ m method[T] }

// Server declares a method that an entity's owner calls and the server runs.
func Server[T any](s *schema.Schema, name string, d Delivery, options ...Option) *ServerMethod[T] {
	return &ServerMethod[T]{declare[T](s, name, manifest.Server, d, options)}
}

// Call sends a client's call to the server. On the server it runs the handler at once.
func (m *ServerMethod[T]) Call(w *ecs.World, e ecs.Entity, v T) error { return m.m.call(w, e, v) }

// Handle sets the handler. It panics on a client, and for a second handler.
func (m *ServerMethod[T]) Handle(w *ecs.World, f func(Call, T) error) {
	side, _ := m.m.in(w)
	side.NeedServer("The handler of " + m.m.decl.Name)
	m.m.handle(w, f)
}

// Validate sets the server's check for calls that an honest client never makes. A call that fails
// it does not run, and its sender is disconnected. For an ordinary "no", see [Refuse].
func (m *ServerMethod[T]) Validate(w *ecs.World, f func(Call, T) error) { m.m.validate(w, f) }

// ClientMethod runs on an entity's owner, or on chosen observers.
type ClientMethod[T any] struct{ m method[T] }

// Client declares a method that the server calls and an entity's owner runs.
func Client[T any](s *schema.Schema, name string, d Delivery, options ...Option) *ClientMethod[T] {
	return &ClientMethod[T]{declare[T](s, name, manifest.Client, d, options)}
}

// Call sends the server's call to the client that owns the entity now. If no client does, or on a
// client, it runs on the caller.
func (m *ClientMethod[T]) Call(w *ecs.World, e ecs.Entity, v T) error { return m.m.call(w, e, v) }

// CallOn sends the server's call to those of the peers that observe the entity. It returns an error
// if one is not ready, and still sends to the others.
func (m *ClientMethod[T]) CallOn(w *ecs.World, e ecs.Entity, v T, peers ...components.PeerID) error {
	side, draft := m.m.draft(w, e, v)
	return side.CallOn(&draft, peers)
}

// Handle sets this world's handler. A second one panics.
func (m *ClientMethod[T]) Handle(w *ecs.World, f func(Call, T) error) { m.m.handle(w, f) }

// MulticastMethod runs on every observer of an entity.
type MulticastMethod[T any] struct{ m method[T] }

// Multicast declares a method that the server calls and every ready observer of the entity runs.
func Multicast[T any](s *schema.Schema, name string, d Delivery, options ...Option) *MulticastMethod[T] {
	return &MulticastMethod[T]{declare[T](s, name, manifest.Multicast, d, options)}
}

// Call sends the server's call to those who observe the entity at the end of the tick, and runs the
// server's own handler if it has one. On a client it runs only there.
func (m *MulticastMethod[T]) Call(w *ecs.World, e ecs.Entity, v T) error { return m.m.call(w, e, v) }

// Handle sets this world's handler. A second one panics.
func (m *MulticastMethod[T]) Handle(w *ecs.World, f func(Call, T) error) { m.m.handle(w, f) }

// ClearBuffered forgets the method's [Buffered] calls on an entity. It is for the server.
func (m *MulticastMethod[T]) ClearBuffered(w *ecs.World, e ecs.Entity) { m.m.clearBuffered(w, e) }

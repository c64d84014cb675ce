package rpc

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

// MessageMethod is a call without an entity.
type MessageMethod[T any] struct{ m method[T] }

// Message declares a method that goes from a client to the server, or from the server to clients.
func Message[T any](s *schema.Schema, name string, d Delivery, options ...Option) *MessageMethod[T] {
	return &MessageMethod[T]{declare[T](s, name, manifest.Message, d, options)}
}

// Send sends a client's message to the server.
func (m *MessageMethod[T]) Send(w *ecs.World, v T) error {
	side, draft := m.m.draft(w, ecs.Entity{}, v)
	return side.SendToServer(&draft)
}

// SendTo sends the server's message to some clients. It returns an error if one is not ready, and
// still sends to the others.
func (m *MessageMethod[T]) SendTo(w *ecs.World, v T, peers ...components.PeerID) error {
	side, draft := m.m.draft(w, ecs.Entity{}, v)
	return side.SendToClients(&draft, false, peers...)
}

// SendToGroup sends the server's message to the ready clients that receive a group now.
func (m *MessageMethod[T]) SendToGroup(w *ecs.World, v T, g replica.Group) error {
	var members []components.PeerID
	if side, _ := m.m.in(w); side.Server != nil {
		members = side.Server.GroupMembers(uint32(g))
	}
	return m.SendTo(w, v, members...)
}

// Broadcast sends the server's message to every ready client.
func (m *MessageMethod[T]) Broadcast(w *ecs.World, v T) error {
	side, draft := m.m.draft(w, ecs.Entity{}, v)
	return side.SendToClients(&draft, true)
}

// Handle sets this world's handler. A second one panics.
func (m *MessageMethod[T]) Handle(w *ecs.World, f func(Call, T) error) { m.m.handle(w, f) }

// Validate is as [ServerMethod.Validate].
func (m *MessageMethod[T]) Validate(w *ecs.World, f func(Call, T) error) { m.m.validate(w, f) }

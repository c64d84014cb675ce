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
	draft := m.m.encode(w, ecs.Entity{}, v)
	return draft.ToServer()
}

// SendTo sends the server's message to some clients. It returns an error if one is not ready, and
// still sends to the others.
func (m *MessageMethod[T]) SendTo(w *ecs.World, v T, peers ...components.PeerID) error {
	draft := m.m.encode(w, ecs.Entity{}, v)
	return draft.ToClients(false, peers...)
}

// SendToGroup sends the server's message to the ready clients that receive a group now.
func (m *MessageMethod[T]) SendToGroup(w *ecs.World, v T, g replica.Group) error {
	var members []components.PeerID
	if st, _ := m.m.in(w); st.Server != nil {
		for _, p := range st.Server.Peers {
			if p.Ready && p.Receives(uint32(g)) {
				members = append(members, p.ID)
			}
		}
	}
	return m.SendTo(w, v, members...)
}

// Broadcast sends the server's message to every ready client.
func (m *MessageMethod[T]) Broadcast(w *ecs.World, v T) error {
	draft := m.m.encode(w, ecs.Entity{}, v)
	return draft.ToClients(true)
}

// Handle sets this world's handler. A second one panics.
func (m *MessageMethod[T]) Handle(w *ecs.World, f func(Call, T) error) { m.m.handle(w, f) }

// Validate is as [ServerMethod.Validate].
func (m *MessageMethod[T]) Validate(w *ecs.World, f func(Call, T) error) { m.m.validate(w, f) }

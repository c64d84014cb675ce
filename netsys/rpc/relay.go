package rpc

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys/schema"
)

// Target says whom a relay is for, among the observers of its entity.
type Target interface{ target() wire.Target }

// Audience is a Target that needs no list.
type Audience uint8

// The audiences of a relay. The server runs its own handler, if it has one, for all but Master,
// and for Owner only if no client is the owner.
const (
	// All runs on the caller at once, and then on the others.
	All = Audience(wire.ToAll)
	// AllViaServer makes the caller wait for the echo, so that everyone sees one order.
	AllViaServer = Audience(wire.ToAllViaServer)
	// Others is everyone but the caller.
	Others = Audience(wire.ToOthers)
	// Owner is the entity's owner.
	Owner = Audience(wire.ToOwner)
	// AllButOwner is everyone but the entity's owner.
	AllButOwner = Audience(wire.ToAllButOwner)
	// Master is the master client.
	Master = Audience(wire.ToMaster)
)

const noTarget = Audience(255)

func (a Audience) target() wire.Target { return wire.Target{Audience: wire.Audience(a)} }

type chosen []components.PeerID

func (c chosen) target() wire.Target { return wire.Target{Audience: wire.ToPeers, Peers: c} }

// Peers is a Target of up to 256 chosen peers.
func Peers(peers ...components.PeerID) Target { return chosen(peers) }

// RelayMethod goes from a client through the server to other clients.
type RelayMethod[T any] struct{ m method[T] }

// Relay declares a method that an entity's owner calls and the server passes on. Its handlers
// learn the original sender.
func Relay[T any](s *schema.Schema, name string, d Delivery, options ...Option) *RelayMethod[T] {
	return &RelayMethod[T]{declare[T](s, name, manifest.Relay, d, options)}
}

// Call sends a call to a target. The server may call too. A [Buffered] relay takes only targets
// that later observers can be part of: not Owner, Master or Peers.
func (m *RelayMethod[T]) Call(w *ecs.World, e ecs.Entity, to Target, v T) error {
	if to == nil {
		to = noTarget
	}
	side, draft := m.m.draft(w, e, v)
	return side.Relay(&draft, to.target())
}

// Handle sets this world's handler. A second one panics.
func (m *RelayMethod[T]) Handle(w *ecs.World, f func(Call, T) error) { m.m.handle(w, f) }

// Validate is as [ServerMethod.Validate].
func (m *RelayMethod[T]) Validate(w *ecs.World, f func(Call, T) error) { m.m.validate(w, f) }

// Veto sets the server's say on clients' calls. One for which f returns an error is not passed on,
// and its sender stays connected.
func (m *RelayMethod[T]) Veto(w *ecs.World, f func(Call, T) error) {
	side, state := m.m.in(w)
	side.NeedServer("The veto of " + m.m.decl.Name)
	m.m.register(&state.Veto, "veto", f)
}

// ClearBuffered forgets the method's [Buffered] calls on an entity. It is for the server.
func (m *RelayMethod[T]) ClearBuffered(w *ecs.World, e ecs.Entity) { m.m.clearBuffered(w, e) }

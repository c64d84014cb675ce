package netstate

import (
	"log/slog"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/fanout"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/session"
)

// Client is the part of the state that only a client has.
type Client struct {
	// ID is 0 until the server's welcome.
	ID      components.PeerID
	Session *session.Session
	Clock   timeline.Clock
	// Ran is the last tick that has been predicted.
	Ran components.Tick

	// Remote is the server's list of methods.
	Remote []Remote
	// SceneAt is the commit that named the present scene, or 0 before the first.
	SceneAt components.Tick
	Ready   bool
	// Load starts loading a scene that the server has named.
	Load func()

	// Writable is the entities of which this client may write something.
	Writable []*Entity
	// Pack is the last flush's calls, or nil.
	Pack *fanout.Pack

	awaited  []awaited
	news     []func()
	onChange map[*registry.Component][]func(e ecs.Entity, was, now []byte)
	updates  []update
}

// Remote is one of the server's methods. Method is nil if this build lacks it.
type Remote struct {
	Name   string
	Method *Method
}

// NewClient makes w a client's world.
func NewClient(w *ecs.World, r *registry.Registry, log *slog.Logger) *State {
	s := attach(w, r, log)
	s.Client = &Client{onChange: map[*registry.Component][]func(ecs.Entity, []byte, []byte){}}
	return s
}

// Margin is the ticks that each of the client's clocks keeps in hand: one, and another to ride
// out a lost datagram on a link that has them.
func (c *Client) Margin() int {
	if c.Session.Lossy() {
		return 2
	}
	return 1
}

// Lag returns how far before this tick the client's view of other entities lies.
func (c *Client) Lag(tick components.Tick) uint32 {
	return uint32(max(0, timeline.At(tick)-c.Clock.View))
}

// ClearReplica despawns every entity, and ends what waited on them.
func (s *State) ClearReplica(why func(*Entity) DespawnReason) {
	s.Client.Ready = false
	s.ShowNewest()
	for _, e := range s.Entities() {
		s.Despawn(e, why(e))
	}
	s.Answer(0)
}

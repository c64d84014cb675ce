// Package inspect is the read-only view of a networked world, for recordings, external bots and
// tests. Nothing here changes the world. Bytes that it hands out must not be changed or kept.
package inspect

import (
	"iter"
	"log/slog"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/server"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys"
)

type (
	// Observer follows a world's calls and ticks.
	Observer = core.Observer
	// Call is a call as an [Observer] sees it.
	Call = core.ObservedCall
	// Peer is what the server knows of a client.
	Peer = server.PeerInfo
)

// World is a view of a server's or a client's world.
type World struct{ side *engine.Side }

// Of returns the view of a world, which must have a network.
func Of(w *ecs.World) World { return World{engine.Of(w)} }

// Observe adds an observer until stop is called.
func (w World) Observe(o Observer) (stop func()) { return w.side.Observe(o) }

// Registry returns the game's declarations.
func (w World) Registry() *registry.Registry { return w.side.Registry }

// Settings returns the match's settings, encoded.
func (w World) Settings() []byte { return w.side.Settings }

// Scene returns the name of the present scene.
func (w World) Scene() string { return w.side.Scene }

// Log returns the world's logger.
func (w World) Log() *slog.Logger { return w.side.Log }

// Hash sums up the whole replicated state.
func (w World) Hash() string { return w.side.Hash() }

// Sent returns how many receivers a method's calls have been sent to so far, and in how many bytes.
func (w World) Sent(m *registry.Method) (deliveries, bytes uint64) {
	stats := &w.side.Method(m).Stats
	return stats.Expected, stats.Bytes
}

// Entities yields the live entities in the order of their NetIDs.
func (w World) Entities() iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		for _, e := range w.side.Entities() {
			if !yield(Entity{e}) {
				return
			}
		}
	}
}

// AppendWhole appends an entity to an Entities section, with every replicated component.
func (w World) AppendWhole(b []byte, e Entity) []byte { return w.side.AppendWhole(b, e.entity) }

// Applied returns, on a client, the last of the server's commits that it has applied.
func (w World) Applied() components.Tick { return w.side.Client.Applied() }

// The rest is for the server's world.

// Now returns the tick whose frames will carry what happens now.
func (w World) Now() components.Tick { return w.side.Server.Now() }

// Peers yields every peer, from the longest connected.
func (w World) Peers() iter.Seq[Peer] { return w.side.Server.Peers() }

// Peer describes the peer with this ID, if it is in the match.
func (w World) Peer(id components.PeerID) (Peer, bool) { return w.side.Server.Peer(id) }

// Slots yields each entity with a small number that it keeps for life. Until a tick has ended, that
// includes the entities that died in it.
func (w World) Slots() iter.Seq2[int, Entity] {
	return func(yield func(int, Entity) bool) {
		for slot, e := range w.side.Server.Slots() {
			if !yield(slot, Entity{e}) {
				return
			}
		}
	}
}

// Traffic sums the statistics of every connection, past and present.
func (w World) Traffic() netsys.Stats { return w.side.Server.Traffic() }

// Updates returns how many state records have been sent so far, and in how many bytes.
func (w World) Updates() (records, bytes uint64) {
	counts := w.side.Server.Counts()
	return counts.Updates, counts.UpdateBytes
}

package netstate

import (
	"log/slog"
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/engine/server/view"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys"
)

// Limits is what the server allows each peer. Times are in ticks.
type Limits struct {
	CallsPerSecond, BytesPerSecond     int
	ResumeGrace, MaxLoading, MaxRewind int
}

// Server is the part of the state that only the server has.
type Server struct {
	Limits Limits
	// Now is the tick whose commits and datagrams will carry what happens now. Between two
	// steps that is the next one.
	Now components.Tick

	// Peers is in the order of connection.
	Peers []*Peer
	// Open lets connected peers load the scene. It is false while a match waits to fill.
	Open bool

	// Slots numbers the entities densely, for the sets below and for views. An entity keeps its
	// slot to the end of the tick in which it dies.
	Slots []*Entity
	// Changed had a value changed in this tick, and Reshaped a component, owner or holder.
	Changed, Reshaped bitset.Set
	// Dying is the entities that died in this tick.
	Dying []*Entity
	// Held is the shared entities that have a holder, and WithBuffer those with buffered calls.
	Held, WithBuffer bitset.Set
	Visibility       Visibility
	Tracks           view.Scratch

	// Validators decide on clients' writes.
	Validators map[*registry.Component]func(e ecs.Entity, from components.PeerID, was, now []byte) error
	Hooks      Hooks
	// Witness is nil unless the match is being recorded.
	Witness *Witness

	// Joined counts the peers that have joined, and Disconnects the endings and refusals.
	Joined      uint64
	Disconnects map[netsys.Reason]uint64

	byID     map[components.PeerID]*Peer
	lastPeer components.PeerID
	lastID   components.NetID
	free     []int
	buried   int
	retired  netsys.Stats
}

// Hooks is the game's callbacks about peers.
type Hooks struct {
	OnJoin, OnReady []func(*Peer) error
	OnLeave         []func(*Peer, *netsys.Disconnect) error
	// AllowGroup decides a client's request to receive a group. Without it all are refused.
	AllowGroup func(peer components.PeerID, group uint32) bool
}

// NewServer makes w a server's world.
func NewServer(w *ecs.World, r *registry.Registry, limits Limits, log *slog.Logger) *State {
	s := attach(w, r, log)
	s.Server = &Server{
		Limits: limits, Now: w.Tick() + 1,
		Validators:  map[*registry.Component]func(ecs.Entity, components.PeerID, []byte, []byte) error{},
		Disconnects: map[netsys.Reason]uint64{},
		byID:        map[components.PeerID]*Peer{},
	}
	return s
}

// Spawn makes a networked entity. An owner that has left is replaced by the server.
func (s *State) Spawn(kind *registry.Kind, owner components.Owner, values ...ecs.Value) *Entity {
	sv := s.Server
	if sv.lastID == math.MaxUint32 {
		registry.Panicf("the match has used up its NetIDs")
	}
	if peer, ok := owner.Peer(); ok && sv.Player(peer) == nil {
		s.Limited(slog.LevelWarn, kind.Name, "owner", "an entity was spawned for a peer that is not in the match, so the server owns it",
			slog.String("kind", kind.Name), slog.Uint64("peer", uint64(peer)))
		owner = components.Server()
	}
	sv.lastID++
	e := &Entity{ID: sv.lastID, Since: sv.Now, Kind: kind, Creator: Sender(s.Acting), Owner: owner, Transfer: kind.Transfer}
	if last := len(sv.free) - 1; last >= 0 {
		e.Slot, sv.free = sv.free[last], sv.free[:last]
		sv.Slots[e.Slot] = e
	} else {
		e.Slot, sv.Slots = len(sv.Slots), append(sv.Slots, e)
	}
	sv.Visibility.add(e)
	sv.markOwned(e, true)
	if kind.Interpolated {
		values = append([]ecs.Value{ecs.With(registry.Teleports{})}, values...)
	}
	s.create(e, values...)
	s.Announce(e)
	return e
}

// Sent notes that this tick's changes have gone to every peer.
func (sv *Server) Sent() {
	if sv.Witness != nil {
		sv.Witness.Sent()
	}
	sv.Now++
	sv.buried = len(sv.Dying)
	sv.Changed.Clear()
	sv.Reshaped.Clear()
}

func (sv *Server) sweep() {
	for _, e := range sv.Dying[:sv.buried] {
		sv.Visibility.remove(e)
		sv.markOwned(e, false)
		sv.markHeld(e, false)
		if e.singledOut {
			for _, p := range sv.Peers {
				p.Shown.Remove(e.Slot)
				p.Hidden.Remove(e.Slot)
			}
		}
		sv.WithBuffer.Remove(e.Slot)
		sv.Slots[e.Slot], sv.free = nil, append(sv.free, e.Slot)
	}
	sv.Dying, sv.buried = slices.Delete(sv.Dying, 0, sv.buried), 0
}

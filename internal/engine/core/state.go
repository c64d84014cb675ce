package core

import (
	"log/slog"
	"reflect"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// State is the side-independent part of one networked world.
type State struct {
	World    *ecs.World
	Registry *registry.Registry
	// Self is the owner that this world stands for. On a client it is nobody until the welcome.
	Self components.Owner

	// Methods, Kinds and Inputs hold this world's callbacks for each declaration, in the registry's order.
	Methods []Method
	Kinds   []Kind
	Inputs  []Input
	// WireMethods lists the methods by their number on the wire, which is the server's numbering.
	WireMethods []WireMethod
	Settings    []byte

	Scene  string
	Master components.PeerID
	// OnMaster hears of each new master client.
	OnMaster []func(components.PeerID)

	Reporter
	// UnknownCalls counts calls of methods that this build lacks.
	UnknownCalls uint64
	Outbox       Outbox
	// Stepped lists the entities for which some step function runs.
	Stepped []*Entity
	// Stepping is the entity whose step functions are running.
	Stepping Stepping
	// Observers is replaced, never edited, so that an observer may remove itself while it runs.
	Observers []*Observer

	index    index
	creating creation
	// children has the attached entities by the NetID of their parent.
	children map[components.NetID][]*Entity
	requests requests
	// callsObserved is set while some observer has an OnCall.
	callsObserved bool
	// Storage that is reused to avoid allocating.
	record   wire.Entity
	encoding Encoding
}

// New seals a registry and returns the state of a world that has no networked entities yet.
func New(w *ecs.World, r *registry.Registry, log *slog.Logger) *State {
	r.Seal()
	s := &State{
		World: w, Registry: r, Kinds: make([]Kind, len(r.Kinds)), Methods: make([]Method, len(r.Methods)),
		Reporter: Reporter{Log: log, world: w, logged: map[logKey]*logState{}},
	}
	for i, decl := range r.Methods {
		s.Methods[i] = Method{Method: decl, Wire: i, boxed: reflect.New(decl.GoType).UnsafePointer()}
		s.WireMethods = append(s.WireMethods, WireMethod{decl.Name, &s.Methods[i]})
	}
	for _, decl := range r.Inputs {
		s.Inputs = append(s.Inputs, Input{Input: decl, boxed: reflect.New(decl.GoType).UnsafePointer()})
	}
	if r.Settings != nil {
		s.Settings = r.Settings.Defaults
	}
	s.watchWorld()
	return s
}

// Sender returns a peer as an owner, and the server for 0.
func Sender(peer components.PeerID) components.Owner {
	if peer == 0 {
		return components.Server()
	}
	return components.OwnedBy(peer)
}

// SetMaster names the master client and tells the game.
func (s *State) SetMaster(peer components.PeerID) {
	if s.Master == peer {
		return
	}
	s.Master = peer
	for _, f := range s.OnMaster {
		s.Notify("OnMasterChange", func() { f(peer) })
	}
}

// Sweep ends a tick: it takes the entities that have gone out of the lists that still hold them.
func (s *State) Sweep() {
	for i := range s.Kinds {
		s.Kinds[i].sweep()
	}
	s.Stepped = slices.DeleteFunc(s.Stepped, func(e *Entity) bool {
		e.listed = !e.Dead && e.IsStepped()
		return !e.listed
	})
}

package core

import (
	"slices"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Observer follows a world without changing it, as a recording or an external bot does. Any field may be nil.
type Observer struct {
	// OnCall sees each call of the game's methods just before its handler, and stands in for a missing handler.
	OnCall func(ObservedCall)
	// OnReceive sees a client's call once the server has checked the client's right to the entity.
	// The arguments are as they came: unchecked, and with the prefix of a relay or a request.
	OnReceive func(ObservedCall)
	// OnSend sees each call that the server has just sent.
	OnSend func(ObservedCall)
	// OnTick ends a server's tick, while the entities that died in it still have their slots.
	OnTick func(played bool, took time.Duration)
}

// ObservedCall is a call as an [Observer] sees it. Its slices last only until the observer returns.
type ObservedCall struct {
	Method *registry.Method
	Entity components.NetID
	// From is the client that made the call, or 0 for the server.
	From components.PeerID
	// Tick is as a handler is told it. Only OnCall gets it.
	Tick components.Tick
	// To lists the receivers of a call that was sent. With none it went to every observer but Except.
	To     []uint32
	Except components.PeerID
	Args   []byte
}

// Observe adds an observer until stop is called.
func (s *State) Observe(o Observer) (stop func()) {
	s.setObservers(append(slices.Clone(s.Observers), &o))
	return func() {
		s.setObservers(slices.DeleteFunc(slices.Clone(s.Observers), func(other *Observer) bool { return other == &o }))
	}
}

func (s *State) setObservers(list []*Observer) {
	s.Observers, s.callsObserved = list, slices.ContainsFunc(list, func(o *Observer) bool { return o.OnCall != nil })
}

func (s *State) observeCall(c ObservedCall) {
	for _, o := range s.Observers {
		if o.OnCall != nil {
			o.OnCall(c)
		}
	}
}

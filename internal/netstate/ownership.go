package netstate

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// SetOwner changes an entity's owner on the server.
func (s *State) SetOwner(e *Entity, owner components.Owner) {
	was := e.Owner
	if e.Dead || was == owner {
		return
	}
	s.Server.markOwned(e, false)
	e.setOwner(owner)
	s.Server.markOwned(e, true)
	s.Server.Reshaped.Add(e.Slot)
	for _, v := range e.Values {
		if v.OwnerWrites {
			v.Regrant()
		}
	}
	s.announceOwner(e, was, owner)
}

func (e *Entity) setOwner(owner components.Owner) {
	e.Owner, *e.ownerComponent = owner, owner
	e.Drives, e.Prediction = nil, nil
}

func (s *State) announceOwner(e *Entity, was, now components.Owner) {
	for _, f := range s.Kinds[e.Kind.Index].OnOwner {
		if !e.Dead {
			s.Notify(e.Kind.Name+"'s OnOwnerChange", func() { f(e.Handle, was, now) })
		}
	}
}

// AskToOwn handles a client's request for an entity.
func (s *State) AskToOwn(e *Entity, peer components.PeerID) {
	granted := e.Transfer == registry.Free
	if grant := s.Kinds[e.Kind.Index].Grant; e.Transfer == registry.OnRequest && grant != nil && !e.OwnedBy(peer) {
		s.Notify(e.Kind.Name+"'s AllowTransfer", func() { granted = grant(e.Handle, peer) })
	}
	if granted {
		s.SetOwner(e, components.OwnedBy(peer))
	}
}

// SetHolder gives a client control of a shared entity, or with 0 ends it.
func (s *State) SetHolder(e *Entity, holder components.PeerID) {
	was := e.Holder
	s.KeepHolding(e)
	if e.Dead || was == holder {
		return
	}
	s.Server.markHeld(e, false)
	e.Holder = holder
	s.Server.markHeld(e, true)
	s.Overrule(e, e.Values[0])
	s.announceHolder(e, was, holder)
}

// KeepHolding restarts the time after which an idle holder loses control.
func (s *State) KeepHolding(e *Entity) {
	e.HeldUntil = s.Server.Now + components.Tick(e.Kind.IdleTicks)
}

func (s *State) announceHolder(e *Entity, was, now components.PeerID) {
	for _, f := range s.Kinds[e.Kind.Index].OnHolder {
		if !e.Dead {
			s.Notify(e.Kind.Name+"'s OnHolderChange", func() { f(e.Handle, was, now) })
		}
	}
}

func (sv *Server) markOwned(e *Entity, owned bool) {
	if id, ok := e.Owner.Peer(); ok && sv.byID[id] != nil {
		sv.byID[id].Owned.Put(e.Slot, owned)
	}
}

func (sv *Server) markHeld(e *Entity, held bool) {
	sv.Held.Put(e.Slot, held && e.Holder != 0)
	if p := sv.byID[e.Holder]; p != nil {
		p.Held.Put(e.Slot, held)
	}
}

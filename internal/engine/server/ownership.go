package server

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// SetOwner gives an entity to a client, to the server or to nobody.
func (s *Server) SetOwner(e *core.Entity, owner components.Owner) error {
	err := s.checkOwner(owner)
	if err == nil {
		s.setOwner(s.record(e), owner)
	}
	return err
}

// SetTransfer changes how clients can come to own an entity.
func (s *Server) SetTransfer(e *core.Entity, policy registry.Transfer) { s.record(e).transfer = policy }

// ReleaseControl takes a shared entity from its holder.
func (s *Server) ReleaseControl(e *core.Entity) { s.setHolder(s.record(e), 0) }

// checkOwner refuses a client that is not a player in the match.
func (s *Server) checkOwner(owner components.Owner) (err error) {
	if id, isClient := owner.Peer(); isClient {
		_, err = s.player(id)
	}
	return err
}

func (s *Server) setOwner(e *entity, owner components.Owner) {
	was := e.Owner
	if e.Dead || was == owner {
		return
	}
	s.markOwned(e, false)
	inputs := e.Inputs
	e.SetOwner(owner)
	s.handInputsOver(e, was, inputs)
	s.markOwned(e, true)
	e.ownerSince = s.now
	s.markReshaped(e)
	for _, v := range e.values {
		if v.OwnerWrites {
			v.regrant()
		}
	}
	s.NotifyOwner(&e.Entity, was, owner)
}

// requestOwnership handles a client's request for an entity, or to give it up.
func (s *Server) requestOwnership(p *peer, e *entity, wants bool) {
	if !wants {
		if e.OwnedBy(p.id) && e.transfer != registry.Fixed {
			s.setOwner(e, components.Server())
		}
		return
	}
	granted := e.transfer == registry.Free
	if allow := s.Hooks.AllowTransfer[e.Kind]; e.transfer == registry.OnRequest && allow != nil && !e.OwnedBy(p.id) {
		s.Notify(e.Kind.Name+"'s AllowTransfer", func() { granted = allow(e.Handle, p.id) })
	}
	if granted {
		s.setOwner(e, components.OwnedBy(p.id))
	}
}

// requestControl handles a client's request to hold a shared entity, or to release it.
func (s *Server) requestControl(p *peer, e *entity, wants bool) {
	switch {
	case wants && e.Kind.Shared && (e.Holder == 0 || e.Holder == p.id):
		s.setHolder(e, p.id)
	case !wants && e.Holder == p.id:
		s.setHolder(e, 0)
	}
}

// setHolder gives a client control of a shared entity, or with 0 ends it.
func (s *Server) setHolder(e *entity, holder components.PeerID) {
	was := e.Holder
	s.renewHold(e)
	if e.Dead || was == holder {
		return
	}
	s.markHeld(e, false)
	e.Holder = holder
	s.markHeld(e, true)
	e.values[0].regrant()
	s.markReshaped(e)
	s.NotifyHolder(&e.Entity, was, holder)
}

// renewHold restarts the time after which an idle holder loses control.
func (s *Server) renewHold(e *entity) { e.heldUntil = s.now + components.Tick(e.Kind.IdleTicks) }

func (s *Server) releaseIdleHolders() {
	for slot := range s.held.All() {
		if e := s.slots.All[slot]; e.Kind.IdleTicks > 0 && s.now > e.heldUntil {
			s.setHolder(e, 0)
		}
	}
}

// disown takes from a peer that has left what it held and owned.
func (s *Server) disown(p *peer) {
	for slot := range p.held.All() {
		if e := s.slots.All[slot]; e.Holder == p.id {
			s.setHolder(e, 0)
		}
	}
	for slot := range p.owned.All() {
		switch e := s.slots.All[slot]; {
		case !e.OwnedBy(p.id):
		case e.Kind.OutlivesOwner:
			s.setOwner(e, components.Server())
		default:
			s.Despawn(&e.Entity, core.Destroyed)
		}
	}
}

func (s *Server) markOwned(e *entity, owned bool) {
	if id, ok := e.Owner.Peer(); ok && s.byID[id] != nil {
		s.byID[id].owned.Put(e.Slot, owned)
	}
}

func (s *Server) markHeld(e *entity, held bool) {
	s.held.Put(e.Slot, held && e.Holder != 0)
	if p := s.byID[e.Holder]; p != nil {
		p.held.Put(e.Slot, held)
	}
}

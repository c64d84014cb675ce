package server

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// handleBuiltins registers the handlers for the engine's own methods.
func (s *Server) handleBuiltins() {
	b := &s.Registry.Builtin
	handle(s, b.Ready, func(p *peer, _ *entity, _ struct{}) error {
		s.makeReady(p)
		return nil
	})
	handle(s, b.Done, func(p *peer, _ *entity, _ struct{}) error {
		p.stopped = p.noticesSent.ending
		return nil
	})
	handle(s, b.Confirm, func(p *peer, e *entity, _ struct{}) error {
		p.confirm.Add(e.Slot)
		return nil
	})
	handle(s, b.Subscribe, func(p *peer, _ *entity, to registry.Subscription) error {
		return s.requestGroup(p, to)
	})
	handle(s, b.Own, func(p *peer, e *entity, wants bool) error {
		if wants {
			s.requestOwnership(p, e)
		} else if e.OwnedBy(p.id) && e.transfer != registry.Fixed {
			s.setOwner(e, components.Server())
		}
		return nil
	})
	handle(s, b.Place, func(p *peer, e *entity, transform []byte) error {
		if v := e.values[0]; e.Holder == p.id && core.Valid(v.Component, transform) {
			s.acceptWrite(p, e, v, transform)
		}
		return nil
	})
	handle(s, b.Hold, func(p *peer, e *entity, wants bool) error {
		switch {
		case wants && e.Kind.Shared && (e.Holder == 0 || e.Holder == p.id):
			s.setHolder(e, p.id)
		case !wants && e.Holder == p.id:
			s.setHolder(e, 0)
		}
		return nil
	})
}

func handle[T any](s *Server, m *registry.Method, f func(*peer, *entity, T) error) {
	s.Method(m).Handle = core.NewHandler(m.Args, func(c core.Call, args T) error {
		var e *entity
		if shared := s.Entity(c.Entity); shared != nil {
			e = s.record(shared)
		}
		return f(s.byID[c.From], e, args)
	})
}

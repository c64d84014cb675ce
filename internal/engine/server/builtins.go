package server

import (
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// runBuiltin handles a call of one of the engine's own methods.
func (s *Server) runBuiltin(p *peer, d *core.Delivery) {
	m, b := d.Method.Method, &s.Registry.Builtin
	if !d.Decodes(m.Args, d.Args) {
		return
	}
	switch m {
	case b.Ready:
		s.makeReady(p)
	case b.Done:
		p.stopped = p.noticesSent.ending
	case b.Subscribe:
		s.requestGroup(p, registry.Decode[registry.Subscription](m.Args, d.Args))
	case b.Confirm:
		p.confirm.Add(d.Entity.Slot)
	case b.Own, b.Hold:
		// Letting go is never refused. It can happen only as often as taking.
		wants := registry.Decode[bool](m.Args, d.Args)
		s.payer = payer{p, cause{method: m}}
		switch {
		case wants && !s.allowCall(p, d):
		case m == b.Own:
			s.requestOwnership(p, s.record(d.Entity), wants)
		default:
			s.requestControl(p, s.record(d.Entity), wants)
		}
	case b.Place:
		e, transform := s.record(d.Entity), registry.Decode[[]byte](m.Args, d.Args)
		if e.Holder == p.id && core.Valid(e.Kind.Transform, transform) {
			s.acceptWrite(p, e, e.values[0], transform)
		}
	}
}

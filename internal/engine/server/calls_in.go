package server

import (
	"fmt"
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// maxClaimSeconds is how far back a client may date a call. An older claim is moved up to it.
const maxClaimSeconds = 1

// frameCalls is the calls of a client's frame, with what the frame says of when they were made.
type frameCalls struct {
	section           []byte
	commit            bool
	stamp, seen, tick components.Tick
	lag               uint32
}

// mayCall reports whether the peer's calls still run.
func (p *peer) mayCall() bool { return p.connected() || p.pending.draining && p.goodbye == nil }

// takeCalls checks and runs the calls of a client's frame. A call that cannot run is counted and
// the rest go on; only a section that does not parse is an error.
func (s *Server) takeCalls(p *peer, f frameCalls) error {
	s.setViewTime(p, f.tick, f.lag)
	oldest := s.now - min(s.now-1, components.Tick(maxClaimSeconds*s.World.TickRate()))
	tick, oldScene := min(max(f.tick, oldest), s.now), p.inOldScene(f.seen)
	d := s.NewDelivery(f.commit, math.MaxUint32)
	r := wire.ReadCalls(f.section)
	for r.Next(&d.Span) && p.mayCall() {
		excess := s.chargeCalls(p, &d.Span)
		// The sender is the peer, whatever the span claims.
		allowed := d.Begin(p.id, tick) && allowSpan(p, &d, oldScene)
		if excess != "" {
			p.disconnect(netsys.OverLimit, excess)
			if allowed {
				d.DropFirst(1, netsys.DropOverLimit, excess)
			}
			break
		}
		if allowed {
			s.runSpan(p, &d)
		}
	}
	return core.BadSection("calls", r.Err())
}

// allowSpan makes the checks that hold for every call of a span, and drops the span if one fails.
func allowSpan(p *peer, d *core.Delivery, oldScene bool) bool {
	m, b := d.Method, &d.Method.Registry.Builtin
	switch {
	case m.Kind == manifest.Client || m.Kind == manifest.Multicast:
		d.DropWrongWay()
	case p.spectator && m.Method != b.Ready && m.Method != b.Done && m.Method != b.Confirm:
		d.DropSpan(netsys.DropWrongSide, "a spectator makes no calls")
	case oldScene && !m.OutlastsScene():
		d.DropSpan(netsys.DropOldEpoch, core.MadeInOldScene)
	case p.phase != ready && !m.Builtin:
		d.DropSpan(netsys.DropNotReady, "the sender is still loading")
	case !d.HasHandler() && !m.Builtin && m.Kind != manifest.Request && m.Kind != manifest.Relay:
		d.DropUnhandled()
	default:
		return true
	}
	return false
}

func (s *Server) runSpan(p *peer, d *core.Delivery) {
	if !d.Method.Builtin {
		s.acting = p.id
	}
	for d.Span.Count > 0 {
		if d.Pop() && p.mayCall() && mayCallOn(p, d) {
			s.runCall(p, d)
		}
	}
	s.acting, s.payer = 0, payer{}
}

// mayCallOn checks a client's right to a call's entity, whatever the client has checked itself.
func mayCallOn(p *peer, d *core.Delivery) bool {
	e := d.Entity
	if e == nil {
		return true
	}
	if !e.OwnedBy(p.id) && !p.view.Visible.Has(e.Slot) {
		_ = d.Drop(e, netsys.DropNotObserver, "the sender does not observe entity %d", e.ID)
		return false
	}
	return d.CheckOwner(e) == nil && d.CheckComponent(e) == nil
}

func (s *Server) runCall(p *peer, d *core.Delivery) {
	m := d.Method
	for _, o := range s.Observers {
		if o.OnReceive != nil {
			o.OnReceive(core.ObservedCall{Method: m.Method, Entity: core.IDOf(d.Entity), From: p.id, Args: d.Args})
		}
	}
	d.LogDebug(d.Entity)
	switch {
	case m.Builtin:
		s.runBuiltin(p, d)
	case m.Kind == manifest.Request:
		s.answerRequest(p, d)
	case !s.allowCall(p, d):
	case m.Kind == manifest.Relay:
		s.passOn(p, d)
	case m.Validate == nil || s.validate(p, d):
		d.Run()
	}
}

// validate checks that a call's arguments decode, and asks the method's validator if it has one.
func (s *Server) validate(p *peer, d *core.Delivery) bool {
	m := d.Method
	if !d.Decodes(m.Args, d.Args) {
		return false
	}
	if m.Validate == nil {
		return true
	}
	err := m.Validate.Try(d.Call, d.Args)
	if err == nil {
		return survivedCheck(p, d)
	}
	_ = d.Drop(d.Entity, netsys.DropInvalid, "it failed validation: %v", err)
	if core.IsPanic(err) {
		s.Fault("A check of "+m.Name, err) // the game's fault, not the sender's
	} else {
		p.disconnect(netsys.InvalidCall, fmt.Sprintf("%s failed validation: %v", m.Name, err))
	}
	return false
}

// survivedCheck reports whether a call still has its entity and its sender, either of which the
// game's validator or veto may have removed.
func survivedCheck(p *peer, d *core.Delivery) bool {
	if e := d.Entity; e != nil && e.Dead {
		d.DropMissing(e.ID, 1)
		return false
	}
	return p.mayCall()
}

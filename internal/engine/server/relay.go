package server

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// Relay makes the server's own call of a relay.
func (s *Server) Relay(d *core.Draft, to wire.Target) error {
	e, err := d.Entity()
	if e == nil {
		return err
	}
	if err := d.CheckTarget(e, to); err != nil {
		return err
	}
	here, err := s.forward(&d.RPC, e, to, s.now)
	if here {
		return d.RunHere(e, false)
	}
	return err
}

// passOn checks a client's relay, forwards it, and runs the server's own handler if the server is a receiver.
func (s *Server) passOn(p *peer, d *core.Delivery) {
	e := d.Entity
	to, args, err := wire.SplitTarget(d.Args)
	if err != nil {
		_ = d.Drop(e, netsys.DropMalformed, "%v", err)
		return
	}
	d.Args = args
	if !s.validate(p, d) || d.CheckTarget(e, to) != nil || s.vetoes(d) || !survivedCheck(p, d) || d.CheckSize(len(args)) != nil {
		return
	}
	d.Args = s.Outbox.Store(args) // the frame's bytes will not last until the flush
	// Each failure to forward has been counted.
	if here, _ := s.forward(&d.RPC, e, to, d.Call.Tick); here && d.HasHandler() {
		d.Run()
	}
}

func (s *Server) vetoes(d *core.Delivery) bool {
	if d.Method.Veto == nil {
		return false
	}
	err := d.Method.Veto.Try(d.Call, d.Args)
	if core.IsPanic(err) {
		s.Fault("A check of "+d.Method.Name, err)
	}
	if err != nil {
		_ = d.Drop(d.Entity, netsys.DropVetoed, "the server would not relay it: %v", err)
	}
	return err != nil
}

// forward queues a relay for its receivers, and reports whether the server is among them.
func (s *Server) forward(r *core.RPC, e *core.Entity, to wire.Target, made components.Tick) (here bool, err error) {
	var c callqueue.Call
	from := r.FromPeer()
	if from != 0 {
		c.Origin, c.Made = uint32(from), uint32(made)
	}
	owner, ownerIsClient := e.Owner.Peer()
	switch to.Audience {
	case wire.ToOwner:
		if !ownerIsClient {
			return true, nil
		}
		return false, s.sendTo(r, e, c, owner)
	case wire.ToMaster:
		return false, s.sendTo(r, e, c, s.Master)
	case wire.ToPeers:
		return false, s.sendTo(r, e, c, to.Peers...)
	case wire.ToAll:
		c.Skip, here = uint32(from), true
	case wire.ToOthers:
		c.Skip, here = uint32(from), from != 0
	case wire.ToAllButOwner:
		c.Skip, here = uint32(owner), ownerIsClient
	case wire.ToAllViaServer:
		here = true
	}
	err = s.broadcast(r, e, c, to.Audience == wire.ToAll)
	return here && err == nil, err
}

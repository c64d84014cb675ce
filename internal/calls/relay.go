package calls

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// Relay makes a call that the server passes on to a target.
func (d *Draft) Relay(handle ecs.Entity, to wire.Target) error {
	e, err := d.entity(handle)
	switch {
	case e == nil:
		return err
	case to.Audience > wire.ToPeers:
		return d.drop(e, netsys.DropMalformed, "its target is none of package rpc's")
	case len(to.Peers) > wire.MaxRelayPeers:
		return d.drop(e, netsys.DropOverLimit, "a relay goes to at most %d chosen peers", wire.MaxRelayPeers)
	case d.m.Buffered && !isBroadcast(to.Audience):
		return d.drop(e, netsys.DropMalformed, "%s", bufferedTarget)
	case d.st.Server != nil:
		here, err := d.forward(e, to, d.st.Server.Now)
		if here {
			return d.runHere(e, false)
		}
		return err
	case !routeOf(d.m.Method, d.st.Self(), e.Owner).server:
		return d.notOwner(e)
	}
	out := &d.st.Outbox
	start := len(out.Args)
	out.Args = append(wire.AppendTarget(out.Args, to), d.args...)
	payload := out.Args[start:]
	if !d.m.Reliable && len(payload) > wire.MaxUnreliableArgs {
		return d.checkSize(len(payload))
	}
	if err := d.toServer(e, payload); err != nil || to.Audience != wire.ToAll {
		return err
	}
	return d.runHere(e, false)
}

const bufferedTarget = "a buffered relay goes to all, to others or to all but the owner"

func isBroadcast(a wire.Audience) bool { return a <= wire.ToOthers || a == wire.ToAllButOwner }

// forward queues a relay on the server, and reports whether the server is among its receivers.
func (d *Draft) forward(e *netstate.Entity, to wire.Target, made components.Tick) (here bool, err error) {
	var c callqueue.Call
	if d.from != 0 {
		c.Origin, c.Made = uint32(d.from), uint32(made)
	}
	owner, ownerIsClient := e.Owner.Peer()
	switch to.Audience {
	case wire.ToOwner:
		if !ownerIsClient {
			return true, nil
		}
		return false, d.toPeers(e, c, owner)
	case wire.ToMaster:
		return false, d.toPeers(e, c, d.st.Master)
	case wire.ToPeers:
		return false, d.toPeers(e, c, to.Peers...)
	case wire.ToAll:
		c.Skip, d.ranOnCaller, here = uint32(d.from), true, true
	case wire.ToOthers:
		c.Skip, here = uint32(d.from), d.from != 0
	case wire.ToAllButOwner:
		c.Skip, here = uint32(owner), ownerIsClient
	case wire.ToAllViaServer:
		here = true
	}
	err = d.broadcast(e, c)
	return here && err == nil, err
}

// passOn handles a client's relay, and reports whether the server's own handler should run.
func (d *delivery) passOn(e *netstate.Entity, to wire.Target) bool {
	if d.m.Buffered && !isBroadcast(to.Audience) {
		_ = d.drop(e, netsys.DropMalformed, "%s", bufferedTarget)
		return false
	}
	if d.m.Veto != nil {
		if err := guarded(d.m.Veto, d.call, d.args); err != nil {
			d.faultIfPanic(err)
			_ = d.drop(e, netsys.DropVetoed, "the server would not relay it: %v", err)
			return false
		}
	}
	if !d.survivedCheck() || d.checkSize(len(d.args)) != nil {
		return false
	}
	// The frame's bytes will not last until the flush.
	out := &d.st.Outbox
	out.Args = append(out.Args, d.args...)
	d.args = out.Args[len(out.Args)-len(d.args):]
	here, _ := d.forward(e, to, d.call.Tick) // each failure has been counted
	return here && heard(d.m)
}

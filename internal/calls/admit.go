package calls

import (
	"fmt"

	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// charge takes the span from the peer's rates, and sends away a peer that is past one. Shared
// arguments count once for each call, since each is decoded and may be relayed.
func (d *delivery) charge() bool {
	p, limits := d.Peer, d.st.Server.Limits
	p.Calls -= d.span.Count
	p.Bytes -= (d.span.Size - d.span.ArgStride) * d.span.Count
	var detail string
	switch {
	case p.Calls < 0:
		detail = fmt.Sprintf("it made more than %d calls a second", limits.CallsPerSecond)
	case p.Bytes < 0:
		detail = fmt.Sprintf("its calls held more than %d bytes a second", limits.BytesPerSecond)
	default:
		return true
	}
	d.Peer.Part(netsys.OverLimit, detail)
	if d.begin() {
		d.st.Drop(d.dropped(d.span.Entity, 1, netsys.DropOverLimit), "%s", detail)
	}
	return false
}

// admit checks one call, and does what a relay or a request asks for. It reports whether the
// method's handler should run with args.
func (d *delivery) admit(args *[]byte) bool {
	e := d.current
	if !d.sessionLasts() || e != nil && !d.mayCallOn(e) {
		return false
	}
	d.args = *args
	if d.Peer != nil && d.st.Server.Witness != nil {
		d.st.Server.Witness.Received(d.m, e, d.Peer.ID, d.args)
	}
	if d.st.Debug {
		d.logRun(e)
	}
	switch {
	case d.m.Kind == manifest.Request:
		d.takeTurn()
		return false
	case d.Peer == nil:
		return true
	case d.m.Kind != manifest.Relay:
		return d.m.Validate == nil || d.valid()
	}
	to, rest, err := wire.SplitTarget(d.args)
	if err != nil {
		_ = d.drop(e, netsys.DropMalformed, "%v", err)
		return false
	}
	d.args, *args, d.ranOnCaller = rest, rest, false
	return d.valid() && d.passOn(e, to)
}

// mayCallOn is the server's own check, whatever the client has made.
func (d *delivery) mayCallOn(e *netstate.Entity) bool {
	switch p := d.Peer; {
	case p != nil && !e.OwnedBy(p.ID) && !p.View.Visible.Has(e.Slot):
		_ = d.drop(e, netsys.DropNotObserver, "the sender does not observe entity %d", e.ID)
	case p != nil && !routeOf(d.m.Method, d.sender(), e.Owner).server:
		_ = d.notOwner(e)
	case d.m.Component != nil && e.Value(d.m.Component) == nil:
		_ = d.lacksComponent(e)
	default:
		return true
	}
	return false
}

func (d *delivery) valid() bool {
	if !d.decodes(d.m.Args, d.args) {
		return false
	}
	if d.m.Validate == nil {
		return true
	}
	err := guarded(d.m.Validate, d.call, d.args)
	if err == nil {
		return d.survivedCheck()
	}
	_ = d.drop(d.current, netsys.DropInvalid, "it failed validation: %v", err)
	if netstate.IsPanic(err) {
		d.faultIfPanic(err) // the game's fault, not the sender's
	} else {
		d.Peer.Part(netsys.InvalidCall, fmt.Sprintf("%s failed validation: %v", d.m.Name, err))
	}
	return false
}

// survivedCheck reports whether a check of the game's has left the call its entity and its sender.
func (d *delivery) survivedCheck() bool {
	if e := d.current; e != nil && e.Dead {
		d.missing(e.ID, 1)
		return false
	}
	return d.sessionLasts()
}

func (d *delivery) decodes(c *codec.Codec, b []byte) bool {
	n, err := c.Check(b)
	if err == nil && n != len(b) {
		err = ErrLeftOver
	}
	if err != nil {
		_ = d.drop(d.current, netsys.DropMalformed, "%v", &MalformedError{err})
	}
	return err == nil
}

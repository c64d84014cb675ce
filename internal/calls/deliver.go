package calls

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// Arrival describes the frame that brought some calls.
type Arrival struct {
	// Peer is the sender, or nil for the server.
	Peer *netstate.Peer
	// Stamp is the frame's, and Tick the one that handlers are told.
	Stamp, Tick components.Tick
	Commit      bool
	// OldEpoch is set for a frame that was sent before the scene changed.
	OldEpoch bool
}

// delivery is the span of calls that is being run.
type delivery struct {
	Draft
	Arrival
	span    wire.Span
	call    netstate.Call
	current *netstate.Entity
}

// Deliver checks and runs the calls of a section. A call that cannot run is counted and the rest
// go on; only a section that does not parse is an error.
func Deliver(st *netstate.State, section []byte, a Arrival) error {
	d := delivery{Draft: Draft{st: st, unattended: true}, Arrival: a}
	r := wire.ReadCalls(section)
	for r.Next(&d.span) && d.sessionLasts() {
		st.Counts.Delivered += uint64(d.span.Count)
		if a.Peer != nil && !d.charge() {
			break
		}
		for allowed := d.begin(); allowed && d.span.Count > 0; {
			if !d.runBatch() {
				d.runNext()
			}
		}
	}
	st.Acting = 0
	if r.Err() != nil {
		return fmt.Errorf("bad calls: %w", r.Err())
	}
	return nil
}

func (d *delivery) sessionLasts() bool { return d.Peer == nil || d.Peer.Connected() }

// begin finds the span's method and sender, and reports whether its calls may go on to be checked.
func (d *delivery) begin() bool {
	d.call = netstate.Call{World: d.st.World, From: d.span.Origin, Tick: d.Tick}
	if d.Peer != nil {
		d.call.From = d.Peer.ID // whatever the run claims
	} else if d.span.Made != 0 {
		d.call.Tick = d.span.Made
	}
	d.from = d.call.From
	d.m = d.method()
	if d.m == nil {
		return false
	}
	if reason, detail := d.objection(); reason != "" {
		d.st.Drop(d.dropped(d.span.Entity, d.span.Count, reason), "%s", detail)
		return false
	}
	d.st.Acting = 0
	if d.Peer != nil && !d.m.Builtin {
		d.st.Acting = d.Peer.ID
	}
	return true
}

func (d *delivery) method() *netstate.Method {
	name, index := "an unknown method", uint64(d.span.Method)
	if c := d.st.Client; c == nil && index < uint64(len(d.st.Methods)) {
		return &d.st.Methods[index]
	} else if c != nil && index < uint64(len(c.Remote)) {
		if c.Remote[index].Method != nil {
			return c.Remote[index].Method
		}
		name = c.Remote[index].Name
	}
	d.st.DropUnknown(name, d.span.Method, netstate.Dropped{Entity: d.span.Entity, From: netstate.Sender(d.from), Count: d.span.Count})
	return nil
}

// objection is what holds against every call of the span.
func (d *delivery) objection() (netsys.Drop, string) {
	m, fromClient := d.m, d.Peer != nil
	switch {
	case m.Reliable && !d.Commit:
		return netsys.DropMalformed, "a reliable call came in a datagram"
	case fromClient && (m.Kind == manifest.Client || m.Kind == manifest.Multicast), !fromClient && m.Kind == manifest.Server:
		return netsys.DropWrongSide, "the method does not travel that way"
	case fromClient && d.Peer.Spectator && !changesNothing(m):
		return netsys.DropWrongSide, "a spectator makes no calls"
	case d.OldEpoch && !outlastsScene(m):
		return netsys.DropOldEpoch, madeInOldScene
	case fromClient && !d.Peer.Ready && !m.Builtin:
		return netsys.DropNotReady, "the sender is still loading"
	case !heard(m) && m.Kind != manifest.Request && (!fromClient || m.Kind != manifest.Relay):
		return netsys.DropNoHandler, fmt.Sprintf(lacksHandler, d.st.Self())
	default:
		return "", ""
	}
}

// changesNothing holds for the calls that concern only their sender's connection.
func changesNothing(m *netstate.Method) bool {
	b := &m.Registry.Builtin
	return m.Method == b.Ready || m.Method == b.Done || m.Method == b.Confirm
}

// runBatch runs several of the span's calls at once, if a client has nothing to check about them
// but that their entities are there. It reports whether it ran any.
func (d *delivery) runBatch() bool {
	m, span, b := d.m, &d.span, &d.st.Batch
	if span.Stride == 0 || d.Peer != nil || m.HandleBatch == nil || m.Overhear != nil || !m.OnEntity || m.Component != nil || d.st.Debug {
		return false
	}
	entities := d.st.Handles(span.Entity, d.Stamp)
	if len(entities) == 0 {
		return false
	}
	*b = netstate.Batch{
		Call: d.call, Entities: entities[:min(len(entities), span.Count)],
		Args: span.Args, Size: span.Size, Stride: span.ArgStride,
	}
	err := guardedBatch(m, b)
	m.Stats.Executed += uint64(b.Begun)
	if span.Skip(b.Begun); err != nil {
		d.failed(d.st.Find(span.Entity-1), err)
	}
	return b.Begun > 0
}

func guardedBatch(m *netstate.Method, b *netstate.Batch) (err error) {
	defer recoverInto(&err)
	return m.HandleBatch(b)
}

func (d *delivery) runNext() {
	d.current, d.call.Entity = nil, ecs.Entity{}
	if d.m.OnEntity {
		e := d.find(d.span.Entity)
		if e == nil {
			d.dropMissing()
			return
		}
		d.current, d.call.Entity = e, e.Handle
	}
	_, args := d.span.Pop()
	if !d.admit(&args) {
		return
	}
	d.m.Stats.Executed++
	if err := handle(d.m, d.call, args); err != nil {
		d.failed(d.current, err)
	}
}

// find returns a call's entity. One that came to a client after the call's frame does not count.
func (d *delivery) find(id components.NetID) *netstate.Entity {
	e := d.st.Find(id)
	if e == nil || d.Peer == nil && e.Since > d.Stamp {
		return nil
	}
	return e
}

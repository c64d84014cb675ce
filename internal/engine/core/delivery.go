package core

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/panics"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// MadeInOldScene is the detail of a drop with the reason DropOldEpoch.
const MadeInOldScene = "it was made before the scene changed"

// Delivery is the incoming calls of one frame, a span at a time. The side reads each span into
// Span, and then calls Begin, and Pop and Run for each call that passes its checks.
type Delivery struct {
	RPC
	Span wire.Span
	// Call and Entity belong to the call that Pop last returned. Entity is nil for a message or a request.
	Call   Call
	Entity *Entity

	// inCommit is false for the calls of a datagram.
	inCommit bool
	// asOf hides the entities that came to this world after that tick.
	asOf components.Tick
}

// NewDelivery starts on the calls of a commit or a datagram. Entities that came after asOf count as missing.
func (s *State) NewDelivery(inCommit bool, asOf components.Tick) Delivery {
	return Delivery{RPC: RPC{state: s, callerAbsent: true}, inCommit: inCommit, asOf: asOf}
}

// Begin starts on a span that was sent by a client, or with 0 by the server. It drops the span and
// returns false if its method is unknown, or is reliable and came in a datagram.
func (d *Delivery) Begin(from components.PeerID, tick components.Tick) bool {
	s := d.state
	d.From, d.Call = Sender(from), Call{World: s.World, From: from, Tick: tick}
	listed := WireMethod{Name: "an unknown method"}
	if uint64(d.Span.Method) < uint64(len(s.WireMethods)) {
		listed = s.WireMethods[d.Span.Method]
	}
	d.Method = listed.Method
	switch {
	case d.Method == nil:
		s.UnknownCalls += uint64(d.Span.Count)
		s.logDrop(listed.Name, d.dropped(d.Span.Entity, d.Span.Count, netsys.DropUnknownMethod), "this build does not have method %d", d.Span.Method)
	case d.Method.Reliable && !d.inCommit:
		d.DropSpan(netsys.DropMalformed, "a reliable call came in a datagram")
	default:
		return true
	}
	return false
}

// DropSpan drops all that is left of the span.
func (d *Delivery) DropSpan(reason netsys.Drop, detail string) {
	d.DropFirst(d.Span.Count, reason, detail)
}

// DropFirst counts the span's first n calls as dropped.
func (d *Delivery) DropFirst(n int, reason netsys.Drop, detail string) {
	d.state.Drop(d.dropped(d.Span.Entity, n, reason), "%s", detail)
}

// DropWrongWay drops a span whose method never travels in this direction.
func (d *Delivery) DropWrongWay() {
	d.DropSpan(netsys.DropWrongSide, "the method does not travel that way")
}

// DropUnhandled drops a span for which this world has no handler.
func (d *Delivery) DropUnhandled() {
	d.state.Drop(d.dropped(d.Span.Entity, d.Span.Count, netsys.DropNoHandler), lacksHandler, d.state.Self)
}

// Pop takes the span's next call. If its entity is missing, it drops the call and returns false.
func (d *Delivery) Pop() bool {
	d.Entity, d.Call.Entity = nil, ecs.Entity{}
	if d.Method.OnEntity {
		d.Entity = d.find(d.Span.Entity)
		if d.Entity == nil {
			d.dropMissingRun()
			return false
		}
		d.Call.Entity = d.Entity.Handle
	}
	_, d.Args = d.Span.Pop()
	return true
}

// Run runs the handler of the call that Pop returned.
func (d *Delivery) Run() { d.run(d.Entity, d.Call) }

// RunBatch runs several of the span's calls at once, if nothing has to be checked or logged about
// each. It reports whether it ran any. The batch is storage for it to use.
func (d *Delivery) RunBatch(b *Batch) bool {
	s, m, span := d.state, d.Method, &d.Span
	if span.Stride == 0 || m.HandleBatch == nil || !m.OnEntity || m.Component != nil || s.callsObserved || s.Debug {
		return false
	}
	entities := s.index.handles(span.Entity, d.asOf)
	if len(entities) == 0 {
		return false
	}
	*b = Batch{
		Call: d.Call, Entities: entities[:min(len(entities), span.Count)],
		Args: span.Args, Size: span.Size, Stride: span.ArgStride,
	}
	err := tryBatch(m, b)
	m.Stats.Executed += uint64(b.Begun)
	span.Skip(b.Begun)
	if err != nil {
		d.failed(s.Find(span.Entity-1), err)
	}
	return b.Begun > 0
}

func tryBatch(m *Method, b *Batch) (err error) {
	defer panics.Catch[PanicError](&err)
	return m.HandleBatch(b)
}

// Decodes reports whether b is exactly one value of a codec, and drops the call if not.
func (d *Delivery) Decodes(c *codec.Codec, b []byte) bool {
	n, err := c.Check(b)
	if err == nil && n == len(b) {
		return true
	}
	_ = d.Drop(d.Entity, netsys.DropMalformed, "%v", malformed(err))
	return false
}

func (d *Delivery) find(id components.NetID) *Entity {
	if e := d.state.Find(id); e != nil && e.Since <= d.asOf {
		return e
	}
	return nil
}

// dropMissingRun drops the span's next call, whose entity is not there, together with those that
// follow it and are missing for the same reason.
func (d *Delivery) dropMissingRun() {
	tombstones, first := d.state.index.lastOwners(), d.Span.Entity
	_, despawned := tombstones[first]
	n := d.Span.Count
	if d.Span.Stride != 0 {
		for n = 1; n < d.Span.Count; n++ {
			id := first + components.NetID(n)
			if _, known := tombstones[id]; known != despawned || d.find(id) != nil {
				break
			}
		}
	}
	d.Span.Skip(n)
	d.DropMissing(first, n)
}

// DropMissing counts n calls as dropped because their entities, from id up, are not there.
func (d *Delivery) DropMissing(id components.NetID, n int) {
	s := d.state
	switch owner, known := s.index.lastOwners()[id]; {
	case !known:
		s.Drop(d.dropped(id, n, netsys.DropUnknownEntity), "entity %d is unknown", id)
	case owner == d.From:
		s.Drop(d.dropped(id, n, netsys.DropDespawned), "entity %d, which the sender owned, has been despawned", id)
	default:
		s.Drop(d.dropped(id, n, netsys.DropDespawned), "entity %d, which belonged to %v, has been despawned", id, owner)
	}
}

func (d *Delivery) dropped(first components.NetID, n int, reason netsys.Drop) Dropped {
	return Dropped{Method: d.Method, Entity: first, From: d.From, Reason: reason, Count: n}
}

// BadSection names the section in an error from reading it, and passes on nil.
func BadSection(section string, err error) error {
	if err != nil {
		return fmt.Errorf("bad %s: %w", section, err)
	}
	return nil
}

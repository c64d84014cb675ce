package server

import (
	"bytes"
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxCallHoldSeconds covers the largest input margin and as much jitter. Calls dated further
	// ahead run when it has passed.
	maxCallHoldSeconds = 1
	// maxHeldCallFrames is two frames a tick for that long at the highest rate. Past it, or past
	// maxHeldCallBytes, all of a peer's held calls run at once.
	maxHeldCallFrames, maxHeldCallBytes = 512, 1 << 20
)

// heldCalls is a frame's calls that wait for their sender's input tick, or behind some that do.
type heldCalls struct {
	frameCalls
	due components.Tick
}

// runOrHoldCalls runs a frame's calls, unless they must wait. A frame waits as a whole, and a commit
// never overtakes another, so reliable calls keep their order.
func (s *Server) runOrHoldCalls(p *peer, f frameCalls) error {
	q, due := &p.pending, s.now
	if f.tick > s.now && s.needsInputTick(f.section) {
		due = min(f.tick, s.now+components.Tick(maxCallHoldSeconds*s.World.TickRate()))
	}
	if f.commit && len(f.section) > 0 {
		for i := range q.calls {
			if q.calls[i].commit {
				due = max(due, q.calls[i].due)
			}
		}
	}
	if due == s.now {
		return s.takeCalls(p, f)
	}
	f.section = bytes.Clone(f.section)
	q.calls, q.callBytes = append(q.calls, heldCalls{f, due}), q.callBytes+len(f.section)
	q.deferAck()
	if len(q.calls) > maxHeldCallFrames || q.callBytes > maxHeldCallBytes {
		s.releaseCalls(p, math.MaxUint32)
	}
	return nil
}

// needsInputTick reports whether a section has a call of a method that runs in its sender's input tick.
func (s *Server) needsInputTick(section []byte) bool {
	var span wire.Span
	for r := wire.ReadCalls(section); r.Next(&span); {
		if uint64(span.Method) >= uint64(len(s.WireMethods)) {
			continue
		}
		if m := s.WireMethods[span.Method].Method; m != nil && m.InInputTick {
			return true
		}
	}
	return false
}

// releaseCalls runs the held calls that are due by a tick.
func (s *Server) releaseCalls(p *peer, by components.Tick) {
	q := &p.pending
	if len(q.calls) == 0 || !p.mayCall() {
		return
	}
	isDue := func(h heldCalls) bool { return h.due <= by }
	for _, h := range q.calls {
		if !isDue(h) {
			continue
		}
		q.callBytes -= len(h.section)
		if err := s.takeCalls(p, h.frameCalls); err != nil {
			p.disconnect(netsys.Malformed, err.Error())
		}
	}
	q.calls = slices.DeleteFunc(q.calls, isDue)
	q.deferAck()
}

// deferAck keeps the client from hearing that a held commit has been applied. It would stop
// assuming the effects of calls that have yet to run.
func (q *pending) deferAck() {
	var first components.Tick
	if i := slices.IndexFunc(q.calls, func(h heldCalls) bool { return h.commit }); i >= 0 {
		first = q.calls[i].stamp
	}
	q.session.DeferAck(first)
}

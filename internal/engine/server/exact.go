package server

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// checksAhead is how many ticks of checksums are kept for an entity. Without one, exact state is sent.
const checksAhead = 64

// check is the checksum of what an owner has predicted for a tick.
type check struct {
	tick components.Tick
	sum  uint16
}

func (s *Server) takeChecks(p *peer, section []byte, tick components.Tick) error {
	r := wire.ReadChecks(section)
	for id, sum, ok := r.Next(); ok; id, sum, ok = r.Next() {
		shared := s.Find(id)
		if shared == nil || !shared.OwnedBy(p.id) || !shared.Kind.Predicted || tick < s.now {
			continue
		}
		e := s.record(shared)
		if e.checks == nil {
			e.checks = new([checksAhead]check)
		}
		e.checks[tick%checksAhead] = check{tick, sum}
	}
	return core.BadSection("checks", r.Err())
}

// exactState returns the item of an Exact section that goes with an entity's state for a peer, or
// nil if the peer needs none. It is good until the peer's frames have left.
func (s *Server) exactState(p *peer, e *entity) []byte {
	if !e.Kind.Predicted || !e.OwnedBy(p.id) || p.revision < 2 || e.Dead || s.predictedRightly(e) {
		return nil
	}
	out := &s.sender
	state, ok := core.AppendExact(out.parts[:0], &e.Entity, s.now)
	out.parts = state
	if !ok {
		return nil // capture has reported the value, and the owner makes do with its last good one
	}
	start := len(out.exactStates)
	out.exactStates = wire.AppendExact(out.exactStates, e.ID, state)
	return out.exactStates[start:]
}

func (s *Server) predictedRightly(e *entity) bool {
	if e.checks == nil || e.checks[s.now%checksAhead].tick != s.now {
		return false
	}
	x := &s.sender.snapshot
	x.TakeServerValues(&e.Entity)
	x.TakeActed(&e.Entity)
	return x.Checksum(e.Kind) == e.checks[s.now%checksAhead].sum
}

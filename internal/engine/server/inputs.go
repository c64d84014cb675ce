package server

import (
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// takeInputs stores the inputs of a client's datagram, each under its tick, and the checksums of its prediction.
func (s *Server) takeInputs(p *peer, f *session.Frame, clientTick components.Tick) error {
	if s.phase >= ending {
		return nil
	}
	track := &s.inputTrack
	r := wire.ReadInputs(f.Sections[wire.Inputs], clientTick)
	for r.Next(track) {
		if uint64(track.Type) >= uint64(len(s.Inputs)) {
			return fmt.Errorf("input type %d is unknown", track.Type)
		}
		e, in := s.Find(track.ID), &s.Inputs[track.Type]
		// The counts of presses start again with each change of owner.
		if e == nil || !e.OwnedBy(p.id) || len(in.Buttons) > 0 && f.Seen < s.record(e).inputsSince {
			continue // it changed hands on the way
		}
		for _, input := range track.Inputs {
			entry, ok := parseInput(in, input, p.revision)
			if !ok {
				return fmt.Errorf("its input %s does not decode", in.Name)
			}
			s.storeInput(p, s.InputBuffer(e, in), &entry)
		}
	}
	if r.Err() != nil {
		return core.BadSection("inputs", r.Err())
	}
	return s.takeChecks(p, f.Sections[wire.Checks], clientTick)
}

// parseInput splits an input from the counts of its presses, which follow it from revision 2.
func parseInput(in *core.Input, input wire.Input, revision int) (entry timeline.Entry, ok bool) {
	entry = timeline.Entry{Tick: input.Tick, Lag: input.Lag, Bytes: input.Bytes, Counted: revision >= 2}
	if entry.Counted {
		size := len(input.Bytes) - len(in.Buttons)
		if size < 0 {
			return entry, false
		}
		entry.Bytes = input.Bytes[:size]
		copy(entry.Made[:], input.Bytes[size:])
	}
	return entry, in.Codec.Valid(entry.Bytes)
}

func (s *Server) storeInput(p *peer, b *core.InputBuffer, entry *timeline.Entry) {
	switch {
	case entry.Tick < s.now:
		if entry.Tick > 0 && b.PutLate(entry) {
			s.counts.LateInputs++
			p.lateInputs++
		}
	case int64(entry.Tick-s.now) < int64(timeline.History(s.World.TickRate())):
		b.Put(entry)
	}
}

// handOver is the inputs of the owner that an entity had at the start of this tick.
type handOver struct {
	owner  components.Owner
	inputs []*core.InputBuffer
	since  components.Tick
}

// handInputsOver follows a change of owner. The step functions that were running go on with neutral
// inputs, so that a vehicle rolls until its new owner's first input.
func (s *Server) handInputsOver(e *entity, was components.Owner, inputs []*core.InputBuffer) {
	if e.handOver == nil {
		e.handOver = &handOver{was, inputs, e.inputsSince}
	}
	if h := e.handOver; h.owner == e.Owner {
		e.Inputs, e.inputsSince = h.inputs, h.since // the owner will never know that it had lost the entity
		return
	}
	e.inputsSince = s.now
	// A revision-1 owner predicts that nothing happens until its first input.
	if p := s.ownerOf(&e.Entity); p == nil || p.revision >= 2 {
		s.restartInputs(e, inputs)
	}
	s.StartStepping(&e.Entity, s.now)
}

// restartInputs replaces an entity's inputs by neutral ones, for the types that were running.
func (s *Server) restartInputs(e *entity, was []*core.InputBuffer) {
	e.Inputs, e.checks = nil, nil
	for _, b := range was {
		if b.RunsAt(s.now) {
			s.InputBuffer(&e.Entity, b.Input).RunFrom(s.now)
		}
	}
}

// resumeInputs prepares a peer's entities for a new replica, which counts its presses from zero.
func (s *Server) resumeInputs(p *peer) {
	for slot := range p.owned.All() {
		e := s.slots.All[slot]
		if !e.Dead && slices.ContainsFunc(e.Inputs, func(b *core.InputBuffer) bool { return len(b.Buttons) > 0 }) {
			s.restartInputs(e, e.Inputs)
		}
	}
}

// ownerOf returns the peer that owns an entity, or nil.
func (s *Server) ownerOf(e *core.Entity) *peer {
	id, _ := e.Owner.Peer()
	return s.byID[id]
}

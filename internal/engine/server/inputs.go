package server

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// takeInputs stores the inputs of a client's datagram, each under its tick.
func (s *Server) takeInputs(p *peer, f *session.Frame, clientTick components.Tick) error {
	section := f.Sections[wire.Inputs]
	if len(section) == 0 || s.phase >= ending {
		return nil
	}
	track := &s.inputTrack
	r := wire.ReadInputs(section, clientTick)
	for r.Next(track) {
		if uint64(track.Type) >= uint64(len(s.Inputs)) {
			return fmt.Errorf("input type %d is unknown", track.Type)
		}
		e, in := s.Find(track.ID), &s.Inputs[track.Type]
		if e == nil || !e.OwnedBy(p.id) {
			continue // it changed hands on the way
		}
		for _, input := range track.Inputs {
			if !in.Codec.Valid(input.Bytes) {
				return fmt.Errorf("its input %s does not decode", in.Name)
			}
			s.storeInput(p, s.InputBuffer(e, in), input)
		}
	}
	return core.BadSection("inputs", r.Err())
}

func (s *Server) storeInput(p *peer, b *core.InputBuffer, input wire.Input) {
	switch {
	case input.Tick < s.now:
		if input.Tick > 0 && b.PutLate(input.Tick, input.Bytes, input.Lag) {
			s.counts.LateInputs++
			p.lateInputs++
		}
	case input.Tick-s.now < 128:
		b.Put(input.Tick, input.Bytes, input.Lag)
	}
}

// simulate runs an entity's step functions for one tick, on behalf of its owner.
func (s *Server) simulate(e *core.Entity, tick components.Tick) {
	e.CommitInputs(tick, 0)
	s.Quantise(e)
	owner, _ := e.Owner.Peer()
	for _, b := range e.Inputs {
		entry := s.TakeInput(e, b, tick)
		if entry == nil {
			continue
		}
		s.counts.Inputs++
		if entry.Guessed {
			s.counts.GuessedInputs++
		}
		if p := s.byID[owner]; p != nil {
			s.setViewTime(p, entry.Tick, entry.Lag)
			p.inputs++
			if entry.Guessed {
				p.guessedInputs++
			}
		}
		s.acting = owner
		s.RunStep(e, b, entry, false)
		s.acting = 0
	}
	s.Quantise(e)
}

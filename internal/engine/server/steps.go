package server

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// stepper drives one entity's step functions on behalf of its owner.
type stepper struct {
	sight
	// owner is nil if no client owns the entity.
	owner *peer
}

// simulate runs an entity's step functions for one tick.
func (s *Server) simulate(e *core.Entity, tick components.Tick) {
	s.Stir(e)
	e.CommitInputs(tick, timeline.At(tick), true)
	s.stepper = stepper{sight{server: s}, s.ownerOf(e)}
	rounded := s.stepper.owner != nil && s.stepper.owner.revision < 2 && len(e.Inputs) > 0
	if rounded {
		s.Quantise(e)
	}
	s.acting, _ = e.Owner.Peer()
	s.Simulate(e, tick, false, &s.stepper)
	s.acting = 0
	if rounded {
		s.Quantise(e)
	}
	s.replace(e)
}

// BeforeStep implements [core.Driver].
func (d *stepper) BeforeStep(b *core.InputBuffer, entry *timeline.Entry, lag uint32) {
	s, p := d.server, d.owner
	s.EachInTree(s.Stepping.Entity, (*core.Entity).Settle)
	if b != nil {
		s.countInput(p, entry.Guessed && b.Last() != nil) // before the first input there is none to miss
	}
	if p == nil {
		return
	}
	tick := s.Stepping.Tick
	if p.laggedAt != tick {
		p.laggedAt, p.earlierLag = tick, p.lastLag
	}
	if b == nil {
		lag = p.earlierLag
	} else {
		p.lastLag = entry.Lag
	}
	s.setViewTime(p, tick, lag)
	d.peer, d.view = p, p.viewTime
}

// countInput counts a step with an input. The owner may be nil.
func (s *Server) countInput(owner *peer, guessed bool) {
	var guesses uint64
	if guessed {
		guesses = 1
	}
	s.counts.Inputs++
	s.counts.GuessedInputs += guesses
	if owner != nil {
		owner.inputs++
		owner.guessedInputs += guesses
	}
}

// spawnKey returns what lets the owner of the running step match a spawn with the one that it predicted.
func (s *Server) spawnKey(kind *registry.Kind, owner components.Owner) (_ ecs.Value, predicted bool) {
	by := s.Stepping.Entity
	if _, isClient := owner.Peer(); !kind.PredictedSpawn || by == nil || by.Owner != owner || !isClient {
		return ecs.Value{}, false
	}
	return ecs.With(registry.SpawnKey{By: by.ID, Tick: s.Stepping.InputTick, Ordinal: s.Stepping.NextOrdinal(kind)}), true
}

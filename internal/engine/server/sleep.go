package server

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/spatial/grid"
)

// The game says which entities are asleep. One of those rests from the end of its next capture,
// which means that ticks pass it over. Whatever needs its present state stirs it for one more capture.

// sleepers keeps resting entities out of each tick's work.
type sleepers struct {
	// active is the slots in use whose entities do not rest.
	active bitset.Set
	// grid has resting entities, and outlasts the tick. Only the entries of filed still count.
	grid  grid.Grid
	filed bitset.Set
	// cell is the width of the grid's cells.
	cell float32
	// unfiled counts the times that a resting entity had to go in a tick's own grid, since this one was built.
	unfiled int
}

// SetAsleep lets an entity rest after this tick, or ends that.
func (s *Server) SetAsleep(e *core.Entity, asleep bool) {
	if record := s.record(e); record.asleep != asleep {
		record.asleep = asleep
		s.Stir(e)
	}
}

// Asleep reports whether the game has put an entity to sleep.
func (s *Server) Asleep(e *core.Entity) bool { return s.record(e).asleep }

// Stir has an entity captured in this tick, even if it is asleep.
func (s *Server) Stir(e *core.Entity) {
	s.sleepers.active.Add(e.Slot)
	s.sleepers.filed.Remove(e.Slot)
}

// captureActive captures every entity that does not rest, and lets those rest that can.
func (s *Server) captureActive() {
	s.stirNeeded()
	for slot := range s.sleepers.active.All() {
		e := s.slots.All[slot]
		if e.Dead {
			continue
		}
		s.capture(e)
		// The engine itself moves what is stepped or attached, in every tick.
		if e.asleep && !e.IsStepped() && !e.Attached() {
			e.restsAt = e.Transform.Position
			s.sleepers.active.Remove(slot)
		}
	}
}

// stirNeeded stirs the entities whose state must arrive with a call, with the answer to one, or
// with the end of the match.
func (s *Server) stirNeeded() {
	z := &s.sleepers
	if z.active.Contains(s.visibility.all) {
		return
	}
	if s.phase >= ending {
		z.active.Assign(s.visibility.all)
	}
	for _, p := range s.peers {
		for slot := range p.confirm.And(s.visibility.all) {
			z.active.Add(slot)
		}
		// Capturing what a client writes may overrule it, for which captureCalled comes too late.
		for _, written := range [...]bitset.Set{p.owned, p.held} {
			for slot := range written.All() {
				if e := s.slots.All[slot]; !z.active.Has(slot) && e.Queue.Len() > 0 {
					z.active.Add(slot)
				}
			}
		}
	}
	z.filed.Subtract(z.active)
}

// captureCalled captures the resting entities that have calls, which must find the state before them.
func (s *Server) captureCalled(calls []core.Queued) {
	stirred := false
	for _, q := range calls {
		if e := q.Entity; e != nil && !e.Dead && !s.sleepers.active.Has(e.Slot) {
			s.Stir(e)
			s.capture(s.record(e))
			stirred = true
		}
	}
	if stirred {
		for _, p := range s.peers {
			p.view.MarkChanged(s.changed, s.now)
		}
	}
}

// fileSleepers builds the grid of resting entities anew, once going without has cost as much as that does.
func (s *Server) fileSleepers(cell float32) {
	z := &s.sleepers
	if z.cell == cell && z.unfiled <= z.filed.Len() {
		return
	}
	z.cell, z.unfiled = cell, 0
	z.grid.Reset(cell)
	z.filed.Assign(s.visibility.all)
	z.filed.Subtract(z.active)
	for slot := range z.filed.All() {
		s.file(&z.grid, slot, s.slots.All[slot].restsAt)
	}
}

func (s *Server) file(g *grid.Grid, slot int, at components.Vec3) {
	s.interest.positions[slot] = at
	g.Add(int32(slot), at, at)
}

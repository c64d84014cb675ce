package systems

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/spatial"
	"github.com/tickwire/tickwire/internal/spatial/grid"
)

// A peer that is not sent every tick draws a body between samples that lie several ticks apart.

// pastSpans is where bodies have been since their last update, for the kinds that one tick updates.
type pastSpans struct {
	list []pastSpan
	// grid holds the list, and is built by the first trace that needs it.
	grid    grid.Grid
	indexed bool
}

type pastSpan struct {
	// move is the body's place in the tick's moves.
	move int
	// around holds the whole collider in each of the ticks, and on a line to an overdue sample, which may stray from that path.
	around spatial.Bounds
}

// maxListedSpans is how many spans a trace tries one by one. Up to here that is quicker than building a grid for a few traces.
const maxListedSpans = 256

// extendSpans adds the moves from the first on to their bodies' spans, which end here if the tick is due.
func (t *pastTick) extendSpans(first, interval int) {
	due := timeline.Due(t.tick, interval)
	for i := first; i < len(t.moves); i++ {
		m := &t.moves[i]
		trail, here := m.body.Owner.trail, spatial.Around(m.to.Position, m.to.Position)
		trail.swept = trail.swept.Joined(here)
		if due {
			t.spans.list = append(t.spans.list, pastSpan{i, trail.swept.Grown(2*trail.swept.Lo.Distance(trail.swept.Hi) + m.collider.Reach())})
			trail.swept = here
		}
	}
}

func (t *pastTick) indexSpans() *grid.Grid {
	s := &t.spans
	if !s.indexed {
		s.indexed = true
		s.grid.Reset(spatial.CellWidth(len(s.list), func(i int) *spatial.Collider { return &t.moves[s.list[i].move].collider }))
		for i, span := range s.list {
			s.grid.Add(int32(i), span.around.Lo, span.around.Hi)
		}
	}
	return &s.grid
}

// spansNear appends the places in the list of the spans in which a sweep may touch a body.
func (t *pastTick) spansNear(s *spatial.Sweep, ids []int32) []int32 {
	if len(t.spans.list) > maxListedSpans {
		ids = t.indexSpans().Along(s.From, s.To, s.Reach, ids)
	} else {
		for i := range t.spans.list {
			ids = append(ids, int32(i))
		}
	}
	return slices.DeleteFunc(ids, func(id int32) bool { return !s.MayTouchWithin(&t.spans.list[id].around) })
}

// find returns an entity's move, or nil. Moves are in the order of kinds, and then of NetIDs.
func (t *pastTick) find(e *core.Entity) *pastMove {
	i, found := slices.BinarySearchFunc(t.moves, e, func(m pastMove, e *core.Entity) int {
		return cmp.Or(cmp.Compare(m.body.Owner.net.Kind.Index, e.Kind.Index), cmp.Compare(m.body.Owner.net.ID, e.ID))
	})
	if !found {
		return nil
	}
	return &t.moves[i]
}

// trySpans tries the bodies of all kinds that the peer is sent as often as this one.
func (r *rewind) trySpans(h *colliderHistory, like *registry.Kind) {
	interval, at := r.samples.Interval(like.Index), r.samples.Shown(like, r.view)
	end := h.recorded(timeline.DueBefore(at+timeline.Time(interval)*timeline.Fraction, interval))
	if end == nil {
		return
	}
	h.ids = end.spansNear(&r.Sweep, h.ids[:0])
	for _, id := range h.ids {
		last := &end.moves[end.spans.list[id].move]
		e := last.body.Owner.net
		if last.body.Removed() || r.samples.Interval(e.Kind.Index) != interval {
			continue
		}
		from, to, t := r.samples.Around(e, at)
		// A collider that was added since has no earlier move.
		move := *cmp.Or(h.moveAt(to, e), last)
		move.body, move.from = last.body, cmp.Or(h.moveAt(from, e), &move).to
		r.tryMove(&move, t)
	}
}

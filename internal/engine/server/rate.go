package server

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// A revision-2 peer gets datagrams only in send ticks, and a kind's records only in the send ticks
// that are due for the kind. Those ticks are the same for all peers, so peers share encoded state.
// A record that finds no room stays due, since one send's budget is only a part of its interval's.
// A commit never waits, and takes along the state that it depends on.

// rates is the server's schedule, and what it means for this tick.
type rates struct {
	// schedule is that of revision-2 peers, and everyTick that of the others.
	schedule, everyTick timeline.Schedule
	slowKinds           []slowKind
	// lookBack is how many ticks before a peer's view the samples may lie that it draws from.
	lookBack int
	// notDue is the entities whose kind passes over this tick.
	notDue bitset.Set
	// due and committed are storage for one peer after another.
	due, committed bitset.Set
}

// slowKind is a kind that is updated less often than peers are sent to.
type slowKind struct {
	*registry.Kind
	// slots is its entities, and may have free slots too.
	slots bitset.Set
}

// newRates rounds each kind's rate up to one that a whole number of sends gives.
func newRates(kinds []*registry.Kind, tickRate, sendRate int) rates {
	var r rates
	send := tickRate / sendRate
	if send > 1 {
		r.schedule.Send = send
	}
	intervals := make([]int, len(kinds))
	for i, kind := range kinds {
		intervals[i] = send
		if kind.UpdateRate > 0 && sendRate/kind.UpdateRate > 1 {
			intervals[i] *= sendRate / kind.UpdateRate
			r.slowKinds, r.schedule.Kinds = append(r.slowKinds, slowKind{Kind: kind}), intervals
		}
	}
	for i, kind := range kinds {
		if kind.Interpolated && intervals[i] > 1 {
			gap := 2*intervals[i] - send // from a due sample to an overdue one, at most
			r.lookBack = max(r.lookBack, r.schedule.Delay(i)+gap)
		}
	}
	return r
}

// Schedule returns the schedule of revision-2 peers.
func (s *Server) Schedule() *timeline.Schedule { return &s.rates.schedule }

func (s *Server) scheduleOf(p *peer) *timeline.Schedule {
	if p.revision < 2 {
		return &s.rates.everyTick
	}
	return &s.rates.schedule
}

// findNotDue files new entities under their kinds, and notes those that pass over this tick.
func (s *Server) findNotDue() {
	r := &s.rates
	r.notDue.Clear()
	for i := range r.slowKinds {
		kind := &r.slowKinds[i]
		for slot := range s.reshaped.All() {
			kind.slots.Put(slot, s.slots.All[slot].Kind == kind.Kind)
		}
		if !timeline.Due(s.now, r.schedule.Interval(kind.Index)) {
			r.notDue.Union(kind.slots)
		}
	}
}

// sendsEverything reports whether nothing may wait for a peer, because it is sent every tick or
// because its scene, its connection or the match is ending.
func (s *Server) sendsEverything(p *peer) bool {
	return p.revision < 2 || p.goodbye != nil || s.phase >= ending || len(s.sceneChanges) > 0
}

// isSendTick reports whether a peer gets its datagrams in this tick.
func (s *Server) isSendTick(p *peer) bool {
	return timeline.Due(s.now, s.rates.schedule.SendInterval()) || s.sendsEverything(p)
}

// due returns the pending entities whose changes a peer is sent in this tick.
func (s *Server) due(p *peer) bitset.Set {
	r, isSendTick := &s.rates, s.isSendTick(p)
	if isSendTick && len(r.notDue) == 0 || s.sendsEverything(p) {
		return p.view.Pending
	}
	r.due.Clear()
	if isSendTick {
		r.due.Assign(p.view.Pending)
		r.due.Subtract(r.notDue)
		for slot := range p.owned.And(r.notDue) {
			r.due.Put(slot, s.isPredicted(&s.slots.All[slot].Entity))
		}
		r.due.Union(p.overdue)
	}
	s.addNeededByCommit(p, &r.due)
	r.due.Intersect(p.view.Pending)
	return r.due
}

// noteOverdue keeps due the records that a send tick's datagrams had no room for.
func (s *Server) noteOverdue(p *peer, records []record) {
	if len(s.rates.slowKinds) == 0 || p.revision < 2 || !s.isSendTick(p) {
		return
	}
	for i := range records {
		if r := &records[i]; r.track.Sent == s.now && p.overdue.Has(r.entity.Slot) {
			s.noteOverdueSample(p, r.entity)
		}
	}
	p.overdue.Clear()
	for i := range records {
		if r := &records[i]; r.track.Sent != s.now {
			p.overdue.Add(r.entity.Slot)
		}
	}
}

// addNeededByCommit adds the entities whose state must be in a peer's commit of this tick.
func (s *Server) addNeededByCommit(p *peer, to *bitset.Set) {
	to.Union(p.confirm)
	if p.pack != nil {
		to.Union(p.pack.Called)
	}
	for _, e := range s.dying {
		to.Add(e.Slot)
	}
}

// probes reports whether a record may have a pose with no baseline: in the first probeTicks of its
// motion, and then in the first update of every probeTicks.
func (s *Server) probes(r *record) bool {
	age := s.now - r.track.Poses.Since
	return age <= probeTicks || int(age%probeTicks) < s.rates.schedule.Interval(r.entity.Kind.Index)
}

// takeTiming returns the number for a peer's Timing section, or 0 if this tick has none. Of the
// Clocks since the last send it tells of the most delayed, as if that had arrived in this tick.
func (s *Server) takeTiming(p *peer) components.Tick {
	if p.worstClock != 0 {
		p.worstClock++
	}
	if p.clockHeard > p.clockMeasured {
		p.clockMeasured = p.clockHeard
		if p.worstClock == 0 || p.clockHeard < p.worstClock {
			p.worstClock = p.clockHeard
		}
	}
	if !s.isSendTick(p) {
		return 0
	}
	worst := p.worstClock
	p.worstClock, p.clockAnswered = 0, p.clockHeard
	return worst
}

// betweenSends is what a connection gathers from one send tick to the next.
type betweenSends struct {
	// waitingCalls is places in the plan: unreliable calls of earlier ticks.
	waitingCalls bitset.Set
	// overdue is the entities whose records the last send had no room for.
	overdue bitset.Set
	// clockMeasured is the last of clockHeard that worstClock has taken in. worstClock is the stamp
	// that would arrive in this tick at the longest delay since the last send, or 0.
	clockMeasured, worstClock components.Tick
}

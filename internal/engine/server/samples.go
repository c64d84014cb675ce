package server

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// A client draws an interpolated entity on straight lines between the samples that it was sent: those
// of the ticks that are due for its kind, and those that commits carried in between. An overdue
// record's sample takes the place of the one that was due.

// extraSample notes that a peer was sent an entity's state in a tick that was not due for its kind.
type extraSample struct {
	tick    components.Tick
	slot    int32
	overdue bool
}

func compareSamples(a, b extraSample) int {
	return cmp.Or(cmp.Compare(a.tick, b.tick), cmp.Compare(a.slot, b.slot))
}

// LookBack returns how many ticks before a peer's view the samples may lie that it draws from.
func (s *Server) LookBack() int { return s.rates.lookBack }

// oldestSample is as far back as anything is needed for a peer's view, or for a corner.
func (s *Server) oldestSample() timeline.Time {
	return s.oldestView() - (cornerRepeats+1)*timeline.Time(s.rates.lookBack)*timeline.Fraction
}

// noteExtraSamples follows the writing of a peer's commit.
func (s *Server) noteExtraSamples(p *peer) {
	r := &s.rates
	if r.lookBack == 0 || p.revision < 2 {
		return
	}
	oldest := s.now - min(s.now, components.Tick(s.MaxRewind()+r.lookBack))
	expired, _ := slices.BinarySearchFunc(p.extraSamples, extraSample{tick: oldest}, compareSamples)
	p.extraSamples = p.extraSamples[expired:]

	r.committed.Assign(p.whole)
	s.addNeededByCommit(p, &r.committed)
	for slot := range r.committed.And(p.view.Pending) {
		kind := s.slots.All[slot].Kind
		if kind.Interpolated && !timeline.Due(s.now, r.schedule.Interval(kind.Index)) && p.view.Track(slot).Sent == s.now {
			p.extraSamples = append(p.extraSamples, extraSample{tick: s.now, slot: int32(slot)})
		}
	}
}

// noteOverdueSample follows the sending of an overdue record.
func (s *Server) noteOverdueSample(p *peer, e *entity) {
	if e.Kind.Interpolated && s.rates.schedule.Between(e.Kind.Index, s.now) {
		sample := extraSample{tick: s.now, slot: int32(e.Slot), overdue: true}
		at, _ := slices.BinarySearchFunc(p.extraSamples, sample, compareSamples)
		p.extraSamples = slices.Insert(p.extraSamples, at, sample)
	}
}

// Samples says which states of entities one peer draws from.
type Samples struct {
	*timeline.Schedule
	extra []extraSample
	now   components.Tick
}

// SamplesOf returns the samples of a peer that is in the match. They are good for the running call or input.
func (s *Server) SamplesOf(id components.PeerID) Samples { return s.samplesOf(s.byID[id]) }

func (s *Server) samplesOf(p *peer) Samples { return Samples{s.scheduleOf(p), p.extraSamples, s.now} }

// Shown returns the time at which the peer, with this view, shows a kind.
func (s *Samples) Shown(kind *registry.Kind, view timeline.Time) timeline.Time {
	interval := s.Interval(kind.Index)
	if interval == 1 {
		return view
	}
	// A view that has run past the last update shows that.
	return min(s.View(kind.Index, view), timeline.At(timeline.DueBefore(timeline.At(s.now), interval)))
}

// Around returns the ticks of an entity's last sample before a time and of the next, and how far the time lies between them.
func (s *Samples) Around(e *core.Entity, at timeline.Time) (from, to components.Tick, t float32) {
	interval := s.Interval(e.Kind.Index)
	from = timeline.DueBefore(at, interval)
	to = from + components.Tick(interval)
	if s.missed(e, from) {
		from -= min(from, components.Tick(interval))
	}
	if s.missed(e, to) {
		to += components.Tick(interval)
	}
	for tick := from + 1; tick < to; tick++ {
		switch {
		case s.find(e, tick) == nil:
		case timeline.At(tick) < at:
			from = tick
		default:
			to = tick
		}
	}
	return from, to, float32(at-timeline.At(from)) / float32(timeline.At(to-from))
}

// find returns an entity's extra sample of a tick, or nil.
func (s *Samples) find(e *core.Entity, tick components.Tick) *extraSample {
	at, found := slices.BinarySearchFunc(s.extra, extraSample{tick: tick, slot: int32(e.Slot)}, compareSamples)
	if !found {
		return nil
	}
	return &s.extra[at]
}

// missed reports whether an overdue sample has taken the place of the one of a due tick.
func (s *Samples) missed(e *core.Entity, due components.Tick) bool {
	send, next := components.Tick(s.SendInterval()), due+components.Tick(s.Interval(e.Kind.Index))
	for tick := due + send; tick < next; tick += send {
		if sample := s.find(e, tick); sample != nil && sample.overdue {
			return true
		}
	}
	return false
}

// placement returns where the peer, with this view, shows an entity that it does not control.
func (s *Samples) placement(e *core.Entity, view timeline.Time) core.Placement {
	if e.Motion.Empty() || s.Interval(e.Kind.Index) == 1 {
		return e.Past(view, 0)
	}
	from, to, t := s.Around(e, s.Shown(e.Kind, view))
	if t >= 1 {
		return e.Past(timeline.At(to), 0)
	}
	between := func(m *timeline.Motion) timeline.Pose {
		a, b := timeline.Between(m.Around(timeline.At(from), 0)), timeline.Between(m.Around(timeline.At(to), 0))
		return timeline.Between(&a, &b, t)
	}
	p := core.Placement{World: between(&e.Motion).Transform}
	if e.Rig != nil {
		p.Local = between(&e.Rig.Motion)
	}
	return p
}

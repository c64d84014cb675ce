package timeline

import "slices"

// maxSamples is over four seconds at the highest tick rate. A series with more loses its oldest.
const maxSamples = 1024

// usualSamples is room for the view of a client on a steady link. A series grows past it if it must.
const usualSamples = 6

// maxAdded is the most samples that one Add appends.
const maxAdded = 2

// maxFirstGap is the longest silence after a first sample, in updates, that may be put down to loss.
const maxFirstGap = 4

// Sample is a value that the server had at one time.
type Sample[T any] struct {
	Time  Time
	Value T
	// assumed marks the end of a rest, which no record has told of.
	assumed bool
}

// Series is the recent samples of one value, in order of time.
type Series[T any] struct {
	samples []Sample[T]
	moving  bool
}

// Empty reports whether there is no sample.
func (s *Series[T]) Empty() bool { return len(s.samples) == 0 }

// Clear forgets every sample.
func (s *Series[T]) Clear() { s.samples, s.moving = s.samples[:0], false }

// Newest returns the last sample. There must be one.
func (s *Series[T]) Newest() *Sample[T] { return &s.samples[len(s.samples)-1] }

// Doubt says what a receiver may have missed.
type Doubt struct {
	// Lost is the last time at which some frame was found missing.
	Lost Time
	// View is how far the series has been shown.
	View Time
	// Interval is the ticks from one update to the next, or 0 for one.
	Interval int
	// Overdue is set if the sample stands in for the last update that was due, which the link had no room for.
	Overdue bool
}

// Add appends the newest sample, or replaces one at the same time. Changed says whether the value
// differs from the last.
//
// The server says nothing of a value at rest. So after a silence the value is taken to have
// rested until the last update that was due before its change, unless it was moving and its records may have been lost.
func (s *Series[T]) Add(at Time, value T, changed bool, d Doubt) {
	switch {
	case s.Empty():
		changed = false
	case s.Newest().Time >= at:
		s.Newest().Value, s.moving = value, s.moving || changed
		return
	case changed:
		interval := max(d.Interval, 1)
		last, restedUntil := *s.Newest(), At(DueBefore(at, interval))
		if d.Overdue {
			restedUntil = At(DueBefore(restedUntil, interval))
		}
		mayBeMoving := s.moving || len(s.samples) == 1 && at-last.Time <= maxFirstGap*Time(interval)*Fraction
		if mayBeMoving && d.Lost > last.Time {
			restedUntil = min(restedUntil, d.View) // it moves on from where it is shown
		}
		if restedUntil > last.Time {
			s.samples = append(s.samples, Sample[T]{restedUntil, last.Value, true})
		}
	}
	if len(s.samples) >= maxSamples {
		s.samples = slices.Delete(s.samples, 0, maxSamples/8)
	}
	s.samples, s.moving = append(s.samples, Sample[T]{Time: at, Value: value}), changed
}

// Insert adds a sample that a later one has overtaken. Update turns the value before it into its own.
func (s *Series[T]) Insert(at Time, update func(*T)) {
	i := s.upTo(at)
	if i < 0 || i == len(s.samples)-1 || s.samples[i].Time == at && !s.samples[i].assumed {
		return
	}
	late := Sample[T]{Time: at, Value: s.samples[i].Value}
	update(&late.Value)
	switch {
	case s.samples[i].Time == at:
		s.samples[i] = late
		return
	case s.samples[i+1].assumed:
		s.samples[i+1].Value = late.Value
	}
	s.samples = slices.Insert(s.samples, i+1, late)
}

// Forget lets go of samples that are not needed for any time from this one on.
func (s *Series[T]) Forget(before Time) {
	// Waiting until the storage is full keeps the copying cheap, and so does leaving a quarter of it free.
	if cap(s.samples)-len(s.samples) >= maxAdded {
		return
	}
	kept := s.samples[max(s.upTo(before), 0):]
	if room := max(len(kept)+max(len(kept)/4, maxAdded), usualSamples); room > cap(s.samples) {
		s.samples = make([]Sample[T], 0, room)
	}
	s.samples = append(s.samples[:0], kept...)
	clear(s.samples[len(s.samples):cap(s.samples)])
}

// Around returns the values on both sides of a moment, and how far it lies from the first to the
// second. The moment is some fraction of a tick after a time. There must be a sample, and outside
// the samples both values are the nearest.
func (s *Series[T]) Around(at Time, fraction float32) (from, to *T, t float32) {
	ahead := fraction * Fraction
	i := s.upTo(at + Time(ahead))
	a := &s.samples[max(i, 0)]
	if i < 0 || i == len(s.samples)-1 {
		return &a.Value, &a.Value, 0
	}
	b := &s.samples[i+1]
	return &a.Value, &b.Value, (float32(at-a.Time) + ahead) / float32(b.Time-a.Time)
}

// upTo returns the place of the last sample up to a time, or -1. Most times asked for are recent.
func (s *Series[T]) upTo(at Time) int {
	i := len(s.samples) - 1
	for i >= 0 && s.samples[i].Time > at {
		i--
	}
	return i
}

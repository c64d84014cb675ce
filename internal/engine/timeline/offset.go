// Package timeline holds what runs along ticks on either side: a client's clocks, an entity's
// inputs, and the samples of its motion.
package timeline

// Fraction is the number of steps in a tick for times that fall between ticks.
const Fraction = 16

// Time is in sixteenths of a tick.
type Time int64

// At returns the time of a tick.
func At[T ~uint32](tick T) Time { return Time(tick) * Fraction }

// A level shift is shiftSamples in a row that each lie shiftTicks or more below every recent sample.
// Jitter seldom does that, and a stall of one side always does.
const shiftSamples, shiftTicks = 3, 3

// slewSteps spaces the ticks that a clock gives up outside a level shift, so that motion stays even.
const slewSteps = 8

// bounds is the least and the greatest of some samples.
type bounds struct{ best, worst int64 }

func (b bounds) join(o bounds) bounds { return bounds{min(b.best, o.best), max(b.worst, o.worst)} }

// envelope is the bounds of the last one to two seconds of an offset between two sides' clocks.
// Following the worst case is what lets a clock adapt to jitter.
type envelope struct {
	current, previous bounds
	since             int64
	known             bool
	// low bounds the latest run of samples that may be a level shift, and lows is its length.
	low  bounds
	lows int
}

// add takes a sample, and reports whether the envelope has moved down as a whole or is new.
func (e *envelope) add(sample, step int64, tickRate int) (shifted bool) {
	one, all := bounds{sample, sample}, e.bounds()
	if !e.known || sample < all.worst-max(int64(tickRate)/2, 1) {
		// So far below the worst case, the past says nothing.
		e.restart(one, step)
		return true
	}
	if e.lows > 0 {
		one = one.join(e.low)
	}
	if sample <= all.best-shiftTicks {
		e.low = one
		e.lows++
		if e.lows < shiftSamples {
			return false
		}
		// The link is the same as before the stall, so it keeps its jitter.
		e.restart(one.join(bounds{one.best, one.best + all.worst - all.best}), step)
		return true
	}
	e.lows = 0
	if step-e.since >= int64(tickRate) {
		e.current, e.previous, e.since = one, e.current, step
	} else {
		e.current = e.current.join(one)
	}
	return false
}

func (e *envelope) restart(b bounds, step int64) {
	*e = envelope{current: b, previous: b, since: step, known: true}
}

func (e *envelope) bounds() bounds { return e.current.join(e.previous) }

func (e *envelope) worst() int64 { return e.bounds().worst }

// Package timeline holds what runs along ticks on either side: a client's clocks, an entity's
// inputs, and the samples of its motion.
package timeline

// Fraction is the number of steps in a tick for times that fall between ticks.
const Fraction = 16

// Time is in sixteenths of a tick.
type Time int64

// At returns the time of a tick.
func At[T ~uint32](tick T) Time { return Time(tick) * Fraction }

// worst is the largest of the last one to two seconds of samples. Following the worst case is what
// lets a clock adapt to jitter.
type worst struct {
	current, previous int64
	since             int64
	known             bool
}

func (w *worst) add(sample, step int64, tickRate int) {
	switch {
	case !w.known || sample < w.value()-int64(tickRate)/2:
		// So far below the worst case, one of the two sides was paused. The past says nothing.
		*w = worst{current: sample, previous: sample, since: step, known: true}
	case step-w.since >= int64(tickRate):
		w.current, w.previous, w.since = sample, w.current, step
	default:
		w.current = max(w.current, sample)
	}
}

func (w *worst) value() int64 { return max(w.current, w.previous) }

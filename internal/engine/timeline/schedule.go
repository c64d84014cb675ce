package timeline

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
)

// Schedule says in which ticks a client is sent state: those whose number is a multiple of an
// interval. The zero value is every tick.
type Schedule struct {
	// Send is the ticks from one send to the next, or 0 for one.
	Send int
	// Kinds has each kind's interval, a multiple of Send. It is empty if no kind is slower than Send.
	Kinds []int
}

// Check returns an error unless a server with this tick rate and so many kinds could have the schedule.
func (s *Schedule) Check(tickRate, kinds int) error {
	if s.Send < 0 || s.Send > tickRate {
		return fmt.Errorf("its send interval is %d ticks, at %d ticks a second", s.Send, tickRate)
	}
	if len(s.Kinds) != 0 && len(s.Kinds) != kinds {
		return fmt.Errorf("it has %d update intervals for %d kinds", len(s.Kinds), kinds)
	}
	for kind, interval := range s.Kinds {
		if interval < 1 || interval > tickRate || interval%s.SendInterval() != 0 {
			return fmt.Errorf("the update interval of kind %d is %d ticks: it must be a whole number of sends, and at most a second", kind, interval)
		}
	}
	return nil
}

// SendInterval returns the ticks from one send to the next.
func (s *Schedule) SendInterval() int { return max(s.Send, 1) }

// Interval returns the ticks from one update of a kind to the next.
func (s *Schedule) Interval(kind int) int {
	if len(s.Kinds) == 0 {
		return s.SendInterval()
	}
	return s.Kinds[kind]
}

// Delay returns how many ticks behind a client's view a kind is shown. The view itself allows for
// the send interval, and for one lost send. A slower kind needs the rest of two of its own intervals.
func (s *Schedule) Delay(kind int) int { return 2 * (s.Interval(kind) - s.SendInterval()) }

// View returns the time at which a client with this view shows a kind.
func (s *Schedule) View(kind int, view Time) Time { return view - Time(s.Delay(kind))*Fraction }

// Between reports whether a tick is a send tick between two that are due for a kind.
func (s *Schedule) Between(kind int, tick components.Tick) bool {
	return len(s.Kinds) > 0 && Due(tick, s.SendInterval()) && !Due(tick, s.Kinds[kind])
}

// Due reports whether a tick is one of those that lie an interval apart.
func Due(tick components.Tick, interval int) bool {
	return interval == 1 || tick%components.Tick(interval) == 0
}

// DueBefore returns the last tick before a time that is due, or 0.
func DueBefore(at Time, interval int) components.Tick {
	if interval == 1 { // the usual case, with no division
		return components.Tick(max(at-1, 0) / Fraction)
	}
	return components.Tick(max(at-1, 0) / (Time(interval) * Fraction) * Time(interval))
}

package timeline

import (
	"math"

	"github.com/tickwire/tickwire/components"
)

// LastTick leaves a client's clocks room to run ahead without overflowing. A server that names a
// later tick is refused as malformed.
const LastTick = math.MaxUint32 - 1<<24

// maxCatchUp is the most ticks that a client makes up by running two in a step. Further behind, it jumps.
const maxCatchUp = 8

// Clock keeps a client's two times in line with the server's ticks. Its own tick runs ahead, so
// that inputs arrive just before they are due. Its view of other entities runs behind, so that
// there is always a later sample to move towards.
//
// Both are measured against the client's count of steps, which no correction touches, so a
// correction never feeds back into the next measurement.
type Clock struct {
	// Steps counts the client's steps.
	Steps components.Tick
	// Newest is the latest server tick that has been heard of.
	Newest components.Tick
	// View is the server time at which other entities are shown.
	View Time

	tickRate int
	heard    components.Tick
	// arrival is the server tick in which a step's datagram arrives, less the step.
	arrival envelope
	// age is a step less the newest server tick known in it.
	age envelope
	// roundTrip is the steps that the last answered datagram took.
	roundTrip int
	// shifted is set from a level shift of arrival until the client is no longer ahead.
	shifted bool
	// skippedAt is the last step that ran no tick.
	skippedAt components.Tick
}

// Start sets the clock from the server's tick and the round trip in ticks.
func (c *Clock) Start(server components.Tick, roundTrip, tickRate int) {
	*c = Clock{Steps: c.Steps, Newest: server, View: At(server), tickRate: tickRate}
	c.Arrived(c.Steps, server+components.Tick(roundTrip)+1)
}

// Heard notes a frame from this server tick.
func (c *Clock) Heard(server components.Tick) { c.Newest = max(c.Newest, server) }

// Arrived notes the server tick in which the datagram of a step arrived.
func (c *Clock) Arrived(step, server components.Tick) {
	c.roundTrip = int(c.Steps - min(step, c.Steps))
	if c.arrival.add(int64(server)-int64(step), int64(c.Steps), c.tickRate) {
		c.shifted = true
	}
}

// Overtaken reports whether the server is past the tick in which this step's datagram was expected
// to arrive. That happens when the client has stalled.
func (c *Clock) Overtaken() bool { return int64(c.Steps)+c.arrival.worst() < int64(c.Newest) }

// SoonestArrival returns the earliest server tick that this step's datagram is likely to arrive in.
func (c *Clock) SoonestArrival() components.Tick {
	return components.Tick(max(int64(c.Steps)+c.arrival.bounds().best, 0))
}

// Reach returns how many ticks a client may run past the newest that it has heard of: about three
// seconds' worth, and within its history.
func (c *Clock) Reach() int {
	return min(max(3*c.tickRate, 2*c.tickRate+maxCatchUp), History(c.tickRate)-maxCatchUp)
}

// OutOfReach reports whether the round trip is too long for inputs to arrive with this margin.
func (c *Clock) OutOfReach(margin int) bool { return c.roundTrip+margin > c.Reach() }

// Lead plans a step for a client with inputs that is at this tick: how many ticks to run, and the
// number of the first. The margin is in ticks.
func (c *Clock) Lead(at components.Tick, margin int) (first components.Tick, ticks int) {
	limit := int64(c.Newest) + int64(c.Reach())
	target := min(max(int64(c.Steps)+c.arrival.worst()+int64(margin), int64(c.Newest)+1), limit)
	behind := target - int64(at) - 1
	c.shifted = c.shifted && behind < -1
	// Running early costs only delay, so the client stops outright only if slewing would not do.
	mustWait := c.shifted || int64(at) > limit || -behind > int64(c.tickRate)
	switch {
	case behind > maxCatchUp:
		return components.Tick(target), 1
	case behind > 0:
		return at + 1, 2
	case behind < -1 && (mustWait || c.Steps-c.skippedAt >= slewSteps):
		c.skippedAt = c.Steps
		return at, 0
	default:
		return at + 1, 1
	}
}

// Follow returns the number of the next tick for a client without inputs, which only keeps near
// the server's newest.
func (c *Clock) Follow(at components.Tick) components.Tick {
	if c.age.known && int64(at) > int64(c.Steps)-c.age.worst()+maxCatchUp {
		return at
	}
	return max(at+1, c.Newest)
}

// Slide moves the view on by a step, and by a sixteenth of a tick towards where it should be. After
// a stall it goes there at once. Call it once the step's frames have been heard. The margin and
// the send interval are in ticks.
func (c *Clock) Slide(margin, sendInterval int) {
	c.View += Fraction
	stalled := false
	if c.Newest > c.heard {
		c.heard = c.Newest
		shifted := c.age.add(int64(c.Steps)-int64(c.Newest), int64(c.Steps), c.tickRate)
		// A view so far past a frame that has just come has had nothing to show.
		stalled = shifted || c.View >= At(c.Newest)+shiftTicks*Fraction
	}
	target := Time(int64(c.Steps)-c.age.worst()-int64(margin)) * Fraction
	off := target - c.View
	// A first loss adds a send interval to the margin, which is no reason to jump.
	if stalled || off < -Time(maxCatchUp+sendInterval-1)*Fraction || off > Time(max(c.tickRate, maxCatchUp))*Fraction {
		c.View = target
	} else {
		c.View += max(-1, min(1, off))
	}
}

// Package congestion finds how fast a path may be sent to (RFC 8085). A sender asks for a report
// now and then, and the controller backs off when the answers show a queue or heavy loss. Random
// loss alone does not slow it. It has no clock: times are arguments, from any origin.
package congestion

import "time"

// Rates are in bytes a second.
const (
	// initialRate is seven packets a tick at 30 Hz.
	initialRate = 256 << 10
	// A queue may be another flow's, and loss may be the radio's, so neither alone takes the rate below these.
	queueFloor, lossFloor = 12 << 10, 24 << 10
	// leastRate is the floor when they come together.
	leastRate = 3 << 10
	packet    = 1200

	// heavyLoss is more than a game's link loses at random.
	heavyLoss = 0.15
	// nearGrowth is the share by which the rate grows in a second near the path's last known capacity.
	// It builds a queue so slowly that the next cut comes within a tick's worth.
	nearGrowth = 0.05
	// nearBand is how far above that capacity the path must have been clear before the rate grows fast again.
	nearBand = 1.12
	// vainCuts is how many cuts in a row must be in vain to show that another flow holds it.
	vainCuts = 2
	// memory is how long the controller then behaves like that flow, and how long it remembers a capacity.
	memory = 20 * time.Second
)

// Controller is one direction of one path.
type Controller struct {
	Path
	// tolerance is the queue that a quiet path may have.
	tolerance time.Duration

	rate float64
	// capacity is what the path delivered when it was last found full, or 0.
	capacity float64
	// Only answers to requests from after cutAt count towards another cut.
	cutAt      time.Duration
	cutQueue   time.Duration
	vain       int
	competeEnd time.Duration
	grownAt    time.Duration
}

// New returns a controller that keeps the path's queue below a tolerance.
func New(tolerance time.Duration) Controller {
	return Controller{tolerance: tolerance, rate: initialRate}
}

// Window returns the bytes that may be sent in a round trip, or 0 before the first answer.
func (c *Controller) Window() int {
	if c.RTT() == 0 {
		return 0
	}
	return max(1, int(c.rate*c.RTT().Seconds()))
}

// Full reports whether the path has lately been found full.
func (c *Controller) Full() bool { return c.capacity != 0 }

// RequestDue reports whether what is sent now should ask for a report. A sender far below its rate needs fewer.
func (c *Controller) RequestDue(now, often time.Duration) bool {
	const seldom = 200 * time.Millisecond
	since := now - c.requestedAt
	busy := float64(c.sent-c.sentAtRequest) > c.rate/4*since.Seconds()
	return c.requests == 0 || since >= seldom || since >= often && (busy || c.Overdue(now) > seldom/2)
}

// Answer takes a report, and reports whether its request was awaited.
func (c *Controller) Answer(r Report, now time.Duration) bool {
	lostBefore := c.Lost()
	if !c.add(r, now) {
		return false
	}
	// Jitter looks like a queue, so a noisy path is given more room.
	limit := c.tolerance + 3*c.jitter/2
	queue, fresh := c.queue(c.cutAt)
	loss, enough := c.loss(c.cutAt)
	elapsed := min(now-c.grownAt, time.Second/4)
	c.grownAt = now
	switch {
	case !fresh:
		// While the last cut's queue drains, the path delivers all that it can.
		if queue > limit && c.Full() {
			c.capacity = max(c.capacity, c.delivered())
		}
	case now < c.competeEnd:
		c.compete(queue > limit && c.Lost() > lostBefore, elapsed, now)
	case queue > limit:
		c.drain(queue, loss, now)
	case enough && loss > heavyLoss:
		c.capacity = c.delivered()
		c.cut(max(c.capacity, lossFloor), now)
	case queue < limit/2 && c.newest().rtt-c.shortest() < limit:
		c.vain, c.cutQueue = 0, 0
		c.grow(elapsed)
	}
	return true
}

func (c *Controller) cut(to float64, now time.Duration) { c.rate, c.cutAt = min(c.rate, to), now }

// drain slows down by enough to empty a queue in about half a second.
func (c *Controller) drain(queue time.Duration, loss float64, now time.Duration) {
	c.vain++
	// A queue of our own shrinks after a cut, and meanwhile keeps the path delivering as much as before.
	if c.cutQueue == 0 || queue < c.cutQueue*4/5 && c.delivered() > 0.8*c.capacity {
		c.vain = 0
	}
	if c.vain == vainCuts {
		c.rate, c.competeEnd = max(c.rate, c.capacity), now+memory
		c.vain, c.cutQueue = 0, 0
		return
	}
	if c.vain == 0 {
		c.capacity = c.delivered()
	}
	floor := float64(queueFloor)
	if loss > heavyLoss {
		floor = leastRate
	}
	c.cutQueue = queue
	c.cut(max(c.delivered()*max(0.5, 0.92-2*queue.Seconds()), floor), now)
}

// grow raises a rate that is being used. It doubles each round trip until the path has been found full.
func (c *Controller) grow(elapsed time.Duration) {
	if c.rate > 2*c.capacity || c.grownAt-c.cutAt > memory {
		c.capacity = 0
	}
	c.rate = max(c.rate, 0.9*c.capacity)
	if c.usage() < c.rate/2 {
		return
	}
	growth := elapsed.Seconds() / max(c.RTT(), 100*time.Millisecond).Seconds()
	switch {
	case c.capacity == 0:
	case c.rate < nearBand*c.capacity:
		growth = nearGrowth * elapsed.Seconds()
	default:
		growth = (c.rate/c.capacity - 1) * 2 * elapsed.Seconds()
	}
	c.rate *= 1 + min(growth, 1)
}

// compete follows TCP Reno, since a flow that fills the queue would starve one that avoids it.
func (c *Controller) compete(overflowed bool, elapsed, now time.Duration) {
	rtt := max(c.RTT(), 10*time.Millisecond).Seconds()
	switch {
	case overflowed:
		c.cut(max(c.rate/2, leastRate), now)
	case c.usage() > c.rate/2:
		c.rate += packet / rtt * elapsed.Seconds() / rtt
	}
}

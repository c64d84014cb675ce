package tickwire

import (
	"fmt"
	"math"
	"time"
)

// Advance makes up at most maxFrame of one frame, or minFrameSteps if that is longer. Running all
// the steps of a longer frame would only make the next one long too.
const (
	maxFrame      = 100 * time.Millisecond
	minFrameSteps = 5
)

// Advance drives the client from a render loop, in place of Step or Run. Give it the time since the
// last frame. It runs the steps that are due, which may be none, and returns how far the present lies
// after the last step, in ticks: from 0 to below 1.
//
// Of a long frame it makes up 100 ms or five ticks, whichever is more, and treats the rest as a
// stall. It stops at the first error, which is that of [Client.Step].
func (c *Client) Advance(elapsed time.Duration) (fraction float32, err error) {
	if elapsed < 0 {
		return 0, fmt.Errorf("tickwire: Advance was given %v: the elapsed time must not be negative", elapsed)
	}
	if why := c.engine.Ended(); why != nil {
		return 0, why
	}
	c.sinceStep += min(elapsed, max(maxFrame, minFrameSteps*c.period()))
	for c.sinceStep >= c.period() && err == nil {
		c.sinceStep -= c.period()
		err = c.Step()
	}
	c.sinceStep %= c.period() // an error leaves no steps owing
	// Rounding to a float32 could give 1.
	return min(float32(c.sinceStep)/float32(c.period()), math.Nextafter32(1, 0)), err
}

// period is the length of a tick. It changes at the server's welcome.
func (c *Client) period() time.Duration { return time.Second / time.Duration(c.World.TickRate()) }

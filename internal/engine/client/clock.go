package client

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/timeline"
)

// Plan is the ticks that one step runs: usually one, and two or none while the clock adjusts.
type Plan struct {
	First components.Tick
	Ticks int
}

func (c *Client) planStep() Plan {
	if len(c.Inputs) == 0 {
		return Plan{c.clock.Follow(c.World.Tick()), 1}
	}
	first, ticks := c.clock.Lead(c.World.Tick(), c.margin())
	return Plan{first, ticks}
}

// margin is the ticks that each of the client's clocks keeps in hand: one, and another to ride
// out a lost datagram on a link that loses some.
func (c *Client) margin() int {
	if c.session.Lossy() {
		return 2
	}
	return 1
}

// Moment returns the client's count of steps and the time of its view. One of them changes whenever
// the engine may have moved entities.
func (c *Client) Moment() (steps components.Tick, view timeline.Time) {
	return c.clock.Steps, c.clock.View
}

package client

import (
	"log/slog"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/pace"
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
	margin := c.atLeast(c.config.InputMargin, 1)
	if c.clock.Overtaken() {
		// Waiting a round trip for the server's measurement would make a second hitch. Newest was
		// heard a step ago, and a datagram waits for the server's next tick: hence the 2.
		roundTrip := components.Tick(c.session.Stats().RTT.Seconds() * float64(c.World.TickRate()))
		c.clock.Arrived(c.clock.Steps, c.clock.Newest+roundTrip+2)
	}
	if c.clock.OutOfReach(margin) {
		reach := time.Duration(c.clock.Reach()) * time.Second / time.Duration(c.World.TickRate())
		c.LogThrottled(slog.LevelWarn, "clock", "reach", "the round trip is too long to predict across, so inputs reach the server late",
			slog.Duration("round_trip", c.session.Stats().RTT), slog.Duration("limit_with_margin", reach.Round(time.Millisecond)))
	}
	first, ticks := c.clock.Lead(c.World.Tick(), margin)
	return Plan{first, ticks}
}

// margin is the ticks that the view keeps in hand. That includes the wait for the next send.
func (c *Client) margin() int {
	interval := c.schedule.SendInterval()
	return interval - 1 + c.atLeast(c.config.ViewMargin, interval)
}

// atLeast returns a clock's margin in ticks. Unless the game asks for more it is one, and on a link
// that loses datagrams the ticks from one to the next as well.
func (c *Client) atLeast(asked time.Duration, interval int) int {
	usual := 1
	if c.session.Lossy() {
		usual += interval
	}
	return max(usual, pace.Ticks(asked, c.World.TickRate()))
}

// Moment returns the client's count of steps and the time of its view. One of them changes whenever
// the engine may have moved entities.
func (c *Client) Moment() (steps components.Tick, view timeline.Time) {
	return c.clock.Steps, c.clock.View
}

// Newest returns the newest of the server's ticks that the client has heard of.
func (c *Client) Newest() components.Tick { return c.clock.Newest }

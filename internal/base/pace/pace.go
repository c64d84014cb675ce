// Package pace runs steps on the wall clock, and measures how long they take.
package pace

import (
	"context"
	"math"
	"time"
)

// maxBehind is how many late ticks are made up back to back. Past it they are skipped, since
// running them would only make the next ones late too.
const maxBehind = 5

// Clock spaces ticks evenly. The zero value starts at the first Wait.
type Clock struct {
	next  time.Time
	timer *time.Timer
}

// Wait sleeps until the next tick is due. It returns the number of ticks that were skipped to get
// back on time, and false if ctx ended first.
func (c *Clock) Wait(ctx context.Context, tickRate int) (skipped int, ok bool) {
	period, now := time.Second/time.Duration(tickRate), time.Now()
	if c.timer == nil {
		c.timer, c.next = time.NewTimer(0), now
	}
	if behind := int(now.Sub(c.next) / period); behind > maxBehind {
		skipped, c.next = behind, now
	}
	wait := c.next.Sub(now)
	c.next = c.next.Add(period)
	if wait > 0 {
		c.timer.Reset(wait)
		select {
		case <-c.timer.C:
		case <-ctx.Done():
		}
	}
	return skipped, ctx.Err() == nil
}

// Ticks converts a time to ticks, rounding up.
func Ticks(d time.Duration, tickRate int) int { return int(math.Ceil(d.Seconds() * float64(tickRate))) }

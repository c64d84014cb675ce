package fanoutbench

import (
	"context"
	"fmt"
	"time"

	"github.com/tickwire/tickwire/netsys"
)

const (
	// impairedWarmUpTicks lets congestion control find its rate, which takes many round trips.
	impairedWarmUpTicks = 3 * TickRate
	// coolDown is how long, beyond the link's delay, the count of calls must stand still to be final.
	coolDown = time.Second
)

// measureImpaired takes a sample over a bad link. Waiting for the slowest client, or pausing between
// the warm-up and the sample, would empty the queues and so flatter the share of calls that arrive.
// So the server calls at the full rate throughout, and marks the calls before and after the sample
// as uncounted.
func (r *localRun) measureImpaired(ctx context.Context, c Config, engine *engineSender) (s sample, err error) {
	r.unpaced, engine.server.uncounted = true, true
	if _, _, err := r.play(ctx, impairedWarmUpTicks); err != nil {
		return s, err
	}
	for deadline := time.Now().Add(silenceLimit); engine.onLane < c.Players || !r.feed.last.Ready; {
		if time.Now().After(deadline) {
			return s, fmt.Errorf("the connections were never all on UDP at once in %v: try a better link", silenceLimit)
		}
		if _, _, err := r.play(ctx, 1); err != nil {
			return s, err
		}
	}

	engine.server.uncounted = false
	err = r.profiled(c.profileOf("tickwire"), func() (err error) {
		start := r.read()
		wall, _, err := r.play(ctx, c.Ticks)
		s = r.read().since(start)
		s.wall = wall
		return err
	})
	if err != nil {
		return s, err
	}

	engine.server.uncounted = true
	if err := r.awaitLateCalls(ctx, c, s.expected); err != nil {
		return s, err
	}
	s.received = r.feed.last.Received
	return s, r.feed.last.checkArguments()
}

// awaitLateCalls plays on until every counted call has arrived, or no more do.
func (r *localRun) awaitLateCalls(ctx context.Context, c Config, expected uint64) error {
	quiet := coolDown
	if c.Delivery == Reliable {
		quiet = maxStalls * stallTimeout
	}
	quiet += c.Link.Latency + c.Link.Jitter
	for grew := time.Now(); r.feed.last.Received < expected && time.Since(grew) < quiet; {
		had := r.feed.last.Received
		if _, _, err := r.play(ctx, 1); err != nil {
			return err
		}
		if r.feed.last.Received > had {
			grew = time.Now()
		}
	}
	return nil
}

// Impaired reports whether the link is anything but perfect.
func (c Config) Impaired() bool { return c.Link != netsys.Conditions{} }

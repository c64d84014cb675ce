package fanoutbench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tickwire/tickwire/components"
)

const (
	// warmUpTicks lets buffers, congestion windows and packet sizes settle before the measurement.
	warmUpTicks = 30
	// maxLead is how many ticks may be on their way to the slowest client. Past it the server waits.
	maxLead = 4
	// stallTimeout is how long the server waits for ticks that may have been lost. Then it goes on.
	stallTimeout = 5 * time.Second
	// maxStalls is how many stallTimeouts in a row make the run fail.
	maxStalls = 6
)

// sender is the server under measurement: the engine, or the baseline.
type sender interface {
	// admit does a tick without calls, and returns how many clients have joined and are on their lane.
	admit() (int, error)
	// tick sends a tick's output, and returns the number by which the clients will know it.
	tick() (components.Tick, error)
	counters() counters
}

// counters is a sender's totals over all its connections.
type counters struct {
	// expected is in the unit of status.Received.
	expected            uint64
	datagrams, packets  uint64
	bytesOut, bytesIn   uint64
	replies, replyBytes uint64
	// fallbacks counts the times that a connection has left the UDP lane.
	fallbacks uint64
}

func (c counters) since(was counters) counters {
	return counters{
		c.expected - was.expected, c.datagrams - was.datagrams, c.packets - was.packets, c.bytesOut - was.bytesOut,
		c.bytesIn - was.bytesIn, c.replies - was.replies, c.replyBytes - was.replyBytes, c.fallbacks - was.fallbacks,
	}
}

// sample is what happened in some ticks, from the first until the clients had the last.
type sample struct {
	counters
	received             uint64
	serverCPU, clientCPU time.Duration
	// wall is the time that the ticks took, and waited the part of it spent waiting for clients.
	wall, waited time.Duration
}

// run is one sender with its clients.
type run struct {
	sender sender
	feed   *feed
	// cpu returns the time that the sender's process has used.
	cpu    func() time.Duration
	onTick func()
	// keepAlive, if set, is called about once a tick while the server waits for calls that seem lost.
	keepAlive func() (int, error)
	// unpaced keeps the server from waiting for its clients.
	unpaced bool
}

// reading is both processes' totals at one moment.
type reading struct {
	counters
	cpu     time.Duration
	clients status
}

func (r *run) read() reading { return reading{r.sender.counters(), r.cpu(), r.feed.last} }

func (r reading) since(was reading) sample {
	s := sample{
		counters: r.counters.since(was.counters), received: r.clients.Received - was.clients.Received,
		serverCPU: r.cpu - was.cpu, clientCPU: r.clients.CPU - was.clients.CPU,
	}
	s.fallbacks = max(s.fallbacks, r.clients.Fallbacks-was.clients.Fallbacks) // both ends usually see the same one
	return s
}

func (r *run) join(ctx context.Context, players int) error {
	for deadline := time.Now().Add(silenceLimit); ; {
		joined, err := r.sender.admit()
		if err != nil {
			return err
		}
		if ok, err := r.feed.await(ctx, period, func(s status) bool { return s.Ready && joined == players }); ok || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the clients were not ready in %v, though %d of %d had joined: try fewer players", silenceLimit, joined, players)
		}
	}
}

func (r *run) sample(ctx context.Context, ticks int) (sample, error) {
	start := r.read()
	wall, waited, err := r.play(ctx, ticks)
	if err != nil {
		return sample{}, err
	}
	end, err := r.drain(ctx, start)
	if err != nil {
		return sample{}, err
	}
	s := end.since(start)
	s.wall, s.waited = wall, waited
	return s, r.feed.last.checkArguments()
}

// play sends ticks at the tick rate, or as fast as the clients take them. It makes up for at most
// one tick of delay, since a burst of ticks would share wake-ups and look cheaper.
func (r *run) play(ctx context.Context, ticks int) (wall, waited time.Duration, _ error) {
	start, stalls := time.Now(), 0
	next := start
	for sent := 1; sent <= ticks; sent++ {
		newest, err := r.sender.tick()
		if err != nil {
			return 0, 0, err
		}
		if r.onTick != nil {
			r.onTick()
		}
		next = next.Add(period)
		if time.Since(next) > period {
			next = time.Now()
		}
		time.Sleep(time.Until(next))

		due := time.Now()
		ok, err := r.feed.await(ctx, stallTimeout, func(s status) bool { return r.unpaced || sent < maxLead || s.Newest+maxLead > newest })
		err = errors.Join(err, ctx.Err())
		if err != nil {
			return 0, 0, err
		}
		waited += time.Since(due)
		stalls++
		if ok {
			stalls = 0
		} else if stalls == maxStalls {
			return 0, 0, ErrStalled
		}
	}
	return time.Since(start), waited, nil
}

// ErrStalled ends a run in which the server has stopped serving a client.
var ErrStalled = fmt.Errorf("a client has received nothing for %v: try fewer players", maxStalls*stallTimeout)

// drain waits until the clients have all that was sent since start, or get no more. It returns the
// reading at the last arrival, so that waiting in vain costs nothing.
func (r *run) drain(ctx context.Context, start reading) (reading, error) {
	end, grew := r.read(), time.Now()
	for total := start.clients.Received + end.expected - start.expected; end.clients.Received < total && time.Since(grew) < stallTimeout; {
		more, err := r.feed.await(ctx, period, func(s status) bool { return s.Received > end.clients.Received })
		if more {
			end, grew = r.read(), time.Now()
		} else if err == nil && r.keepAlive != nil && time.Since(grew) > maxLead*period {
			_, err = r.keepAlive()
		}
		if err != nil {
			return reading{}, err
		}
	}
	return end, nil
}

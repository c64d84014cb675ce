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
	// admit lets clients join, and returns how many have.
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
}

func (c counters) since(was counters) counters {
	return counters{
		c.expected - was.expected, c.datagrams - was.datagrams, c.packets - was.packets, c.bytesOut - was.bytesOut,
		c.bytesIn - was.bytesIn, c.replies - was.replies, c.replyBytes - was.replyBytes,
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
	// lastSampled is what the clients had received, or had missed for good, when the last sample ended.
	lastSampled status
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
			return fmt.Errorf("only %d of %d clients joined in %v: try fewer players", joined, players, silenceLimit)
		}
	}
}

func (r *run) sample(ctx context.Context, ticks int) (s sample, err error) {
	before, startCPU := r.sender.counters(), r.cpu()
	s.wall, s.waited, err = r.play(ctx, ticks)
	if err != nil {
		return s, err
	}
	if err := r.drain(ctx, r.lastSampled.Received+r.sender.counters().expected-before.expected); err != nil {
		return s, err
	}
	s.serverCPU, s.counters = r.cpu()-startCPU, r.sender.counters().since(before)
	now := r.feed.last
	s.received, s.clientCPU = now.Received-r.lastSampled.Received, now.CPU-r.lastSampled.CPU
	r.lastSampled = now
	if now.Wrong > 0 {
		return s, fmt.Errorf("%d calls reached a handler with the wrong arguments", now.Wrong)
	}
	return s, nil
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
		ok, err := r.feed.await(ctx, stallTimeout, func(s status) bool { return sent < maxLead || s.Newest+maxLead > newest })
		err = errors.Join(err, ctx.Err())
		if err != nil {
			return 0, 0, err
		}
		waited += time.Since(due)
		stalls++
		if ok {
			stalls = 0
		} else if stalls == maxStalls {
			return 0, 0, fmt.Errorf("a client has received nothing for %v: try fewer players", maxStalls*stallTimeout)
		}
	}
	return time.Since(start), waited, nil
}

// drain waits until the clients' Received count reaches a target, or stops growing.
func (r *run) drain(ctx context.Context, total uint64) error {
	for r.feed.last.Received < total {
		had := r.feed.last.Received
		if more, err := r.feed.await(ctx, stallTimeout, func(s status) bool { return s.Received > had }); !more {
			return err
		}
	}
	return nil
}

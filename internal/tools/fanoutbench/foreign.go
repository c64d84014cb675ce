package fanoutbench

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/tickwire/tickwire/components"
)

// Foreign is another engine's server and clients, each in a process of its own.
type Foreign struct {
	// Step makes the server do a tick, and returns how many clients it has. Tick 0 makes no calls.
	Step func(components.Tick) (clients int, err error)
	// CPU returns the time that the server's process has used.
	CPU func() time.Duration
	// Statuses is a line of JSON from the clients about once a tick. It has Ready, once all have
	// joined; Newest, the latest tick to reach them all; and the counts of calls Received and Wrong.
	Statuses io.Reader
}

// MeasureForeign runs another engine once, with the pacing, warm-up and flow control of [Measure].
// The result has Expected, Executed, Hz and ServerCPU.
func MeasureForeign(ctx context.Context, w Workload, ticks int, f Foreign) (Result, error) {
	r := &run{sender: &foreignSender{Foreign: f, perTick: uint64(w.Players * w.Calls())}, feed: newFeed(f.Statuses), cpu: f.CPU}
	if err := r.join(ctx, w.Players); err != nil {
		return Result{}, err
	}
	if _, err := r.sample(ctx, warmUpTicks); err != nil {
		return Result{}, err
	}
	s, err := r.sample(ctx, ticks)
	if err != nil {
		return Result{}, err
	}
	if s.received == 0 || s.received > s.expected {
		return Result{}, fmt.Errorf("%d calls ran where %d were sent", s.received, s.expected)
	}
	return Result{
		Workload: w, Ticks: ticks, Runs: 1, Expected: s.expected, Executed: s.received,
		Hz: float64(ticks) / s.wall.Seconds(), ServerCPU: s.serverCPU.Seconds() * 1e6 / float64(ticks),
	}, nil
}

type foreignSender struct {
	Foreign
	perTick uint64
	now     components.Tick
}

func (s *foreignSender) admit() (int, error) { return s.Step(0) }

func (s *foreignSender) tick() (components.Tick, error) {
	s.now++
	_, err := s.Step(s.now)
	return s.now, err
}

func (s *foreignSender) counters() counters { return counters{expected: s.perTick * uint64(s.now)} }

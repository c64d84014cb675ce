package match

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tickwire/tickwire/netsys"
)

// stepSeatsInJobs is stepSeats on several goroutines. A player touches only its own client and link,
// so the order of their steps changes nothing.
func (s *simulation) stepSeatsInJobs(ctx context.Context) error {
	var next atomic.Int64
	jobs := make([]job, min(s.config.Jobs, len(s.seats)))
	var running sync.WaitGroup
	running.Add(len(jobs))
	for i := range jobs {
		go jobs[i].run(&running, func() { s.takeTurns(ctx, &jobs[i], &next) })
	}
	running.Wait()
	for _, j := range jobs {
		s.hungConns = append(s.hungConns, j.hungConns...)
		j.end()
	}
	for _, seat := range s.seats {
		if err := seat.JoinError(); err != nil && !s.interrupted {
			return err
		}
	}
	return nil
}

// job is one goroutine's part in a tick.
type job struct {
	// turn is the index of the seat that it steps.
	turn      int
	hungConns []netsys.Conn
	// end passes a panic of the job's, or the runtime.Goexit of a failed test, on to the goroutine that calls it.
	end func()
}

func (j *job) run(running *sync.WaitGroup, f func()) {
	defer running.Done()
	j.end = runtime.Goexit
	defer func() {
		if value := recover(); value != nil {
			j.end = func() { panic(value) }
		}
	}()
	f()
	j.end = func() {}
}

// takeTurns steps one seat after another until none is left, and goes on past a bot that hangs.
func (s *simulation) takeTurns(ctx context.Context, j *job, next *atomic.Int64) {
	for {
		w := s.newWatchdog(ctx)
		passed := w.Run(s.config.TimeLimit, func() {
			for j.turn = int(next.Add(1) - 1); j.turn < len(s.seats); j.turn = int(next.Add(1) - 1) {
				s.seats[j.turn].Watch(w)
				s.stepSeat(&s.seats[j.turn])
			}
		})
		if passed == 0 {
			return
		}
		j.hungConns = append(j.hungConns, s.seats[j.turn].Abandon(passed))
	}
}

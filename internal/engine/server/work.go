package server

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
)

const (
	// maxJobs bounds the work that has been started and not delivered. More is an error to its caller.
	maxJobs = 16384
	// workTimeout ends a job's context. It is also how long a closing server waits for the next job to finish.
	workTimeout = 30 * time.Second
)

// Job is work for another goroutine.
type Job struct {
	// Key, if set, makes the job wait for the earlier ones that have it.
	Key string
	Run func(context.Context) error
	// Done is given Run's error, on the tick.
	Done func(error)
	// Result points to what Run leaves for Done. It is stored in a recording of the inputs.
	Result any

	number   uint64
	err      error
	finished chan struct{}
	// due is when a simulated server runs the job.
	due components.Tick
}

// jobs is the work off the tick.
type jobs struct {
	// WorkDelay is how many more ticks than one a simulated server's new jobs take.
	WorkDelay int
	// open is in the order of starting, and lastWithKey has the newest of them for each key.
	open        []*Job
	lastWithKey map[string]*Job
	started     uint64
}

// StartJob has a job run off the tick. A simulated server instead runs it at the start of a later
// tick, so that a test has one result.
func (s *Server) StartJob(j *Job) error {
	if len(s.jobs.open) >= maxJobs {
		return fmt.Errorf("tickwire: %d pieces of work are unfinished, which is the limit", maxJobs)
	}
	j.finished, j.due = make(chan struct{}), s.World.Tick()+1+components.Tick(s.WorkDelay)
	j.number = s.numberJob()
	earlier := s.lastWithKey[j.Key]
	if earlier != nil {
		j.due = max(j.due, earlier.due)
	}
	if j.Key != "" {
		s.lastWithKey[j.Key] = j
	}
	s.jobs.open = append(s.jobs.open, j)
	if !s.config.Simulated && s.playback == nil {
		go j.runAfter(earlier)
	}
	return nil
}

func (j *Job) runAfter(earlier *Job) {
	if earlier != nil {
		<-earlier.finished
	}
	ctx, cancel := context.WithTimeout(context.Background(), workTimeout)
	defer cancel()
	defer close(j.finished)
	j.err = core.Try(func() error { return j.Run(ctx) })
}

func (j *Job) isFinished() bool {
	select {
	case <-j.finished:
		return true
	default:
		return false
	}
}

// deliverJobs tells the game of the jobs that have finished, or on a simulated server are due by a tick.
func (s *Server) deliverJobs(by components.Tick) {
	if s.playback != nil {
		s.playResults(s.playback.Results)
		return
	}
	var finished []*Job
	// A job may finish during the pass, and must not overtake an earlier one with its key.
	var heldKeys map[string]bool
	s.jobs.open = slices.DeleteFunc(s.jobs.open, func(j *Job) bool {
		if s.config.Simulated && j.due <= by {
			j.runAfter(nil)
		}
		if j.isFinished() && !heldKeys[j.Key] {
			finished = append(finished, j)
			return true
		}
		if j.Key != "" && s.lastWithKey[j.Key] != j {
			if heldKeys == nil {
				heldKeys = map[string]bool{}
			}
			heldKeys[j.Key] = true
		}
		return false
	})
	s.tellOfJobs(finished)
}

func (s *Server) tellOfJobs(finished []*Job) {
	for _, j := range finished {
		if s.writer != nil && j.number != 0 {
			s.writeResult(j)
		}
		if s.lastWithKey[j.Key] == j {
			delete(s.lastWithKey, j.Key)
		}
		if core.IsPanic(j.err) {
			s.Fault("Work off the tick", j.err)
		}
		s.Notify("The callback of work off the tick", func() { j.Done(j.err) })
	}
}

// maxLastRounds bounds the callbacks that start further work once the match is over, as one that tries again for ever would.
const maxLastRounds = 100

// FinishJobs waits for the jobs of a match that is over, and for those that their callbacks start.
// Its error says how many it gave up on.
func (s *Server) FinishJobs() error {
	if s.playback != nil {
		s.playLastResults()
	}
	for round := 0; len(s.jobs.open) > 0 && round < maxLastRounds && s.awaitJobs(); round++ {
		s.deliverJobs(math.MaxUint32)
	}
	lost := len(s.jobs.open)
	s.jobs.open = nil
	if lost > 0 {
		return fmt.Errorf("tickwire: the server gave up waiting for its work, with %d unfinished", lost)
	}
	return nil
}

// awaitJobs waits until the jobs that are open now have been delivered or have finished. It
// delivers meanwhile, since a job may be waiting for what another's callback does.
func (s *Server) awaitJobs() (progress bool) {
	if s.config.Simulated {
		return true
	}
	awaited, left, progressAt := slices.Clone(s.jobs.open), math.MaxInt, time.Now()
	for time.Since(progressAt) <= workTimeout+time.Second {
		awaited = slices.DeleteFunc(awaited, (*Job).isFinished)
		if len(awaited) == 0 {
			return true
		}
		if len(awaited) < left {
			left, progressAt = len(awaited), time.Now()
		}
		s.deliverJobs(0)
		select {
		case <-awaited[0].finished:
		case <-time.After(time.Second / time.Duration(s.World.TickRate())):
		}
	}
	return false
}

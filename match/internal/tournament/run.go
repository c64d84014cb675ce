package tournament

import (
	"context"
	"sync"
)

// Window is how far past the first missing result matches are handed out. It bounds the results
// that wait in memory, and the matches played at once. Later ones wait for that result.
const Window = 2048

// Pool plays matches. One goroutine uses it.
type Pool interface {
	// Add asks for a match, without waiting for it. At most [Window] are asked for and unanswered.
	Add(index int)
	// Next waits for a result. Results come in any order, and perhaps twice. Calling Next again tells
	// the pool that the previous result has been stored.
	Next(ctx context.Context) (Result, error)
}

// Run has a pool play the matches that a ledger lacks, until the ledger is done or ctx ends. It calls
// store once with each new result, before counting the result.
func Run(ctx context.Context, l *Ledger, pool Pool, store func(Result) error) error {
	for next := l.counted; !l.Done() && l.err == nil; {
		for ; next < l.limit && next-l.counted < Window; next++ {
			if l.wants(next) {
				pool.Add(next)
			}
		}
		r, err := pool.Next(ctx)
		if err != nil && ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		if !l.wants(r.Index) {
			continue
		}
		if err := store(r); err != nil {
			return err
		}
		l.Add(r)
	}
	return l.err
}

// Local is a pool of goroutines.
type Local struct {
	indexes chan int
	results chan Result
	stop    context.CancelFunc
	jobs    sync.WaitGroup

	releaseBallast func()
}

// NewLocal starts so many jobs, which play until ctx ends or the pool is closed.
func NewLocal(ctx context.Context, referee Referee, spec Spec, jobs int) *Local {
	// With room for the whole window, no job ever waits for the disk or for another job.
	p := &Local{indexes: make(chan int, Window), results: make(chan Result, Window), releaseBallast: HoldBallast()}
	ctx, p.stop = context.WithCancel(ctx)
	for range jobs {
		p.jobs.Go(func() {
			for index := range p.indexes {
				if ctx.Err() != nil {
					return
				}
				if r, whole := referee.Play(ctx, spec, index); whole {
					p.results <- r
				}
			}
		})
	}
	return p
}

// Add implements [Pool].
func (p *Local) Add(index int) { p.indexes <- index }

// Next implements [Pool]. What is finished comes out even after ctx has ended.
func (p *Local) Next(ctx context.Context) (Result, error) {
	if err := CheckHung(); err != nil && len(p.results) == 0 {
		return Result{}, err
	}
	select {
	case r := <-p.results:
		return r, nil
	case <-ctx.Done():
		if len(p.results) > 0 {
			return <-p.results, nil
		}
		return Result{}, ctx.Err()
	}
}

// Close drops the unfinished matches, and waits until their bots are gone.
func (p *Local) Close() {
	p.stop()
	close(p.indexes)
	p.jobs.Wait()
	p.releaseBallast()
}

// Package watchdog stops waiting for a game's code that never returns.
//
// Go cannot end a goroutine from outside, so the one that hangs is abandoned. It may wake at any
// time, and keeps whatever its call could reach: nobody else may touch that again.
package watchdog

import (
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// StopLimit is the most that a call may take once the user has asked to stop. It covers a
	// server's wait for its clients to hear the goodbye.
	StopLimit = 5 * time.Second
	// minLooks is how often a call must be seen before it counts as hung. Every other goroutine gets a
	// turn between two looks, so a process that was suspended or starved blames nobody.
	minLooks = 8
	// The time between two looks is a share of the limit, within these bounds.
	minInterval, maxInterval = time.Millisecond, 100 * time.Millisecond

	// The values of [Watchdog.current] that are not the number of a call.
	idle, abandoned = 0, -1
)

var hung atomic.Int64

// Hung returns how many abandoned goroutines of this process have yet to return.
func Hung() int { return int(hung.Load()) }

// Watchdog times the calls that one goroutine makes. A call costs two atomic writes, and reads no
// clock. A nil Watchdog runs everything on the caller's goroutine, with no limit.
type Watchdog struct {
	stop <-chan struct{}
	// calls numbers the calls. Only the watched goroutine uses it.
	calls int64
	// current is the call under way. Whichever goroutine swaps it first decides whether that call
	// returned or hung.
	current atomic.Int64
	limit   atomic.Int64
	// ended delivers how the goroutine ended, as a function that does the same to its caller.
	ended chan func()
}

// New returns a watchdog for one [Watchdog.Run]. Once stop is closed, no limit is above [StopLimit].
func New(stop <-chan struct{}) *Watchdog { return &Watchdog{stop: stop, ended: make(chan func(), 1)} }

// Run runs f on a new goroutine, and returns 0 when f does. If a call in f hangs, Run returns the
// limit that the call passed. shortest is the least limit that f will use. A panic or a
// runtime.Goexit in f goes on in the caller.
func (w *Watchdog) Run(shortest time.Duration, f func()) (passed time.Duration) {
	if w == nil {
		f()
		return 0
	}
	go func() {
		end := runtime.Goexit
		defer func() {
			if value := recover(); value != nil {
				end = func() { panic(value) }
			}
			if w.current.Swap(idle) == abandoned {
				hung.Add(-1)
			}
			w.ended <- end
		}()
		f()
		end = func() {}
	}()
	return w.watch(min(max(shortest/(2*minLooks), minInterval), maxInterval))
}

// CleanUp runs f on another goroutine, if the one that Run abandoned ever ends.
func (w *Watchdog) CleanUp(f func()) {
	go func() {
		<-w.ended
		f()
	}()
}

func (w *Watchdog) watch(interval time.Duration) (passed time.Duration) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var call int64
	var since time.Time
	for looks := 0; ; looks++ {
		select {
		case end := <-w.ended:
			end()
			return 0
		case <-ticker.C:
		}
		if current := w.current.Load(); current != call || current == idle {
			call, since, looks = current, time.Now(), 0
			continue
		}
		limit := w.currentLimit()
		if looks >= minLooks && time.Since(since) >= limit && w.current.CompareAndSwap(call, abandoned) {
			hung.Add(1)
			return limit
		}
		runtime.Gosched()
	}
}

func (w *Watchdog) currentLimit() time.Duration {
	limit := time.Duration(w.limit.Load())
	select {
	case <-w.stop:
		return min(limit, StopLimit)
	default:
		return limit
	}
}

// Call runs f within a limit. If f returns too late, its goroutine ends here, so the function given
// to [Watchdog.Run] must defer nothing that touches shared state.
func (w *Watchdog) Call(limit time.Duration, f func()) {
	if w == nil {
		f()
		return
	}
	if w.limit.Load() != int64(limit) {
		w.limit.Store(int64(limit))
	}
	w.begin()
	f()
	w.end()
}

// Exempt runs f, which has a limit of its own, off the clock of the call under way. That call's time
// then starts again.
func (w *Watchdog) Exempt(f func()) {
	if w != nil && w.current.Load() != idle {
		w.end()
		defer w.begin()
	}
	f()
}

// Restart starts the time of the call under way again.
func (w *Watchdog) Restart() { w.Exempt(func() {}) }

func (w *Watchdog) begin() {
	w.calls++
	w.current.Store(w.calls)
}

func (w *Watchdog) end() {
	if !w.current.CompareAndSwap(w.calls, idle) {
		runtime.Goexit()
	}
}

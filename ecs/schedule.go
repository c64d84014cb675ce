package ecs

import (
	"fmt"
	"iter"
	"time"

	"github.com/tickwire/tickwire/components"
)

// Phase is a part of a tick.
type Phase uint8

// The phases, in the order in which [World.Step] runs them.
const (
	// Receive is where the engine takes in what the network brought.
	Receive Phase = iota
	// BeforeUpdate is for systems that prepare for the game's rules.
	BeforeUpdate
	// Update fires the timers and then runs the game's rules. It is the default.
	Update
	// AfterUpdate is for systems that need the outcome of the game's rules.
	AfterUpdate
	// Send is where the engine tells the network.
	Send

	phaseCount = iota
)

func (p Phase) mustExist() {
	if p >= phaseCount {
		panic(fmt.Sprintf("ecs: there is no phase %d (use Receive, BeforeUpdate, Update, AfterUpdate or Send)", p))
	}
}

type system struct {
	name   string
	run    func(*World) error
	phase  Phase
	every  int
	waited int // runs of its phase since it last ran
	spent  time.Duration
}

// SystemOption says when a system runs. Make one with [In] or [Every].
type SystemOption func(*system)

// In puts a system in a phase other than [Update]. It panics if there is no such phase.
func In(p Phase) SystemOption {
	p.mustExist()
	return func(s *system) { s.phase = p }
}

// Every runs a system once in so many ticks, first when that many have passed. It counts runs of
// the system's phase, so a jump in tick numbers loses no turn. It panics if ticks is less than 1.
func Every(ticks int) SystemOption {
	if ticks < 1 {
		panic(fmt.Sprintf("ecs: Every(%d) would never run (give 1 tick or more)", ticks))
	}
	return func(s *system) { s.every = ticks }
}

// AddSystem adds a function that runs every tick, after those already in its phase. One added
// while its phase is running starts with the next run. The name appears in errors and in
// [World.Timings]. AddSystem panics if the name is taken or f is nil.
func (w *World) AddSystem(name string, f func(*World) error, options ...SystemOption) {
	if f == nil {
		panic(fmt.Sprintf("ecs: system %q is nil (give it a function)", name))
	}
	for taken := range w.Timings() {
		if taken == name {
			panic(fmt.Sprintf("ecs: system %q is added twice (give each system a name of its own)", name))
		}
	}
	s := &system{name: name, run: f, phase: Update, every: 1}
	for _, option := range options {
		option(s)
	}
	w.phases[s.phase] = append(w.phases[s.phase], s)
}

// Step begins the next tick and runs every phase. It stops at the first error.
func (w *World) Step() error {
	w.Advance(w.tick + 1)
	for p := range Phase(phaseCount) {
		if err := w.Run(p); err != nil {
			return err
		}
	}
	return nil
}

// Advance begins a tick, whose number may jump forward or repeat. Only now does the memory of
// removed components become free for others.
func (w *World) Advance(to components.Tick) {
	w.tick, w.timers.ahead = to, 1
	for _, c := range w.retiring {
		c.values.recycle()
	}
	w.retiring = w.retiring[:0]
}

// Run runs one phase's systems; for [Update], the timers that are due come first. It stops at the
// first error and returns it, wrapped with the system's name. A panic in a system or timer becomes
// a [PanicError]. After an error the world is still usable.
func (w *World) Run(p Phase) error {
	p.mustExist()
	systems := w.phases[p]
	if p > Update {
		w.timers.ahead = 0
	}
	if p == Update {
		if err := w.fireTimers(); err != nil {
			return err
		}
	}
	// One system's end is the next one's start, since reading the clock costs as much as a small system.
	var began time.Duration
	for _, s := range systems {
		s.waited++
		if s.waited < s.every {
			continue
		}
		s.waited = 0
		if began == 0 {
			began = time.Since(w.made)
		}
		err := guard(func() error { return s.run(w) })
		now := time.Since(w.made)
		s.spent, began = s.spent+now-began, now
		if err != nil {
			return fmt.Errorf("system %q: %w", s.name, err)
		}
	}
	return nil
}

// Timings yields each system's name and the total time spent in it, in the order in which they run.
func (w *World) Timings() iter.Seq2[string, time.Duration] {
	return func(yield func(string, time.Duration) bool) {
		for _, systems := range w.phases {
			for _, s := range systems {
				if !yield(s.name, s.spent) {
					return
				}
			}
		}
	}
}

package core

import (
	"log/slog"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// Step is what a step function learns. It has the fields of replica.Step.
type Step struct {
	World   *ecs.World
	Entity  ecs.Entity
	Tick    components.Tick
	Replay  bool
	Guessed bool
}

// Stepping is one entity's tick. Between such ticks its Entity is nil.
type Stepping struct {
	Entity *Entity
	Tick   components.Tick

	// InputTick is that of the running input: for a late press, the one in which it was made.
	InputTick components.Tick
	// Buttons has a bit for each press that acts in the running step function, if Pressed has its input.
	Buttons uint8
	Pressed *InputBuffer

	driver Driver
	// spawned has the kind of each predicted spawn so far.
	spawned []*registry.Kind
}

// NextOrdinal counts a predicted spawn, and returns how many of its kind came before it.
func (s *Stepping) NextOrdinal(kind *registry.Kind) (ordinal uint32) {
	for _, earlier := range s.spawned {
		if earlier == kind {
			ordinal++
		}
	}
	s.spawned = append(s.spawned, kind)
	return ordinal
}

// Driver is a side's part in stepping an entity. As a [Viewer] it sees what the owner saw.
type Driver interface {
	Viewer
	// BeforeStep precedes each step function. The buffer and its entry are nil for that of a kind, which
	// takes the lag of the owner's last input before this tick.
	BeforeStep(b *InputBuffer, entry *timeline.Entry, lag uint32)
}

// IsStepped reports whether some step function runs for the entity.
func (e *Entity) IsStepped() bool { return len(e.Inputs) > 0 || e.StepsItself }

// ListStepped makes sure that an entity is in Stepped.
func (s *State) ListStepped(e *Entity) {
	if !e.listed {
		e.listed, s.Stepped = true, append(s.Stepped, e)
	}
}

// StartStepping has an entity stepped from a tick on, as far as its kind asks for that.
func (s *State) StartStepping(e *Entity, from components.Tick) {
	for _, in := range e.Kind.SteppedBy {
		s.InputBuffer(e, &s.Inputs[in.Index]).RunFrom(from)
	}
	if s.Kinds[e.Kind.Index].Simulate != nil {
		e.StepsItself = true
		s.ListStepped(e)
	}
}

// SortStepped puts parents before their children, which then stand on where the parents have moved to.
func (s *State) SortStepped() {
	if len(s.children) > 0 {
		s.SortByDepth(s.Stepped)
	}
}

// Simulate runs an entity's step functions for one tick: those of its inputs, and then its kind's.
func (s *State) Simulate(e *Entity, tick components.Tick, replay bool, d Driver) {
	s.Stepping = Stepping{Entity: e, Tick: tick, driver: d, spawned: s.Stepping.spawned[:0]}
	step := Step{World: s.World, Entity: e.Handle, Tick: tick, Replay: replay}
	for _, b := range e.Inputs {
		entry := s.takeInput(e, b, tick)
		if entry == nil {
			continue
		}
		buttons, source := s.takePresses(b, entry)
		step.Guessed, s.Stepping.InputTick = entry.Guessed, source.Tick
		d.BeforeStep(b, entry, Lag(tick, timeline.At(source.Tick)-timeline.Time(source.Lag)))
		s.runStep(e, b.Name, func() { b.Simulate(step, source.Bytes, buttons) })
	}
	if e.StepsItself && !e.Dead {
		step.Guessed, s.Stepping.InputTick, s.Stepping.Pressed = false, tick, nil
		d.BeforeStep(nil, nil, 0)
		s.runStep(e, e.Kind.Name, func() { s.Kinds[e.Kind.Index].Simulate(step) })
	}
	s.Stepping.Entity = nil
}

// takePresses returns the buttons that act in an entry's tick, and the input to step with. A late
// press brings its own input along, and so its aim and its view.
func (s *State) takePresses(b *InputBuffer, entry *timeline.Entry) (buttons uint8, source *timeline.Entry) {
	s.Stepping.Pressed = nil
	switch {
	case len(b.Buttons) == 0 || !entry.Counted && entry.Guessed:
		return 0, entry
	case !entry.Counted:
		return b.buttonsDown(entry.Bytes), entry
	}
	buttons, first := b.Act(entry)
	if buttons == 0 {
		return 0, entry
	}
	s.Stepping.Pressed, s.Stepping.Buttons = b, buttons
	return buttons, b.Source(first, entry)
}

// InStep returns an entity's Transform as the owner of the running step sees it, after what the step has moved so far.
func (s *State) InStep(e *Entity) components.Transform {
	s.Stepping.Entity.Settle()
	return s.Compose(e, s.Stepping.driver)
}

// runStep gives a step function the entity and its children where the owner saw them.
func (s *State) runStep(e *Entity, name string, f func()) {
	s.PlaceTree(e, s.Stepping.driver)
	s.Notify(name, f)
	e.Settle()
}

// takeInput returns the input with which to step an entity in a tick, or nil if there is nothing to run.
func (s *State) takeInput(e *Entity, b *InputBuffer, tick components.Tick) *timeline.Entry {
	entry := b.Take(tick, b.Neutral, s.World.TickRate())
	if entry == nil || e.Dead {
		return nil
	}
	if b.Simulate == nil {
		s.LogThrottled(slog.LevelWarn, b.Name, "no_step", "replica: input "+b.Name+
			" does nothing here, for want of a step function (call its Simulate in Game.Shared)")
		return nil
	}
	return entry
}

// Quantise rounds an entity's predicted components to what the wire holds. At revision 1 the owner
// gets nothing finer, so both sides do this before and after each step.
func (s *State) Quantise(e *Entity) {
	for _, v := range e.Values {
		if v.Game != nil && e.Kind.IsPredicted(v.Component) && !e.Attached() {
			if encoded := s.Encode(e, v); encoded != nil {
				s.Load(e, v, encoded.Bytes)
			}
		}
	}
}

package core

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// Step is what a step function learns. It has the fields of replica.Step.
type Step struct {
	World   *ecs.World
	Entity  ecs.Entity
	Tick    components.Tick
	Replay  bool
	Guessed bool
}

// Input is a type of input, with this world's step function for it.
type Input struct {
	*registry.Input
	Simulate func(s Step, input []byte)
}

// InputBuffer is an entity's inputs of one type, by tick.
type InputBuffer struct {
	*Input
	timeline.Track
}

// InputBuffer returns an entity's inputs of a type, which it starts if need be.
func (s *State) InputBuffer(e *Entity, in *Input) *InputBuffer {
	at, found := slices.BinarySearchFunc(e.Inputs, in.Index, func(b *InputBuffer, index int) int { return cmp.Compare(b.Index, index) })
	if !found {
		if len(e.Inputs) == 0 && !slices.Contains(s.WithInputs, e) {
			s.WithInputs = append(s.WithInputs, e)
		}
		e.Inputs = slices.Insert(e.Inputs, at, &InputBuffer{Input: in})
	}
	return e.Inputs[at]
}

// SetInput gives an entity the input that encode appends, for the coming tick.
func (s *State) SetInput(e *Entity, in *Input, encode func([]byte) ([]byte, error)) (err error) {
	buf := &s.encoding.Bytes
	*buf, err = encode((*buf)[:0])
	if err != nil {
		return fmt.Errorf("replica: input %s: %w", in.Name, err)
	}
	if len(*buf) > wire.MaxInput {
		return fmt.Errorf("replica: input %s takes %d bytes and the limit is %d", in.Name, len(*buf), wire.MaxInput)
	}
	b := s.InputBuffer(e, in)
	b.Next, b.HasNext = append(b.Next[:0], *buf...), true
	return nil
}

// CommitInputs files the inputs that this world's game has set under a tick. Lag is as in [timeline.Entry].
func (e *Entity) CommitInputs(tick components.Tick, lag uint32) {
	for _, b := range e.Inputs {
		if b.HasNext {
			b.Put(tick, b.Next, lag)
			b.HasNext = false
		}
	}
}

// TakeInput returns the input with which to step an entity in a tick, or nil if there is nothing to run.
func (s *State) TakeInput(e *Entity, b *InputBuffer, tick components.Tick) *timeline.Entry {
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

// RunStep runs a step function with an input from [State.TakeInput].
func (s *State) RunStep(e *Entity, b *InputBuffer, entry *timeline.Entry, replay bool) {
	step := Step{World: s.World, Entity: e.Handle, Tick: entry.Tick, Replay: replay, Guessed: entry.Guessed}
	s.Notify(b.Name, func() { b.Simulate(step, entry.Bytes) })
}

// Quantise rounds an entity's predicted components to what the wire holds. The server and the owner
// both do so before and after each step, so that what the wire loses never makes them differ.
func (s *State) Quantise(e *Entity) {
	for _, v := range e.Values {
		if v.Game != nil && e.Kind.IsPredicted(v.Component) {
			if encoded := s.Encode(e, v); encoded != nil {
				s.Load(e, v, encoded.Bytes)
			}
		}
	}
}

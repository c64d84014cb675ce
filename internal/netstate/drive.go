package netstate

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

// Input is one world's side of a type of input.
type Input struct {
	*registry.Input
	Simulate func(s Step, input []byte)
}

// Drive is an entity's inputs of one type.
type Drive struct {
	*Input
	timeline.Track
}

// Drive returns an entity's inputs of a type, which it starts if need be.
func (s *State) Drive(e *Entity, in *Input) *Drive {
	at, found := slices.BinarySearchFunc(e.Drives, in.Index, func(d *Drive, index int) int { return cmp.Compare(d.Index, index) })
	if !found {
		if len(e.Drives) == 0 && !slices.Contains(s.Driven, e) {
			s.Driven = append(s.Driven, e)
		}
		e.Drives = slices.Insert(e.Drives, at, &Drive{Input: in})
	}
	return e.Drives[at]
}

// SetInput gives an entity the input that encode appends, for the coming tick.
func (s *State) SetInput(handle ecs.Entity, in *Input, encode func([]byte) ([]byte, error)) (err error) {
	e := s.Entity(handle)
	if e == nil {
		return fmt.Errorf("replica: input %s: %v is not spawned", in.Name, handle)
	}
	if _, ownerIsClient := e.Owner.Peer(); e.Owner != s.Self() && (s.Client != nil || ownerIsClient) {
		return fmt.Errorf("replica: input %s: entity %d belongs to %v, who alone sets its inputs", in.Name, e.ID, e.Owner)
	}
	if s.buf, err = encode(s.buf[:0]); err != nil {
		return fmt.Errorf("replica: input %s: %w", in.Name, err)
	}
	if len(s.buf) > wire.MaxInput {
		return fmt.Errorf("replica: input %s takes %d bytes and the limit is %d", in.Name, len(s.buf), wire.MaxInput)
	}
	d := s.Drive(e, in)
	d.Next, d.HasNext = append(d.Next[:0], s.buf...), true
	return nil
}

func (s *State) sweepDriven() {
	s.Driven = slices.DeleteFunc(s.Driven, func(e *Entity) bool { return e.Dead || len(e.Drives) == 0 })
}

// Simulate runs an entity's step functions for one tick. The server and the owner both round the
// predicted state before and after, so that what the wire loses never makes them differ.
func (s *State) Simulate(e *Entity, tick components.Tick) {
	s.quantise(e)
	owner, _ := e.Owner.Peer()
	for _, d := range e.Drives {
		entry := d.Take(tick, d.Neutral, s.World.TickRate())
		if entry == nil || e.Dead {
			continue
		}
		if d.Simulate == nil {
			s.Limited(slog.LevelWarn, d.Name, "no_step", "replica: input "+d.Name+
				" does nothing here, for want of a step function (call its Simulate in Game.Shared)")
			continue
		}
		if s.Server != nil {
			s.countInput(owner, entry)
		}
		s.Acting = owner
		step := Step{World: s.World, Entity: e.Handle, Tick: tick, Replay: s.Replaying, Guessed: entry.Guessed}
		s.Notify(d.Name, func() { d.Simulate(step, entry.Bytes) })
		s.Acting = 0
	}
	s.quantise(e)
}

func (s *State) countInput(owner components.PeerID, entry *timeline.Entry) {
	s.Counts.Inputs++
	if entry.Guessed {
		s.Counts.GuessedInputs++
	}
	if p := s.Server.Peer(owner); p != nil {
		s.SetViewTime(p, entry.Tick, entry.Lag)
	}
}

// SetViewTime notes what a peer was looking at, by its own account, within the maximum rewind.
func (s *State) SetViewTime(p *Peer, tick components.Tick, lag uint32) {
	now := timeline.At(s.Server.Now)
	oldest := now - timeline.Time(s.Server.Limits.MaxRewind)*timeline.Fraction
	p.ViewTime = min(max(timeline.At(tick)-timeline.Time(lag), oldest), now)
}

func (s *State) quantise(e *Entity) {
	for _, v := range e.Values {
		if v.Game != nil && e.Kind.IsPredicted(v.Component) {
			if encoded, ok := s.Encode(e, v); ok {
				s.Load(e, v, encoded)
			}
		}
	}
}

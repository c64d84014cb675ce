package core

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// Input is a type of input, with this world's step function for it.
type Input struct {
	*registry.Input
	// Simulate gets a bit for each button whose press acts in the tick.
	Simulate func(s Step, input []byte, buttons uint8)

	// boxed is storage for one decoded input.
	boxed unsafe.Pointer
}

// buttonsDown returns a bit for each button that is true in a valid input.
func (in *Input) buttonsDown(b []byte) (buttons uint8) {
	if len(in.Buttons) == 0 {
		return 0
	}
	_, _ = in.Codec.Decode(b, in.boxed)
	for i, button := range in.Buttons {
		if *button.In(in.boxed) {
			buttons |= 1 << i
		}
	}
	return buttons
}

// InputBuffer is an entity's inputs of one type, by tick.
type InputBuffer struct {
	*Input
	timeline.Track
	// Unacknowledged is the presses that a client repeats, oldest first. The server has no use for it.
	Unacknowledged []SentPress

	// next is the input that this side's game has set for the coming tick, if hasNext. It has the
	// presses so far in Made, and pressed has those of the coming tick.
	next      timeline.Entry
	hasNext   bool
	pressed   uint8
	committed timeline.Entry
	// view is what the game was looking at when it set that input, or 0 for the view of its tick.
	view timeline.Time
}

// maxPressesRepeated bounds Unacknowledged. Further presses still act once, but may do so with a later input.
const maxPressesRepeated = 64

// SentPress is a tick whose input has a press, and the first datagram that carried that, or 0.
type SentPress struct {
	Tick     components.Tick
	Datagram uint32
}

// InputBuffer returns an entity's inputs of a type, which it starts if need be.
func (s *State) InputBuffer(e *Entity, in *Input) *InputBuffer {
	at, found := slices.BinarySearchFunc(e.Inputs, in.Index, func(b *InputBuffer, index int) int { return cmp.Compare(b.Index, index) })
	if !found {
		e.Inputs = slices.Insert(e.Inputs, at, &InputBuffer{Input: in, Track: timeline.NewTrack(s.World.TickRate())})
		s.ListStepped(e)
	}
	return e.Inputs[at]
}

// SetInput gives an entity the input that encode appends, for the coming tick. One with a press is replaced
// only by another with a press. View is as in [InputBuffer].
func (s *State) SetInput(e *Entity, in *Input, view timeline.Time, encode func([]byte) ([]byte, error)) (err error) {
	buf := &s.encoding.Bytes
	*buf, err = encode((*buf)[:0])
	if err != nil {
		return fmt.Errorf("replica: input %s: %w", in.Name, err)
	}
	if size := len(*buf) + len(in.Buttons); size > wire.MaxInput {
		return fmt.Errorf("replica: input %s takes %d bytes and the limit is %d", in.Name, size, wire.MaxInput)
	}
	b := s.InputBuffer(e, in)
	if down := in.buttonsDown(*buf); down != 0 || b.pressed == 0 {
		b.next.Bytes, b.view, b.hasNext, b.pressed = append(b.next.Bytes[:0], *buf...), view, true, b.pressed|down
	}
	return nil
}

// CommitInputs files the inputs that this world's game has set under a tick, which has this view.
// Counted is as in [timeline.Entry].
func (e *Entity) CommitInputs(tick components.Tick, view timeline.Time, counted bool) {
	for _, b := range e.Inputs {
		if !b.hasNext {
			continue
		}
		for i := range b.Buttons {
			b.next.Made[i] += b.pressed >> i & 1
		}
		b.next.Tick, b.next.Lag, b.next.Counted = tick, Lag(tick, cmp.Or(b.view, view)), counted
		b.Put(&b.next)
		if counted && b.pressed != 0 && len(b.Unacknowledged) < maxPressesRepeated {
			b.Unacknowledged = append(b.Unacknowledged, SentPress{Tick: tick})
		}
		b.hasNext, b.pressed = false, 0
		b.committed, b.next.Bytes = b.next, b.committed.Bytes
	}
}

// Lag returns how far before a tick a view lies.
func Lag(tick components.Tick, view timeline.Time) uint32 {
	return uint32(max(0, timeline.At(tick)-view))
}

// Newest returns the last input that this world's game has committed, or nil.
func (b *InputBuffer) Newest() *timeline.Entry {
	if b.committed.Tick == 0 {
		return nil
	}
	return &b.committed
}

package wire

import (
	"bytes"
	"errors"

	"github.com/tickwire/tickwire/components"
)

// The Inputs section is a list of tracks, each an entity's recent inputs of one type.
//
//	track = id input count entry*
//	entry = (back<<1 | repeat) lag [size bytes]
//
// An entry is for the tick that lies "back" before the Clock section's. A repeat has the bytes of
// the entry before it.

const (
	// MaxInput is the size of the largest encoded input. Setting a larger one is an error.
	MaxInput = 64
	// MaxInputRepeats is how many ticks of inputs a datagram repeats. Older ones would arrive
	// too late, and this many of the largest still fit in one datagram.
	MaxInputRepeats = 15
)

// Input is one tick's input.
type Input struct {
	Tick components.Tick
	// Lag is how many sixteenths of a tick before Tick the client's view of other entities lay.
	Lag   uint32
	Bytes []byte
}

// InputTrack is an entity's inputs of one type.
type InputTrack struct {
	ID     components.NetID
	Type   uint32
	Inputs []Input
}

// AppendInputs appends a track to the Inputs section of a client that is at this tick.
func AppendInputs(b []byte, t *InputTrack, tick components.Tick) []byte {
	b = put(put(put(b, t.ID), t.Type), len(t.Inputs))
	for i, in := range t.Inputs {
		repeat := i > 0 && bytes.Equal(in.Bytes, t.Inputs[i-1].Bytes)
		b = put(put(b, uint64(tick-in.Tick)<<1|flag(repeat)), in.Lag)
		if !repeat {
			b = putSized(b, in.Bytes)
		}
	}
	return b
}

// InputReader walks an Inputs section.
type InputReader struct {
	reader
	tick components.Tick
}

// ReadInputs starts reading the Inputs section of a client that is at this tick.
func ReadInputs(section []byte, tick components.Tick) InputReader {
	return InputReader{reader{Rest: section}, tick}
}

var errInputLimit = errors.New("a track has too many inputs, or one that is too large")

// Next reads the next track, reusing t's storage. It returns false at the end or on an error.
func (r *InputReader) Next(t *InputTrack) bool {
	if !r.More() {
		return false
	}
	*t = InputTrack{ID: components.NetID(r.Uint32()), Type: r.Uint32(), Inputs: t.Inputs[:0]}
	var in Input
	for n := r.Uint32(); n > 0 && r.Err() == nil; n-- {
		head := r.Uint32()
		in.Tick, in.Lag = components.Tick(r.Narrow(uint64(r.tick)-uint64(head>>1))), r.Uint32()
		if head&1 == 0 {
			in.Bytes = r.Sized()
		}
		if n > MaxInputRepeats || len(in.Bytes) > MaxInput {
			r.Fail(errInputLimit)
		}
		t.Inputs = append(t.Inputs, in)
	}
	return r.Err() == nil
}

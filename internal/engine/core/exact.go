package core

import (
	"encoding/binary"
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// An entity's exact state is what its owner needs to replay from a tick just as the server goes on.
//
//	state   = value* running*
//	running = input count*
//
// There is a value for each predicted component that the entity has and that the wire would round.
// Running lists the inputs whose step functions run, each with a byte for each button: the presses acted on.

// Exact is an entity's exact state in one tick.
type Exact struct {
	Tick components.Tick
	// Encoding has a part for each of the kind's Predicts, which is empty if the state has no value for it.
	Encoding
	Running []Acted
}

// AppendExact appends an entity's exact state at the end of a tick, and reports whether it could be encoded.
func AppendExact(b []byte, e *Entity, tick components.Tick) (_ []byte, ok bool) {
	var err error
	for _, c := range e.Kind.Predicts {
		if v := e.Value(c); v != nil && c.Exact != nil {
			b, err = c.Exact.Append(b, v.Game)
			if err != nil {
				return b, false
			}
		}
	}
	for _, in := range e.Inputs {
		if in.RunsAt(tick + 1) {
			b = append(binary.AppendUvarint(b, uint64(in.Index)), in.Acted[:len(in.Buttons)]...)
		}
	}
	return b, true
}

// ParseExact reads the exact state that goes with an entity's present values.
func (s *State) ParseExact(x *Exact, e *Entity, b []byte) error {
	x.Reset()
	x.Tick, x.Running = 0, x.Running[:0]
	for _, c := range e.Kind.Predicts {
		size := 0
		if e.Value(c) != nil && c.Exact != nil {
			var err error
			size, err = c.Exact.Check(b)
			if err != nil {
				return fmt.Errorf("its %s does not decode: %w", c.Name, err)
			}
		}
		x.AddPart(b[:size])
		b = b[size:]
	}
	r := varint.Reader{Rest: b}
	for next := uint64(0); r.More(); {
		index := r.Uint64()
		if index < next || index >= uint64(len(s.Inputs)) {
			return fmt.Errorf("input type %d is unknown or out of order", index)
		}
		running := Acted{Input: &s.Inputs[index]}
		copy(running.Presses[:], r.Take(uint64(len(running.Input.Buttons))))
		x.Running, next = append(x.Running, running), index+1
	}
	if r.Err() == nil {
		x.Tick = e.Tick
	}
	return r.Err()
}

package wire

import (
	"bytes"

	"github.com/tickwire/tickwire/components"
)

func packTrack(w *packer, t *InputTrack, tick components.Tick, lag uint32) {
	w.code(uint64(t.ID), orderID)
	w.code(uint64(t.Type), 0)
	w.code(uint64(len(t.Inputs)), orderCount)
	last := Input{Tick: tick - components.Tick(len(t.Inputs)), Lag: lag}
	// Most tracks have an input for each tick up to the Clock's, all with its lag.
	regular := true
	for i, in := range t.Inputs {
		regular = regular && in.Tick == last.Tick+components.Tick(i+1) && in.Lag == lag
	}
	w.bits(flag(regular), 1)
	for _, in := range t.Inputs {
		next, repeat := last.Tick+1, bytes.Equal(in.Bytes, last.Bytes)
		w.bits(flag(repeat), 1)
		if !regular {
			w.code(difference(next, in.Tick), 0)
			w.code(difference(last.Lag, in.Lag), 0)
		}
		if !repeat {
			w.code(difference(uint32(len(last.Bytes)), uint32(len(in.Bytes))), 0)
			for _, b := range in.Bytes {
				w.bits(uint64(b), 8)
			}
		}
		last = in
	}
}

func (p *Packing) unpackTrack(u *unpacker, tick components.Tick, lag uint32) {
	t := &p.track
	*t = InputTrack{ID: components.NetID(u.Narrow(u.code(orderID))), Type: u.Narrow(u.code(0)), Inputs: t.Inputs[:0]}
	count := u.code(orderCount)
	if count > MaxInputRepeats {
		u.Fail(errInputLimit)
	}
	p.values = p.values[:0]
	in := Input{Tick: tick - components.Tick(count), Lag: lag}
	regular := u.bits(1) == 1
	for ; count > 0 && u.Err() == nil; count-- {
		repeat := u.bits(1) == 1
		in.Tick++
		if !regular {
			in.Tick, in.Lag = components.Tick(u.near(uint32(in.Tick), 0)), u.near(in.Lag, 0)
		}
		if in.Tick > tick {
			u.Fail(errPackedFuture)
		}
		if !repeat {
			size, start := u.near(uint32(len(in.Bytes)), 0), len(p.values)
			if size > MaxInput {
				u.Fail(errInputLimit)
				return
			}
			for range size {
				p.values = append(p.values, byte(u.bits(8)))
			}
			in.Bytes = p.values[start:]
		}
		t.Inputs = append(t.Inputs, in)
	}
}

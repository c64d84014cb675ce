package wire

import (
	"bytes"
	"errors"
	"math/bits"

	"github.com/tickwire/tickwire/components"
)

// From revision 2 a client may pack a datagram that has a Clock. The header, Clock, Inputs and Checks
// then take a string of bits, mostly small differences, and the other sections follow as usual.
//
//	packed = 0 bits section*

// packedMark starts a packed datagram. A plain one starts with its number, which is never 0.
const packedMark = 0

// The orders of the codes. One of order k takes k+1 bits for a number below 2^k.
const (
	orderSeq   = 8
	orderGate  = 5
	orderTick  = 4
	orderLag   = 7
	orderGap   = 4
	orderID    = 5
	orderCount = 3
)

var (
	errPackedMissing = errors.New("it lists a missing datagram that is too old")
	errPackedTwice   = errors.New("it has a section both packed and plain")
	errPackedFuture  = errors.New("it has an input for a tick after its clock")
)

// Packing packs and unpacks one connection's datagrams. It holds only storage: each datagram
// decodes without the others.
type Packing struct {
	track                         InputTrack
	packed                        []byte
	values, clock, inputs, checks []byte
}

// AppendDatagram appends a datagram, packed if that is shorter.
func (p *Packing) AppendDatagram(b []byte, h Header, s *Sections) []byte {
	plain := AppendDatagram(b, h, s)
	if !p.pack(h, s) || len(p.packed) >= len(plain)-len(b) {
		return plain
	}
	return append(plain[:len(b)], p.packed...)
}

// pack reports whether the datagram has a packed form, which it leaves in p.packed.
func (p *Packing) pack(h Header, s *Sections) bool {
	tick, lag, err := ParseClock(s[Clock])
	if err != nil {
		return false
	}
	w := packer{bytes: append(p.packed[:0], packedMark)}
	w.code(uint64(h.Seq), orderSeq)
	w.code(difference(h.Seq, uint32(h.Stamp)), orderTick)
	w.code(uint64(h.Stamp-h.Gate), orderGate)
	w.code(difference(h.Stamp, tick), orderTick)
	w.code(uint64(lag), orderLag)
	w.code(difference(tick, h.Seen), orderTick)
	w.code(difference(h.Seq, h.Ack), orderTick)
	w.code(uint64(bits.OnesCount64(h.Missing)), 0)
	for rest := h.Missing; rest != 0; {
		gap := bits.TrailingZeros64(rest)
		w.code(uint64(gap), orderGap)
		rest >>= gap + 1
	}

	var last components.NetID
	inputs := ReadInputs(s[Inputs], tick)
	for inputs.Next(&p.track) {
		w.bits(1, 1)
		packTrack(&w, &p.track, tick, lag)
		last = p.track.ID
	}
	w.bits(0, 1)
	checks := ReadChecks(s[Checks])
	for id, sum, ok := checks.Next(); ok; id, sum, ok = checks.Next() {
		w.bits(1, 1)
		w.code(difference(last, id), 0)
		w.bits(uint64(sum), 16)
		last = id
	}
	w.bits(0, 1)

	others := *s
	others[Clock], others[Inputs], others[Checks] = nil, nil, nil
	p.packed = others.append(w.finish())
	return inputs.Err() == nil && checks.Err() == nil
}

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

// ParseDatagram reads a datagram of either form. The frame points into b and into p, and is good until the next call.
func (p *Packing) ParseDatagram(f *Frame, b []byte) error {
	if len(b) == 0 || b[0] != packedMark {
		return f.ParseDatagram(b)
	}
	u := unpacker{reader: reader{Rest: b[1:]}}
	f.Seq = u.Narrow(u.code(orderSeq))
	f.Stamp = components.Tick(u.near(f.Seq, orderTick))
	f.Gate = components.Tick(u.Narrow(uint64(f.Stamp) - u.code(orderGate)))
	tick := components.Tick(u.near(uint32(f.Stamp), orderTick))
	lag := u.Narrow(u.code(orderLag))
	f.Seen = components.Tick(u.near(uint32(tick), orderTick))
	f.Ack = u.near(f.Seq, orderTick)
	f.Missing = unpackMissing(&u)

	p.clock, p.inputs, p.checks = AppendClock(p.clock[:0], tick, lag), p.inputs[:0], p.checks[:0]
	var last components.NetID
	for u.Err() == nil && u.bits(1) == 1 {
		p.unpackTrack(&u, tick, lag)
		p.inputs, last = AppendInputs(p.inputs, &p.track, tick), p.track.ID
	}
	for u.Err() == nil && u.bits(1) == 1 {
		last = components.NetID(u.near(uint32(last), 0))
		p.checks = AppendCheck(p.checks, last, uint16(u.bits(16)))
	}

	s := &f.Sections
	if err := s.parse(&u.reader); err != nil {
		return err
	}
	if len(s[Clock])+len(s[Inputs])+len(s[Checks]) > 0 {
		return errPackedTwice
	}
	s[Clock], s[Inputs], s[Checks] = p.clock, p.inputs, p.checks
	return nil
}

func unpackMissing(u *unpacker) (missing uint64) {
	for n, at := u.code(0), uint64(0); n > 0 && u.Err() == nil; n, at = n-1, at+1 {
		at += u.code(orderGap)
		if at >= 64 {
			u.Fail(errPackedMissing)
		}
		missing |= 1 << at
	}
	return missing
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

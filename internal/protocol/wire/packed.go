package wire

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/tickwire/tickwire/components"
)

// From revision 2 a datagram is packed: its header, Clock, Timing, Inputs and Checks take a string
// of bits, mostly small differences, and the other sections follow as usual. One that is shorter
// in the plain form is sent so, after a zero.
//
//	datagram = bits section* | 0 plain

// plainMark starts a plain datagram at revision 2. A packed one starts with the bits 1 or 01.
const plainMark = 0

// The orders of the codes. One of order k takes k+1 bits for a number below 2^k.
const (
	orderSeq    = 12
	orderGate   = 2
	orderTiming = 1
	orderAck    = 2
	orderStamp  = 3
	orderTick   = 4
	orderLag    = 8
	orderGap    = 4
	orderID     = 5
	orderCount  = 2
)

var (
	errPackedMark    = errors.New("it is neither packed nor plain")
	errPackedMissing = errors.New("it lists a missing datagram that is too old")
	errPackedTwice   = errors.New("it has a section both packed and plain")
	errPackedFuture  = errors.New("it has an input for a tick after its clock")
)

// Packing packs and unpacks one connection's datagrams. It holds only storage: each datagram
// decodes without the others.
type Packing struct {
	track                                 InputTrack
	packed                                []byte
	values, clock, timing, inputs, checks []byte
}

// AppendDatagram appends a datagram, packed unless that is longer.
func (p *Packing) AppendDatagram(b []byte, h Header, s *Sections) []byte {
	others := *s
	others[Clock], others[Timing], others[Inputs], others[Checks] = nil, nil, nil, nil
	plainSize := 1 + h.size() + s.Size() - others.Size()
	if !p.pack(&h, s) || len(p.packed) > plainSize {
		return AppendDatagram(append(b, plainMark), h, s)
	}
	return others.append(append(b, p.packed...))
}

// pack reports whether the datagram has a packed form, whose bits it leaves in p.packed.
func (p *Packing) pack(h *Header, s *Sections) (ok bool) {
	w := packer{bytes: slices.Grow(p.packed[:0], maxDatagramHeader)} // a header grows with the ticks, and must not allocate then
	clocked := len(s[Clock]) > 0
	w.bits(1, 1+int(flag(clocked)))
	w.code(uint64(h.Seq), orderSeq)
	w.code(difference(h.Seq, uint32(h.Stamp)), orderStamp)
	w.code(difference(h.Seq, h.Ack), orderAck)
	w.code(uint64(bits.OnesCount64(h.Missing)), 0)
	for rest := h.Missing; rest != 0; {
		gap := bits.TrailingZeros64(rest)
		w.code(uint64(gap), orderGap)
		rest >>= gap + 1
	}
	if w.mark(h.Gate != 0) {
		w.code(uint64(h.Stamp-h.Gate), orderGate)
	}
	if clocked {
		ok = p.packClocked(&w, h, s) && len(s[Timing]) == 0
	} else {
		ok = packTiming(&w, h, s[Timing]) && len(s[Inputs])+len(s[Checks]) == 0
	}
	p.packed = w.finish()
	return ok
}

func packTiming(w *packer, h *Header, section []byte) bool {
	near, err := components.Tick(h.Ack), error(nil)
	if w.mark(len(section) > 0) {
		near, err = ParseNumber[components.Tick](section)
		w.code(difference(h.Ack, uint32(near)), orderTiming)
	}
	if w.mark(h.Seen != 0) {
		w.code(difference(near, h.Seen), orderTick)
	}
	return err == nil
}

func (p *Packing) packClocked(w *packer, h *Header, s *Sections) bool {
	tick, lag, err := ParseClock(s[Clock])
	w.code(difference(h.Stamp, tick), orderTick)
	w.code(uint64(lag), orderLag)
	w.code(difference(tick, h.Seen), orderTick)

	var last components.NetID
	inputs := ReadInputs(s[Inputs], tick)
	for w.mark(inputs.Next(&p.track)) {
		packTrack(w, &p.track, tick, lag)
		last = p.track.ID
	}
	checks := ReadChecks(s[Checks])
	for id, sum, ok := checks.Next(); w.mark(ok); id, sum, ok = checks.Next() {
		w.code(difference(last, id), 0)
		w.bits(uint64(sum), 16)
		last = id
	}
	return err == nil && inputs.Err() == nil && checks.Err() == nil
}

// ParseDatagram reads a datagram of either form. The frame points into b and into p, and is good until the next call.
func (p *Packing) ParseDatagram(f *Frame, b []byte) error {
	if len(b) > 0 && b[0] == plainMark {
		return f.ParseDatagram(b[1:])
	}
	u := unpacker{reader: reader{Rest: b}}
	clocked := u.bits(1) == 0
	if clocked && u.bits(1) == 0 {
		u.Fail(errPackedMark)
	}
	f.Header = Header{Seq: u.Narrow(u.code(orderSeq))}
	f.Stamp = components.Tick(u.near(f.Seq, orderStamp))
	f.Ack = u.near(f.Seq, orderAck)
	f.Missing = unpackMissing(&u)
	if u.bits(1) == 1 {
		f.Gate = components.Tick(u.Narrow(uint64(f.Stamp) - u.code(orderGate)))
	}
	p.clock, p.timing, p.inputs, p.checks = p.clock[:0], p.timing[:0], p.inputs[:0], p.checks[:0]
	if clocked {
		p.unpackClocked(&u, &f.Header)
	} else {
		p.unpackTiming(&u, &f.Header)
	}

	s := &f.Sections
	if err := s.parse(&u.reader); err != nil {
		return err
	}
	if len(s[Clock])+len(s[Timing])+len(s[Inputs])+len(s[Checks]) > 0 {
		return errPackedTwice
	}
	s[Clock], s[Timing], s[Inputs], s[Checks] = p.clock, p.timing, p.inputs, p.checks
	return nil
}

func (p *Packing) unpackTiming(u *unpacker, h *Header) {
	near := h.Ack
	if u.bits(1) == 1 {
		near = u.near(near, orderTiming)
		p.timing = AppendNumber(p.timing, near)
	}
	if u.bits(1) == 1 {
		h.Seen = components.Tick(u.near(near, orderTick))
	}
}

func (p *Packing) unpackClocked(u *unpacker, h *Header) {
	tick := components.Tick(u.near(uint32(h.Stamp), orderTick))
	lag := u.Narrow(u.code(orderLag))
	h.Seen = components.Tick(u.near(uint32(tick), orderTick))
	p.clock = AppendClock(p.clock, tick, lag)

	var last components.NetID
	for u.Err() == nil && u.bits(1) == 1 {
		p.unpackTrack(u, tick, lag)
		p.inputs, last = AppendInputs(p.inputs, &p.track, tick), p.track.ID
	}
	for u.Err() == nil && u.bits(1) == 1 {
		last = components.NetID(u.near(uint32(last), 0))
		p.checks = AppendCheck(p.checks, last, uint16(u.bits(16)))
	}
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

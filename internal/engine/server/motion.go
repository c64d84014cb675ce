package server

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/server/view"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// A pose with no baseline costs more than a plain record. It is sent in the first probeTicks of
// an entity's motion, and then once in probeTicks, in case no acknowledgement comes in time.
const probeTicks = 32

// alwaysWorthBits is about the least that a plain record with a Transform takes.
const alwaysWorthBits = 40

// item is what stands for a record's Transform and numbers in the Motion section. Its code is nil if there is none.
type item struct {
	code    *motion.Code
	numbers []motion.Code
	bits    int32
}

func newItem(code *motion.Code, numbers []motion.Code) item {
	it := item{code, numbers, code.Bits}
	for i := range numbers {
		it.bits += numbers[i].Bits
	}
	return it
}

// onlyMovedSince reports whether an entity's record from a baseline, for a peer that does not own it, would be its Transform and nothing else.
func (e *entity) onlyMovedSince(base components.Tick) bool {
	return e.othersAt <= base && e.movedAt > base && len(e.series) == 0 && e.streamed == nil
}

// addMove is the short way for such an entity, which builds no record's body. It reports false
// unless the peer has a baseline and the code is surely worth it.
func (s *Server) addMove(e *entity, track *view.Track) bool {
	h := s.remember(e)
	ages := h.baselineAges(track)
	if ages == 0 {
		return false
	}
	code := s.code(h, ages)
	if code.Bits > alwaysWorthBits {
		return false
	}
	records := slices.Grow(s.sender.records, 1)[:len(s.sender.records)+1]
	r := &records[len(records)-1]
	*r = record{}
	r.ID, r.entity, r.track, r.code, r.bits = e.ID, e, track, code, code.Bits
	s.sender.records = records
	return true
}

// codeMotion moves a record's Transform and its numbers into codes for the Motion section, if that is worth it.
func (s *Server) codeMotion(p *peer, r *record) {
	out, e := &s.sender, r.entity
	if r.Body[0]&wire.TransformParts == 0 && !s.hasNumbers(e) {
		return
	}
	h := s.remember(e)
	ages := h.baselineAges(r.track)
	if ages == 0 && (r.Needs != 0 || !s.probes(r)) {
		return
	}
	code := s.code(h, ages)
	numbers, remainder := len(out.numbers), len(out.remainders)
	young := false
	if len(e.series) > 0 {
		young = s.codeNumbers(r, e.OwnedBy(p.id), code.Ages)
	} else {
		out.remainders = appendWithoutTransform(out.remainders, r.Body, e.Values[0])
	}
	coded := newItem(code, out.numbers[numbers:])
	body := out.remainders[remainder:]
	plainBits := 8 * (len(r.Body) - len(body))
	if len(body) == 0 {
		plainBits += 8 // the record's head goes too
	}
	// With fewer than two baselines the code may be long, but it earns the next, unless updates are too far apart for two.
	earns := 2*s.rates.schedule.Interval(e.Kind.Index) <= motion.MaxAge && (young || code.Older == 0 && h.promises(plainBits))
	fits := code.Fits() && r.size()+int(coded.bits)/8 <= maxRecordBody-motionRoom
	if fits && (earns || ages != 0 && int(coded.bits) <= plainBits) {
		r.Body, r.item = body, coded
	}
}

// appendWithoutTransform appends what else a record's body has, if anything.
func appendWithoutTransform(b, body []byte, transform *core.Value) []byte {
	mask, parts := wire.SplitMask(body)
	for i := range transform.Parts {
		if mask[0]>>i&1 != 0 {
			parts = parts[len(transform.Part(i)):]
		}
	}
	if len(parts) == 0 && len(mask) == 1 && mask[0] <= wire.TransformParts {
		return b
	}
	return append(append(append(b, mask[0]&^wire.TransformParts), mask[1:]...), parts...)
}

package server

import (
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// A pose with no baseline costs more than a plain record. It is sent in the first probeTicks of
// an entity's motion, and then once in probeTicks, in case no acknowledgement comes in time.
const probeTicks = 32

// item is what stands for a record's Transform and numbers in the Motion section. Its code is nil if there is none.
type item struct {
	code    *motion.Code
	numbers []motion.Code
}

func (it *item) bits() int {
	if it.code == nil {
		return 0
	}
	bits := it.code.Bits
	for i := range it.numbers {
		bits += it.numbers[i].Bits
	}
	return int(bits)
}

// codeMotion moves a record's Transform and its numbers into codes for the Motion section, if that is worth it.
func (s *Server) codeMotion(p *peer, r *record) {
	out, e := &s.sender, r.entity
	if len(r.Body) == 0 || r.Body[0]&wire.TransformParts == 0 && !s.hasNumbers(e) {
		return
	}
	h := s.remember(e)
	ages := r.track.Poses.Ages(s.now) & h.known & (1<<historyTicks - 2)
	if ages == 0 && (r.Needs != 0 || !s.probes(r)) {
		return
	}
	code := s.code(h, ages)
	// The usual record has only the Transform, and a code that is shorter.
	if r.Body[0] <= wire.TransformParts && !e.delta.patched && len(e.series) == 0 && ages != 0 && int(code.Bits) <= 8*len(r.Body) && code.Fits() {
		r.Body, r.code = nil, code
		return
	}
	numbers, remainder := len(out.numbers), len(out.remainders)
	young := false
	if len(e.series) > 0 {
		young = s.codeNumbers(r, e.OwnedBy(p.id), code.Ages)
	} else {
		out.remainders = appendWithoutTransform(out.remainders, r.Body, e.Values[0])
	}
	coded := item{code, out.numbers[numbers:]}
	body := out.remainders[remainder:]
	plainBits := 8 * (len(r.Body) - len(body))
	if len(body) == 0 {
		plainBits += 8 // the record's head goes too
	}
	// With fewer than two baselines the code may be long, but it earns the next.
	if code.Fits() && r.size()+coded.bits()/8 <= maxRecordBody-motionRoom && (ages != 0 && coded.bits() <= plainBits || young ||
		code.Older == 0 && h.promises(plainBits)) {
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

package server

import (
	"math/bits"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

const (
	// minCoded is how many entities must be changing in a view before it gets residuals. With fewer,
	// headers are much of each packet, and residuals save a fifth of the bytes for half as much CPU again.
	minCoded = 48
	// baselineGap is how many ticks apart two baselines should lie. Closer ones magnify the rounding,
	// and further ones miss more changes of course.
	baselineGap = 8
	// A pose with no baseline costs more than a plain record. It is sent in the first probeTicks of
	// an entity's motion, and then once in probeTicks, in case no acknowledgement comes in time.
	probeTicks = 32

	historyTicks = motion.MaxAge + 1
)

// history is an entity's recent Transforms, shared by all connections.
type history struct {
	poses [historyTicks]motion.Pose
	// tick is that of the newest pose, and known has a bit for each age at which there is one.
	tick  components.Tick
	known uint32
	// smoothBits is the size of the newest pose's code against the ticks just before, or 0 if not worked out.
	smoothBits int32

	// code is the newest pose's against the baselines of ages, if coded. Most peers can share it.
	coded bool
	ages  motion.Ages
	code  motion.Code
}

// remember returns an entity's history, with this tick's pose in it.
func (s *Server) remember(e *entity) *history {
	if e.history == nil {
		e.history = &history{}
	}
	h := e.history
	if h.tick != s.now {
		h.poses[s.now%historyTicks] = motion.Of(e.Kind.Transform.Parts, e.Values[0].Bytes)
		h.tick, h.known, h.smoothBits, h.coded = s.now, h.known<<(s.now-h.tick)|1, 0, false
	}
	return h
}

func (h *history) encode(ages motion.Ages) motion.Code {
	at := func(age uint8) motion.Pose { return h.poses[(h.tick-components.Tick(age))%historyTicks] }
	return motion.Encode(at(0), &motion.Baselines{Ages: ages, NewerPose: at(ages.Newer), OlderPose: at(ages.Older)})
}

// promises reports whether the entity moves evenly enough for residuals to take under so many bits.
func (h *history) promises(plainBits int) bool {
	if h.known&0b10 == 0 {
		return false
	}
	if h.smoothBits == 0 {
		h.smoothBits = h.encode(chooseBaselines(h.known & 0b110)).Bits
	}
	return 2*int(h.smoothBits) <= plainBits
}

// chooseBaselines picks from a bit for each age: the newest, and the nearest to baselineGap before it.
func chooseBaselines(ages uint32) motion.Ages {
	ages &= 1<<historyTicks - 1
	if ages == 0 {
		return motion.Ages{}
	}
	newer := bits.TrailingZeros32(ages)
	older := bits.Len32(ages) - 1
	if far := ages >> (newer + baselineGap); far != 0 {
		older = newer + baselineGap + bits.TrailingZeros32(far)
	}
	if older == newer {
		older = 0
	}
	return motion.Ages{Newer: uint8(newer), Older: uint8(older)}
}

// codeMotion moves a record's Transform into a code for the Motion section, if that is worth it.
func (s *Server) codeMotion(r *record) {
	if r.Needs != 0 || len(r.Body) == 0 || r.Body[0]&wire.TransformParts == 0 {
		return
	}
	mask, parts := wire.SplitMask(r.Body)
	transform, size := r.entity.Values[0], 0
	for i := range transform.Parts {
		if mask[0]>>i&1 != 0 {
			size += len(transform.Part(i))
		}
	}
	plainBits, alone := 8*size, len(mask) == 1 && mask[0] <= wire.TransformParts && len(parts) == size // patches may follow
	if alone {
		plainBits += 8 // the mask goes too
	}
	h, ages := s.remember(r.entity), chooseBaselines(r.track.Poses.Ages(s.now))
	if age := s.now - r.track.Poses.Since; ages.Newer == 0 && (age > probeTicks && age%probeTicks != 0 || !h.promises(plainBits)) {
		return
	}
	if !h.coded || h.ages != ages {
		h.coded, h.ages, h.code = true, ages, h.encode(ages)
	}
	// With one baseline the code may be long, but it earns the second.
	if !h.code.Fits() || int(h.code.Bits) > plainBits && ages.Newer != 0 && (ages.Older != 0 || !h.promises(plainBits)) {
		return
	}
	r.ages, r.code, r.Body = ages, h.code, nil
	if out := &s.sender; !alone {
		start := len(out.remainders)
		out.remainders = append(append(out.remainders, mask...), parts[size:]...)
		r.Body = out.remainders[start:]
		r.Body[0] &^= wire.TransformParts
	}
}

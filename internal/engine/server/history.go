package server

import (
	"math/bits"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/server/view"
	"github.com/tickwire/tickwire/internal/protocol/motion"
)

const (
	// baselineGap is how many ticks apart a steady code's baselines should lie. Closer ones magnify the rounding,
	// and further ones miss more changes of course.
	baselineGap = 8

	// An entity's two kinds of code are compared once in trialCodes. The steady one is used while it
	// leads, and the lead is bounded so that a change of behaviour soon shows.
	trialCodes = 8
	maxLead    = 16
	// steadyHandicap is about what it costs, in bits, to differ from the neighbouring items' style.
	steadyHandicap = 2

	historyTicks = motion.MaxAge + 1
)

// poses is what the server keeps of an entity's earlier Transforms and numbers, for all connections.
type poses struct {
	// history is set once the entity has moved in the sight of a revision-2 peer.
	history *history
	// whole is the Transform in the last commit that had the entity whole, at wholeAt. It starts the history.
	whole   motion.Pose
	wholeAt components.Tick
	// busyAt is the latest of its values', and series has the numbers that keep changing.
	busyAt components.Tick
	series []*series
}

// history is an entity's recent Transforms.
type history struct {
	// tick is that of the newest pose, and known has a bit for each age at which there is one.
	tick  components.Tick
	known uint32

	// coded lists the newest pose's codes so far, which peers with the same baselines share.
	coded *sharedCode
	// lead is how many bits steady codes have lately saved, and codes counts towards the next trial.
	lead  int8
	codes uint8
	// smoothBits is the size of the newest pose's code against the ticks just before, or 0 if not worked out.
	smoothBits int32

	ring [historyTicks]motion.Pose
}

func (e *entity) pose() motion.Pose { return motion.Of(e.Kind.Transform.Parts, e.Values[0].Bytes()) }

// noteWhole makes the Transforms in a peer's commit its first baselines.
func (s *Server) noteWhole(p *peer) {
	for slot := range p.whole.And(p.view.Pending) {
		e := s.slots.All[slot]
		p.view.Track(slot).Poses.Add(s.now)
		if e.history != nil {
			s.remember(e)
		} else if e.wholeAt != s.now {
			e.whole, e.wholeAt = e.pose(), s.now
		}
	}
}

// remember returns an entity's history, with this tick's pose in it.
func (s *Server) remember(e *entity) *history {
	if e.history == nil || e.history.tick != s.now {
		s.extendHistory(e)
	}
	return e.history
}

func (s *Server) extendHistory(e *entity) {
	if e.history == nil {
		e.history = &history{}
		if e.wholeAt != 0 {
			e.history.add(e.wholeAt, e.whole)
		}
	}
	if e.history.tick != s.now {
		e.history.add(s.now, e.pose())
		if s.hasNumbers(e) {
			s.rememberNumbers(e)
		}
	}
}

// baselineAges returns a bit for each age at which both the server and a peer have the pose.
func (h *history) baselineAges(track *view.Track) uint32 {
	return track.Poses.Ages(h.tick) & h.known & (1<<historyTicks - 2)
}

func (h *history) add(tick components.Tick, pose motion.Pose) {
	h.ring[tick%historyTicks] = pose
	h.tick, h.known, h.smoothBits, h.coded = tick, h.known<<(tick-h.tick)|1, 0, nil
}

func (h *history) at(age uint8) motion.Pose {
	return h.ring[(h.tick-components.Tick(age))%historyTicks]
}

func (h *history) baselines(ages motion.Ages) motion.Baselines {
	return motion.Baselines{Ages: ages, NewerPose: h.at(ages.Newer), OlderPose: h.at(ages.Older)}
}

// promises reports whether the entity moves evenly enough for residuals to take under so many bits.
func (h *history) promises(plainBits int) bool {
	near := chooseBaselines(h.known&^1, 1)
	if near.Newer == 0 {
		return false
	}
	if h.smoothBits == 0 {
		h.smoothBits = motion.Steering(h.at(0), new(h.baselines(near))).Bits
	}
	return 4*int(h.smoothBits) <= 3*plainBits
}

// sharedCode lies in storage that the next tick reuses.
type sharedCode struct {
	motion.Code
	next *sharedCode
}

// code returns the newest pose's code for a peer that has acknowledged the poses of some ages.
func (s *Server) code(h *history, ages uint32) *motion.Code {
	gap := 1
	if h.lead > 0 {
		gap = baselineGap
	}
	wanted := chooseBaselines(ages, gap)
	for c := h.coded; c != nil; c = c.next {
		if c.Ages == wanted {
			return &c.Code
		}
	}
	s.sender.codes = append(s.sender.codes, sharedCode{h.encode(ages), h.coded})
	h.coded = &s.sender.codes[len(s.sender.codes)-1]
	return &h.coded.Code
}

func (h *history) encode(ages uint32) motion.Code {
	near, far := chooseBaselines(ages, 1), chooseBaselines(ages, baselineGap)
	h.codes++
	switch pose := h.at(0); {
	case near.Newer == 0:
		return motion.Absolute(pose)
	case h.codes%trialCodes == 0 && far != near:
		steady, steering := motion.Steady(pose, new(h.baselines(far))), motion.Steering(pose, new(h.baselines(near)))
		saved := min(max(steering.Bits-steady.Bits-steadyHandicap, -maxLead/2), maxLead/2)
		h.lead = min(max(h.lead+int8(saved), -maxLead), maxLead)
		if h.lead > 0 {
			return steady
		}
		return steering
	case h.lead > 0:
		return motion.Steady(pose, new(h.baselines(far)))
	default:
		return motion.Steering(pose, new(h.baselines(near)))
	}
}

// chooseBaselines picks from a bit for each age: the newest, and the first that lies a gap before it, or else the oldest.
func chooseBaselines(ages uint32, gap int) motion.Ages {
	ages &= 1<<historyTicks - 1
	if ages == 0 {
		return motion.Ages{}
	}
	newer := bits.TrailingZeros32(ages)
	older := bits.Len32(ages) - 1
	if far := ages >> (newer + gap); far != 0 {
		older = newer + gap + bits.TrailingZeros32(far)
	}
	if older == newer {
		older = 0
	}
	return motion.Ages{Newer: uint8(newer), Older: uint8(older)}
}

package server

import (
	"math/bits"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/server/view"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/motion"
	"github.com/tickwire/tickwire/internal/protocol/varint"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// A part that is a number and keeps changing evenly, such as a velocity or a timer, travels in its
// entity's items too. Every item has every such part that its peer may see, so that an
// acknowledged item is a baseline for them all.

const (
	// A series is coded from when its merit reaches codedMerit until that is 0 again. Each tick
	// with an even change adds one, and any other takes one away.
	codedMerit, maxMerit = 3, 12
	// numberHeadBits is about what a number's code costs beyond its residuals.
	numberHeadBits = 6
)

// series is the recent values of one part.
type series struct {
	value *value
	part  int
	// since is the first tick from which it has been coded without a break, or 0.
	since components.Tick
	merit int
	// last is the two values before the newest, from the newer.
	last [2]codec.Numbers
	// ring has the numbers of each tick of the history in a row.
	ring []int32
}

func (r *series) at(tick components.Tick) (numbers codec.Numbers) {
	axes := len(r.ring) / historyTicks
	copy(numbers[:], r.ring[int(tick%historyTicks)*axes:][:axes])
	return numbers
}

// add takes the present value.
func (r *series) add(now components.Tick) {
	b, axes := r.value.Part(r.part), len(r.ring)/historyTicks
	numbers, fits := r.value.Parts[r.part].ReadNumbers(b)
	copy(r.ring[int(now%historyTicks)*axes:], numbers[:axes])
	var residuals uint64
	for i, n := range numbers {
		residuals |= varint.Zigzag(int64(n - 2*r.last[0][i] + r.last[1][i]))
	}
	// Real baselines are some ticks old, which costs a few bits more than these adjacent ones.
	even := numbers != r.last[0] && axes*(bits.Len64(residuals)+2)+numberHeadBits <= 8*max(len(b), 2)
	r.last = [2]codec.Numbers{numbers, r.last[0]}
	switch {
	case !fits:
		r.merit = 0
	case even:
		r.merit = min(r.merit+1, maxMerit)
	default:
		r.merit = max(r.merit-1, 0)
	}
	if r.merit == 0 {
		r.since = 0
	} else if r.since == 0 && r.merit >= codedMerit {
		r.since = now
	}
}

// hasNumbers reports whether an entity has parts that are coded, or may come to be.
func (s *Server) hasNumbers(e *entity) bool { return e.busyAt == s.now || len(e.series) > 0 }

// rememberNumbers starts a series for each number that has changed twice running, and adds this tick to all.
func (s *Server) rememberNumbers(e *entity) {
	e.series = slices.DeleteFunc(e.series, func(r *series) bool {
		return r.merit == 0 && r.value.changedAt[r.part] != s.now || !slices.Contains(e.values, r.value)
	})
	for _, v := range e.values[1:] {
		// A client that has put off a spawn cannot read its parts yet, and an attachment has corners.
		if v.busyAt != s.now || v.SpawnOnly || v.Streamed || e.Kind.OnViewTime || v.Component == s.Registry.Builtin.Attachment || v.Component == s.Registry.Builtin.Teleports {
			continue
		}
		for i, part := range v.Parts {
			axes := part.Type().Axes()
			if axes > 0 && v.changedAt[i] == s.now && len(e.series) < motion.MaxNumbers && e.seriesOf(v, i) == nil {
				e.series = append(e.series, &series{value: v, part: i, ring: make([]int32, axes*historyTicks)})
			}
		}
	}
	for _, r := range e.series {
		r.add(s.now)
	}
}

func (e *entity) seriesOf(v *value, part int) *series {
	for _, r := range e.series {
		if r.value == v && r.part == part {
			return r
		}
	}
	return nil
}

// codeNumbers adds to out.numbers the codes of an entity's numbers for an item, and to out.remainders
// the record's body without those parts and the Transform. It reports whether a number still lacks a baseline.
func (s *Server) codeNumbers(r *record, owner bool, ages motion.Ages) (young bool) {
	out, e := &s.sender, r.entity
	mask, rest := wire.SplitMask(r.Body)
	kept, parts, bit, last := wire.Mask(out.mask[:0]), out.parts[:0], 0, uint32(motion.FirstNumber-1)
	for _, v := range e.values {
		if v.SpawnOnly || !v.Reaches(owner) {
			continue
		}
		for i := range v.Parts {
			series, size := e.seriesOf(v, i), 0
			if mask.Has(bit) {
				size = len(v.Part(i))
			}
			switch {
			case series != nil && series.since != 0 && bit <= motion.MaxPart:
				n := s.number(series, uint32(bit), ages, r.track)
				newer, older := series.at(s.now-components.Tick(ages.Newer)), series.at(s.now-components.Tick(ages.Older))
				out.numbers = append(out.numbers, n.Code(series.at(s.now), last, ages, &newer, &older))
				last, young = n.Part, young || n.Baselines < 2
			case mask.Has(bit) && !v.IsTransform():
				kept, parts = kept.With(bit), append(parts, rest[:size]...)
			}
			rest, bit = rest[size:], bit+1
		}
	}
	if len(kept) == 0 && len(rest) > 0 {
		kept = append(kept, 0) // patches follow
	}
	out.remainders = append(append(append(out.remainders, kept...), parts...), rest...)
	out.mask, out.parts = kept, parts
	return young
}

// number returns a part with as many baselines as the peer has for it.
func (s *Server) number(r *series, part uint32, ages motion.Ages, track *view.Track) motion.Number {
	n := motion.Number{Part: part, Vector: len(r.ring) > historyTicks}
	newer, older := s.now-components.Tick(ages.Newer), s.now-components.Tick(ages.Older)
	// The track's first baseline may be a whole entity, which is no item.
	switch first := max(r.since, track.Poses.Since+1); {
	case ages.Older != 0 && older >= first:
		n.Baselines = 2
	case ages.Newer != 0 && newer >= first:
		n.Baselines = 1
	}
	return n
}

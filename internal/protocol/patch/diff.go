package patch

import (
	"bytes"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/align"
)

// Differ adds changes to histories. It holds only storage, in stacks with a frame for each level of nesting.
type Differ struct {
	offsets []int32
	splices []align.Splice
	stamps  []stamp
}

// Change is a step from one valid encoding to another.
type Change struct {
	Was, Now []byte
	// Last is the tick of the change before this one, or 0, and Tick that of this one.
	Last, Tick components.Tick
}

// Note returns a value's history with a change added. The history is nil at first, and whenever
// the value is too small for patches.
func (d *Differ) Note(s *Shape, h *History, c Change) *History {
	if len(c.Now) < minPart {
		return nil
	}
	return d.note(s, h, c)
}

// Size returns about how many bytes one change takes, as a patch or whole.
func (d *Differ) Size(s *Shape, was, now []byte) int {
	patch, ok := d.Note(s, nil, Change{Was: was, Now: now, Tick: 1}).Append(nil, now, 0, 1)
	if !ok {
		return len(now)
	}
	return len(patch)
}

// members is a value that has been divided.
type members struct {
	value []byte
	// offsets has the start of each member, and then the end of the last.
	offsets []int32
}

func (m *members) count() int      { return len(m.offsets) - 1 }
func (m *members) at(i int) []byte { return m.value[m.offsets[i]:m.offsets[i+1]] }

func (d *Differ) divide(s *Shape, value []byte) members {
	start := len(d.offsets)
	count, rest, _ := s.open(value)
	for i := range count {
		d.offsets = append(d.offsets, int32(len(value)-len(rest)))
		rest, _ = s.member(i).skip(rest)
	}
	d.offsets = append(d.offsets, int32(len(value)))
	return members{value, d.offsets[start:]}
}

func (d *Differ) note(s *Shape, h *History, c Change) *History {
	if h == nil {
		h = &History{floor: c.Last}
	}
	firstOffset, firstSplice, firstStamp := len(d.offsets), len(d.splices), len(d.stamps)
	was, now := d.divide(s, c.Was), d.divide(s, c.Now)
	switch {
	case s.key != nil:
		d.alignKeys(s, &was, &now)
	case s.form == list:
		d.splices = align.Lists(d.splices, was.count(), now.count(), func(i, j int) bool { return bytes.Equal(was.at(i), now.at(j)) })
	}
	splices, old := d.splices[firstSplice:], h.stamps
	for _, found := range splices {
		h.splices = append(h.splices, splice{found, c.Tick})
	}
	for i, j := range align.Pairs(splices, now.count()) {
		var member stamp
		if len(old) > 0 && int(old[0].index) == i {
			member, old = old[0], old[1:]
		}
		switch {
		case j == align.None:
			continue
		case i == align.None:
			member.tick = c.Tick
		case bytes.Equal(was.at(i), now.at(j)):
		case s.member(j).hasMembers() && len(now.at(j)) >= minMember:
			member.inner = d.note(s.member(j), member.inner, Change{was.at(i), now.at(j), member.tick, c.Tick})
			member.tick = c.Tick
		default:
			member.inner, member.tick = nil, c.Tick
		}
		if member.tick != 0 {
			member.index, member.start, member.end = int32(j), now.offsets[j], now.offsets[j+1]
			d.stamps = append(d.stamps, member)
		}
	}
	clear(h.stamps)
	h.stamps = append(h.stamps[:0], d.stamps[firstStamp:]...)
	h.prune(c.Tick)
	clear(d.stamps[firstStamp:])
	d.offsets, d.splices, d.stamps = d.offsets[:firstOffset], d.splices[:firstSplice], d.stamps[:firstStamp]
	return h
}

// alignKeys adds a splice for each run of entries that only one of two maps has.
func (d *Differ) alignKeys(s *Shape, was, now *members) {
	var run align.Splice
	for i, j := 0, 0; ; {
		more, order := i < was.count() || j < now.count(), 0
		switch {
		case !more:
		case j == now.count():
			order = -1
		case i == was.count():
			order = 1
		case !bytes.Equal(was.at(i), now.at(j)):
			order = s.key.CompareKeys(was.at(i), now.at(j))
		}
		switch {
		case order < 0:
			i, run.Removed = i+1, run.Removed+1
		case order > 0:
			j, run.Inserted = j+1, run.Inserted+1
		default:
			if run.Removed+run.Inserted > 0 {
				d.splices = append(d.splices, run)
			}
			if !more {
				return
			}
			i, j, run = i+1, j+1, align.Splice{At: j + 1}
		}
	}
}

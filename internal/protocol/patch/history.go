package patch

import (
	"encoding/binary"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/align"
)

// These bound the history of one struct, array, slice or map. Past any of them its oldest changes
// are forgotten, and a receiver whose baseline is older than those gets the value whole.
const (
	// maxAge is four seconds at the highest tick rate, which covers the slowest update rate and a round trip.
	maxAge = 1024
	// maxSplices also bounds the receiver's work on an edit.
	maxSplices = 256
	maxStamps  = 4096
)

// History is when a value's members recently changed, came and went.
type History struct {
	// floor is the newest change that it does not describe.
	floor components.Tick
	// stamps ascend by index, and splices by tick.
	stamps  []stamp
	splices []splice
}

// stamp is a member that has changed or is new.
type stamp struct {
	index int32
	// start and end are where it lies in the present value.
	start, end int32
	tick       components.Tick
	// inner is nil for a member that goes whole.
	inner *History
}

type splice struct {
	align.Splice
	tick components.Tick
}

// prune keeps the history within its limits.
func (h *History) prune(now components.Tick) {
	upTo := now - min(now, maxAge)
	if excess := len(h.splices) - maxSplices; excess > 0 {
		upTo = max(upTo, h.splices[excess-1].tick)
	}
	if excess := len(h.stamps) - maxStamps; excess > 0 {
		ticks := make([]components.Tick, len(h.stamps))
		for i := range ticks {
			ticks[i] = h.stamps[i].tick
		}
		slices.Sort(ticks)
		upTo = max(upTo, ticks[excess-1])
	}
	forget := func(tick components.Tick) bool {
		if tick <= upTo {
			h.floor = max(h.floor, tick)
		}
		return tick <= upTo
	}
	h.splices = slices.DeleteFunc(h.splices, func(s splice) bool { return forget(s.tick) })
	h.stamps = slices.DeleteFunc(h.stamps, func(s stamp) bool { return forget(s.tick) })
}

// Append appends the patch that brings the value of any tick from base on to the present one. It
// appends nothing and returns false if the whole value must go, or is no longer. H may be nil.
func (h *History) Append(b, value []byte, base, now components.Tick) ([]byte, bool) {
	if h == nil || h.floor > base {
		return b, false
	}
	w := writer{bytes: b, base: base, now: now}
	w.edit(h, value)
	var age [binary.MaxVarintLen32]byte
	patched := slices.Insert(w.bytes, len(b), binary.AppendUvarint(age[:0], uint64(now-w.since))...)
	// The part's number takes a byte too.
	if len(patched)-len(b)+1 >= len(value) {
		return patched[:len(b)], false
	}
	return patched, true
}

type writer struct {
	bytes     []byte
	base, now components.Tick
	// since is the newest change that has been left out, and so the oldest state that the patch fits.
	since components.Tick
}

func (w *writer) put(numbers ...int) {
	for _, n := range numbers {
		w.bytes = binary.AppendUvarint(w.bytes, uint64(n))
	}
}

func (w *writer) edit(h *History, value []byte) {
	w.since = max(w.since, h.floor)
	count, splices := 0, h.splices
	for i := range h.stamps {
		if tick := h.stamps[i].tick; tick > w.base {
			count++
		} else {
			w.since = max(w.since, tick)
		}
	}
	for len(splices) > 0 && splices[0].tick <= w.base {
		w.since, splices = max(w.since, splices[0].tick), splices[1:]
	}
	if len(splices) == 0 {
		w.put(count << 1)
	} else {
		w.put(count<<1|1, len(splices))
	}
	for _, s := range splices {
		w.bytes = binary.AppendUvarint(w.bytes, uint64(w.now-s.tick))
		w.put(s.At, s.Removed, s.Inserted)
	}
	next := 0
	for i := range h.stamps {
		if s := &h.stamps[i]; s.tick > w.base {
			w.member(s.inner, int(s.index)-next, value[s.start:s.end])
			next = int(s.index) + 1
		}
	}
}

// member writes a member as an edit or whole, whichever is shorter.
func (w *writer) member(h *History, gap int, value []byte) {
	if h != nil && h.floor <= w.base {
		start := len(w.bytes)
		w.put(gap<<1 | 1)
		head := len(w.bytes)
		w.edit(h, value)
		if len(w.bytes)-head < len(value) {
			return
		}
		w.bytes = w.bytes[:start]
	}
	w.put(gap << 1)
	w.bytes = append(w.bytes, value...)
}

package view

import "math/bits"

const (
	minTableSize = 16
	// probeStep is odd, so it reaches every place, and steps over a block of 64 neighbours.
	probeStep = 67
)

// table holds the pending entities' tracks by slot, with open addressing. A peer that sees a few
// entities of a large world then has them all in a few lines of cache.
//
// An entry stays when its entity stops being pending, so a pointer to a track is good until the next claim.
type table struct {
	entries []entry
	used    int
}

type entry struct {
	// key is the slot plus one, or 0 for a free place.
	key int32
	Track
}

// find returns a slot's entry, or the free place for it. Neighbouring slots get neighbouring places.
func (t *table) find(slot int) *entry {
	mask := uint(len(t.entries) - 1)
	for at := uint(slot) + uint(slot>>6)*0x9e3779b1; ; at += probeStep {
		if e := &t.entries[at&mask]; e.key == int32(slot+1) || e.key == 0 {
			return e
		}
	}
}

// claim returns the place for the track of an entity that is about to become pending.
func (v *View) claim(slot int) *Track {
	t := &v.tracks
	if 4*t.used >= 3*len(t.entries) {
		v.rebuild()
	}
	e := t.find(slot)
	if e.key == 0 {
		e.key = int32(slot + 1)
		t.used++
	}
	return &e.Track
}

// rebuild leaves out the entities that are not pending, and makes room for as many again as are pending.
func (v *View) rebuild() {
	t, live := &v.tracks, v.scratch.entries[:0]
	for _, e := range t.entries {
		if e.key != 0 && v.Pending.Has(int(e.key-1)) {
			live = append(live, e)
		}
	}
	v.scratch.entries, t.used = live, len(live)
	if size := max(minTableSize, 1<<bits.Len(uint(2*len(live)))); size > len(t.entries) {
		t.entries = make([]entry, size)
	}
	clear(t.entries)
	for _, e := range live {
		*t.find(int(e.key - 1)) = e
	}
}

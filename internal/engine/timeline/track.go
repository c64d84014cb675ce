package timeline

import (
	"math"

	"github.com/tickwire/tickwire/components"
)

// History returns how many ticks of inputs and predicted state are kept: at least three seconds'
// worth. An input further ahead is ignored.
func History(tickRate int) int { return max(128, 3*tickRate) }

// maxPressesOwed is how many presses of one button may wait for their tick. With more, all are dropped.
const maxPressesOwed = 200

// Presses counts the presses of each of an input's buttons, modulo 256.
type Presses [8]uint8

// Entry is the input of one tick.
type Entry struct {
	Tick  components.Tick
	Bytes []byte
	// Lag is how far before Tick the owner's view lay.
	Lag uint32
	// Made counts the presses up to this tick, if Counted. A revision-1 client does not count them.
	Made    Presses
	Counted bool
	Guessed bool
	late    bool
}

// Track is an entity's inputs of one type. The server and the owner each have one, and fill gaps
// by the same rule, so that they step alike.
type Track struct {
	// Acted counts the presses that step functions have been given.
	Acted Presses

	// ring is made when it is first used, since a change of owner may be undone in the same tick.
	ring  []Entry
	size  int
	last  Entry
	first components.Tick
	// lateView is the owner's view at a press that has missed its tick, or 0.
	lateView Time
}

// NewTrack returns a track with no inputs.
func NewTrack(tickRate int) Track { return Track{size: History(tickRate)} }

func (t *Track) at(tick components.Tick) *Entry {
	if t.ring == nil {
		t.ring = make([]Entry, t.size)
	}
	return &t.ring[tick%components.Tick(t.size)]
}

// RunFrom makes the track give an input in every tick from this one on, if it would not already.
func (t *Track) RunFrom(tick components.Tick) {
	if t.first == 0 || tick < t.first {
		t.first = tick
	}
}

// RunsAt reports whether the track gives an input in a tick.
func (t *Track) RunsAt(tick components.Tick) bool { return t.first != 0 && t.first <= tick }

// Last returns the newest real input that has been taken or came late, or nil.
func (t *Track) Last() *Entry {
	if t.last.Tick == 0 {
		return nil
	}
	return &t.last
}

// Put stores the input for a tick that has not been taken yet. The first one for a tick stands.
func (t *Track) Put(in *Entry) {
	if entry := t.at(in.Tick); entry.Tick != in.Tick {
		entry.assign(in)
	}
	t.RunFrom(in.Tick)
}

// PutLate notes an input whose tick has been taken, and reports whether that tick was guessed and
// this is the first word of it. Later guesses repeat it.
func (t *Track) PutLate(in *Entry) bool {
	entry := t.at(in.Tick)
	missed := entry.Tick == in.Tick && entry.Guessed && !entry.late
	if missed {
		entry.late = true
	}
	if in.Tick > t.last.Tick {
		if in.Made != t.last.Made && t.lateView == 0 {
			t.lateView = At(in.Tick) - Time(in.Lag)
		}
		t.last.assign(in)
	}
	if t.first == 0 {
		t.first, missed = in.Tick, true
	}
	return missed
}

// Take returns the input for a tick, or nil before the first. A missing one is guessed to be the
// last, or to be neutral once that is more than patience ticks old.
func (t *Track) Take(tick components.Tick, neutral []byte, patience int) *Entry {
	if !t.RunsAt(tick) {
		return nil
	}
	entry := t.at(tick)
	switch {
	case entry.Tick != tick:
		guess := t.last
		if t.last.Tick == 0 || int64(tick)-int64(t.last.Tick) > int64(patience) {
			guess.Bytes = neutral
		}
		guess.Tick, guess.Guessed = tick, true
		entry.assign(&guess)
	case !entry.Guessed && tick > t.last.Tick:
		t.last.assign(entry)
	}
	return entry
}

// Act returns a bit for each button that has a press to act on in a counted entry's tick, and the
// lag of the step. A press that is late takes its own view along, so that its shot still hits.
func (t *Track) Act(entry *Entry) (buttons uint8, lag uint32) {
	lag = entry.Lag
	for i, made := range entry.Made {
		switch owed := made - t.Acted[i]; {
		case owed > maxPressesOwed:
			t.Acted[i] = made
		case owed > 0:
			t.Acted[i]++
			buttons |= 1 << i
		}
	}
	if buttons != 0 && t.lateView != 0 {
		lag = uint32(min(max(0, At(entry.Tick)-t.lateView), math.MaxUint32))
	}
	t.lateView = 0
	return buttons, lag
}

// Given returns the input that was put for a tick, or nil.
func (t *Track) Given(tick components.Tick) *Entry {
	if entry := t.at(tick); entry.Tick == tick && !entry.Guessed {
		return entry
	}
	return nil
}

func (e *Entry) assign(from *Entry) {
	storage := e.Bytes[:0]
	*e = *from
	e.Bytes, e.late = storage, false
	e.Bytes = append(e.Bytes, from.Bytes...)
}

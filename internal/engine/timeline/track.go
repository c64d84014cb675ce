package timeline

import (
	"slices"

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
	missed := entry.Tick == in.Tick && entry.Guessed
	if missed || entry.Tick < in.Tick {
		entry.assign(in) // it may have a press that has yet to act
	}
	if in.Tick > t.last.Tick {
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

// Press is one press of one button, by its count.
type Press struct{ Button, Count uint8 }

// Owes reports whether a press has yet to act.
func (t *Track) Owes(p Press) bool {
	ahead := p.Count - t.Acted[p.Button]
	return ahead > 0 && ahead <= maxPressesOwed
}

// Act returns a bit for each button that has a press to act on in a counted entry's tick, and the
// first of those presses.
func (t *Track) Act(entry *Entry) (buttons uint8, first Press) {
	for i, made := range slices.Backward(entry.Made[:]) {
		if t.Owes(Press{uint8(i), made}) {
			t.Acted[i]++
			buttons, first = buttons|1<<i, Press{uint8(i), t.Acted[i]}
		} else {
			t.Acted[i] = made
		}
	}
	return buttons, first
}

// Source returns the input that a press was made with, or the nearest that is known. The press acts in an entry's tick.
func (t *Track) Source(p Press, entry *Entry) *Entry {
	source := entry
	for back := components.Tick(1); back < min(entry.Tick, components.Tick(t.size)); back++ {
		earlier := t.Given(entry.Tick - back)
		if earlier == nil {
			continue
		}
		if int8(earlier.Made[p.Button]-p.Count) < 0 {
			break
		}
		source = earlier
	}
	return source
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
	e.Bytes = storage
	e.Bytes = append(e.Bytes, from.Bytes...)
}

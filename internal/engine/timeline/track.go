package timeline

import "github.com/tickwire/tickwire/components"

// History returns how many ticks of inputs and predicted state are kept: at least three seconds'
// worth. An input further ahead is ignored.
func History(tickRate int) int { return max(minHistory, 3*tickRate) }

const minHistory = 128

// Entry is the input of one tick.
type Entry struct {
	Tick  components.Tick
	Bytes []byte
	// Lag is how far before Tick the owner's view lay.
	Lag     uint32
	Guessed bool
	late    bool
}

// Track is an entity's inputs of one type. The server and the owner each have one, and fill gaps
// by the same rule, so that they step alike.
type Track struct {
	// Next is the input that this side's game has set for the coming tick, if HasNext.
	Next    []byte
	HasNext bool

	ring  [minHistory]Entry
	last  Entry
	first components.Tick
}

// Put stores the input for a tick that has not been taken yet. The first one for a tick stands.
func (t *Track) Put(tick components.Tick, bytes []byte, lag uint32) {
	if entry := &t.ring[tick%minHistory]; entry.Tick != tick {
		entry.set(tick, bytes, lag)
	}
	if t.first == 0 || tick < t.first {
		t.first = tick
	}
}

// PutLate notes an input whose tick has been taken, and reports whether that tick was guessed and
// this is the first word of it. Later guesses repeat it.
func (t *Track) PutLate(tick components.Tick, bytes []byte, lag uint32) bool {
	entry := &t.ring[tick%minHistory]
	missed := entry.Tick == tick && entry.Guessed && !entry.late
	if missed {
		entry.late = true
	}
	if tick > t.last.Tick {
		t.last.set(tick, bytes, lag)
	}
	if t.first == 0 {
		t.first, missed = tick, true
	}
	return missed
}

// Take returns the input for a tick, or nil before the first. A missing one is guessed to be the
// last, or to be neutral once that is more than patience ticks old.
func (t *Track) Take(tick components.Tick, neutral []byte, patience int) *Entry {
	if t.first == 0 || tick < t.first {
		return nil
	}
	entry := &t.ring[tick%minHistory]
	switch {
	case entry.Tick != tick:
		guess := t.last.Bytes
		if t.last.Tick == 0 || int64(tick)-int64(t.last.Tick) > int64(patience) {
			guess = neutral
		}
		entry.set(tick, guess, t.last.Lag)
		entry.Guessed = true
	case !entry.Guessed && tick > t.last.Tick:
		t.last.set(tick, entry.Bytes, entry.Lag)
	}
	return entry
}

// Given returns the input that was put for a tick, or nil.
func (t *Track) Given(tick components.Tick) *Entry {
	if entry := &t.ring[tick%minHistory]; entry.Tick == tick && !entry.Guessed {
		return entry
	}
	return nil
}

func (e *Entry) set(tick components.Tick, bytes []byte, lag uint32) {
	*e = Entry{Tick: tick, Bytes: append(e.Bytes[:0], bytes...), Lag: lag}
}

// Prediction is the states that an owner predicted for its entity, encoded.
type Prediction struct {
	// Start is the tick before the first predicted one, and Checked the last one that was
	// compared with the server's.
	Start, Checked components.Tick

	ring [minHistory]Entry
}

// Put stores the state at the end of a tick.
func (p *Prediction) Put(tick components.Tick, state []byte) {
	p.ring[tick%minHistory].set(tick, state, 0)
}

// Get returns the state at the end of a tick, if it is still known.
func (p *Prediction) Get(tick components.Tick) ([]byte, bool) {
	entry := &p.ring[tick%minHistory]
	return entry.Bytes, entry.Tick == tick
}

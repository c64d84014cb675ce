package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/inspect"
)

// Reader goes through a recording a tick at a time, and checks it as it goes. What it returns stays
// good after it has moved on.
type Reader struct {
	Header Header

	source *source
	// start is the offset of the block after the header, and first the first tick.
	start int64
	first components.Tick

	world  *world
	tick   Tick
	played int
	// ticks is what is left of the latest block.
	ticks   cursor
	outcome *tickwire.Outcome
	err     error
	// onInputs, if set, gets the blocks of inputs, which are otherwise passed over.
	onInputs func(*cursor)
}

// NewReader reads the header of the recording that a file starts with. Only [Reader.SeekTick] seeks.
func NewReader(file io.ReadSeeker) (*Reader, error) {
	s, err := openSource(file)
	var b block
	if err == nil {
		b, err = s.read()
	}
	switch {
	case errors.Is(err, ErrCut):
		return nil, fmt.Errorf("%w inside its header", err)
	case err != nil:
		return nil, err
	case b.kind != headerBlock || b.tick == 0:
		return nil, s.damaged(errors.New("it has no header"))
	}
	header, g, err := parseHeader(b.body)
	if err != nil {
		return nil, s.damaged(err)
	}
	return &Reader{Header: header, source: s, start: s.next, first: b.tick, world: newWorld(g), tick: Tick{Number: b.tick - 1}}, nil
}

// Next moves to the next tick. It returns false at the end of the recording, or at an error.
func (r *Reader) Next() bool {
	for r.err == nil && r.outcome == nil && !r.ticks.More() {
		r.err = r.nextBlock()
	}
	if r.err != nil || r.outcome != nil {
		return false
	}
	tick := r.world.readTick(&r.ticks, r.tick)
	if r.ticks.Err() != nil {
		r.err = r.source.damaged(fmt.Errorf("in tick %d, %w", tick.Number, r.ticks.Err()))
		return false
	}
	r.tick = tick
	if tick.Played {
		r.played++
	}
	return true
}

func (r *Reader) nextBlock() error {
	b, err := r.source.read()
	if err != nil {
		return err
	}
	c := newCursor(b.body)
	switch {
	case b.tick != r.tick.Number+1:
		c.Fail(fmt.Errorf("a block for tick %d follows tick %d", b.tick, r.tick.Number))
	case b.kind == ticksBlock:
		r.ticks = c
	case b.kind == inputsBlock && r.onInputs != nil:
		r.onInputs(&c)
	case b.kind == keyBlock:
		r.checkKeyframe(&c)
	case b.kind == outcomeBlock:
		r.checkOutcome(&c)
	}
	if c.Err() != nil {
		return r.source.damaged(c.Err())
	}
	return nil
}

func (r *Reader) checkKeyframe(c *cursor) {
	played, _, wholes := c.count(), c.Sized(), c.Sized()
	if played != r.played || !bytes.Equal(wholes, r.world.section()) {
		c.Fail(errors.New("a keyframe differs from the ticks before it"))
	}
}

func (r *Reader) checkOutcome(c *cursor) {
	outcome := readOutcome(c)
	if hash := r.StateHash(); hash != outcome.StateHash {
		c.Fail(fmt.Errorf("it plays to the state hash %s, but the match ended with %.32q", hash, outcome.StateHash))
	}
	if n, _ := r.source.file.Read(make([]byte, 1)); n > 0 {
		c.Fail(errors.New("the file goes on after the outcome"))
	}
	if c.Err() == nil {
		r.outcome = outcome
	}
}

// Err returns what stopped [Reader.Next], which for a whole recording is nil. After [ErrCut] the
// reader is still at the last tick before the cut.
func (r *Reader) Err() error { return r.err }

// SeekTick moves to a tick, backwards or forwards, by way of the keyframe before it. A number before
// the first tick leaves the reader as it was when new. One after the last is an error, and leaves it at the end.
func (r *Reader) SeekTick(number components.Tick) error {
	r.world, r.tick, r.played, r.ticks, r.outcome = newWorld(r.world.game), Tick{Number: r.first - 1}, 0, cursor{}, nil
	for r.err = r.restart(number); r.err == nil && r.tick.Number < number; {
		if !r.Next() && r.err == nil {
			return fmt.Errorf("replay: there is no tick %d: the last is %d", number, r.tick.Number)
		}
	}
	return r.err
}

func (r *Reader) restart(number components.Tick) error {
	offset, err := r.source.keyBefore(number, r.start)
	if err == nil {
		err = r.source.moveTo(offset)
	}
	if err != nil || offset == r.start {
		return err
	}
	b, err := r.source.read()
	if err != nil {
		return err
	}
	c := newCursor(b.body)
	r.tick.Number, r.played = b.tick-1, c.count()
	r.tick.readRoster(&c)
	c.each(r.world.readWhole)
	if c.Err() != nil {
		return r.source.damaged(c.Err())
	}
	return nil
}

// Tick returns the tick that the reader is at.
func (r *Reader) Tick() Tick { return r.tick }

// Played counts the recorded ticks, up to this one, in which the game's systems ran.
func (r *Reader) Played() int { return r.played }

// Entities returns the live entities, by ascending NetID.
func (r *Reader) Entities() []*Entity { return r.world.sorted() }

// Entity returns a live entity, or nil.
func (r *Reader) Entity(id components.NetID) *Entity { return r.world.entities[id] }

// StateHash sums up the present state as a server does its final one.
func (r *Reader) StateHash() string { return inspect.Digest(r.world.section()) }

// Outcome returns how the match ended, once [Reader.Next] has reached the end of a whole recording
// and found that its ticks add up to the outcome's StateHash.
func (r *Reader) Outcome() (tickwire.Outcome, bool) {
	if r.outcome == nil {
		return tickwire.Outcome{}, false
	}
	return *r.outcome, true
}

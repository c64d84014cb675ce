package patch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/varint"
)

var (
	errBaseline = errors.New("it names a baseline that the client lacks")
	errMisfit   = errors.New("it does not fit the value that the client holds")
)

// Held is a receiver's valid encoding of a value, and the tick whose state that is.
type Held struct {
	Value []byte
	Tick  components.Tick
}

// Applier applies patches. It holds only storage.
type Applier struct {
	in  varint.Reader
	out []byte
	// runs is a stack, with a frame for each level of nesting.
	runs        []run
	held, stamp components.Tick
}

// run is consecutive members of an edited value. They are the held value's from an index on, or inserted.
type run struct{ from, count int }

const inserted = -1

// Apply appends to out the value that the patch at the start of b makes of the held one, and
// returns what follows the patch. The caller must check that the value is valid.
func (a *Applier) Apply(out []byte, s *Shape, held Held, b []byte, stamp components.Tick) (value, rest []byte, err error) {
	a.in, a.out, a.held, a.stamp = varint.Reader{Rest: b}, out, held.Tick, stamp
	if a.tick() > held.Tick {
		a.in.Fail(errBaseline)
	}
	a.edit(s, held.Value)
	if a.in.Err() != nil {
		return out, nil, fmt.Errorf("its patch is refused: %w", a.in.Err())
	}
	return a.out, a.in.Rest, nil
}

func (a *Applier) tick() components.Tick {
	return a.stamp - components.Tick(a.in.UpTo(uint64(a.stamp)))
}

// editor is the state of applying one edit.
type editor struct {
	shape *Shape
	// runs is the members still to be written, from index next on.
	runs []run
	next int
	// held is the held value from its member of index at on.
	held []byte
	at   int
}

func (a *Applier) edit(s *Shape, held []byte) {
	head, frame := a.in.Uint64(), len(a.runs)
	length, held, _ := s.open(held)
	a.runs = append(a.runs, run{0, length})
	if head&1 != 0 {
		length = a.splices(s, frame, length)
	}
	if s.form == list {
		a.out = binary.AppendUvarint(a.out, uint64(length))
	}
	e := editor{shape: s, runs: a.runs[frame:], held: held}
	for count := head >> 1; count > 0 && a.in.Err() == nil; count-- {
		member := a.in.Uint64()
		if member>>1 >= uint64(length-e.next) {
			a.in.Fail(errMisfit)
			break
		}
		a.keep(&e, int(member>>1))
		a.member(&e, member&1 != 0)
	}
	a.keep(&e, length-e.next)
	a.runs = a.runs[:frame]
}

// splices applies to a frame of runs the splices that the held value has not had, and returns its new length.
func (a *Applier) splices(s *Shape, frame, length int) int {
	if s.form != list {
		a.in.Fail(errMisfit)
	}
	for range a.in.UpTo(maxSplices) {
		// One tick's splices may insert a whole list before they remove one.
		most := 2 * s.length
		tick, at, removed, added := a.tick(), int(a.in.UpTo(uint64(most))), int(a.in.UpTo(uint64(most))), int(a.in.UpTo(uint64(most)))
		if tick <= a.held {
			continue
		}
		if at+removed > length || length-removed+added > most {
			a.in.Fail(errMisfit)
			break
		}
		first := a.cut(frame, at)
		end := a.cut(frame, at+removed)
		a.runs, length = slices.Replace(a.runs, first, end, run{inserted, added}), length-removed+added
	}
	return length
}

// cut returns the place in a frame of runs at which a member starts, dividing a run if need be.
func (a *Applier) cut(frame, index int) int {
	i := frame
	for ; index > 0 && index >= a.runs[i].count; i++ {
		index -= a.runs[i].count
	}
	if index == 0 {
		return i
	}
	tail := run{a.runs[i].from, a.runs[i].count - index}
	if tail.from != inserted {
		tail.from += index
	}
	a.runs[i].count = index
	a.runs = slices.Insert(a.runs, i+1, tail)
	return i + 1
}

// take moves on by up to so many members of one run. It returns how many, and whether they are
// held ones, with their bytes.
func (e *editor) take(most int) (n int, members []byte, isHeld bool) {
	for e.runs[0].count == 0 {
		e.runs = e.runs[1:]
	}
	r := &e.runs[0]
	n = min(most, r.count)
	r.count, e.next = r.count-n, e.next+n
	if r.from == inserted {
		return n, nil, false
	}
	members, _ = e.shape.skipMembers(e.held, e.at, r.from-e.at)
	e.held, _ = e.shape.skipMembers(members, r.from, n)
	r.from += n
	e.at = r.from
	return n, members[:len(members)-len(e.held)], true
}

// keep copies so many members from the held value.
func (a *Applier) keep(e *editor, count int) {
	for count > 0 && a.in.Err() == nil {
		n, members, isHeld := e.take(count)
		if !isHeld {
			a.in.Fail(errMisfit)
		}
		a.out, count = append(a.out, members...), count-n
	}
}

// member writes the next member as the patch gives it.
func (a *Applier) member(e *editor, nested bool) {
	if a.in.Err() != nil {
		return
	}
	s := e.shape.member(e.next)
	_, held, isHeld := e.take(1)
	switch {
	case nested && isHeld && s.hasMembers():
		a.edit(s, held)
	case nested:
		a.in.Fail(errMisfit)
	default:
		rest, ok := s.skip(a.in.Rest)
		if !ok {
			a.in.Fail(varint.ErrLength)
			return
		}
		a.out = append(a.out, a.in.Take(uint64(len(a.in.Rest)-len(rest)))...)
	}
}

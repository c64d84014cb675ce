package wire

import (
	"bytes"
	"errors"

	"github.com/tickwire/tickwire/components"
)

// The Calls section is a list of runs. A run is consecutive calls of one method whose arguments
// have one size. It refers to nothing outside itself, so sections can be joined.
//
//	run   = (method<<2 | shared<<1 | relayed) [origin made] size count args range*
//	range = (zigzag(first − last)<<1 | more) [(n−2)<<1 | stay]
//
// A shared run has its arguments once, any other count times. A range is one NetID, or with
// "more" n of them, which ascend by one or "stay" the same.

const (
	// MaxUnreliableArgs leaves room in a datagram for its header and one run's.
	MaxUnreliableArgs = 1024
	// MaxCallsPerFrame bounds the work that a few bytes of shared runs can ask for.
	// A frame with more is malformed.
	MaxCallsPerFrame = 1 << 21

	maxRunHeader = 5 + 5 + 5 + 3 + 3
	maxRangeTail = 4
	// worthSharing is the saving in bytes that pays for ending one run and starting two more.
	worthSharing = 12
)

// Call is one call as it travels.
type Call struct {
	Args   []byte
	Method uint32
	// Entity is 0 for a call without one.
	Entity components.NetID
	// Origin and Made are set when the sender or the tick is not the frame's.
	Origin components.PeerID
	Made   components.Tick
}

func (c *Call) joins(first *Call) bool {
	return c.Method == first.Method && len(c.Args) == len(first.Args) &&
		c.Origin == first.Origin && c.Made == first.Made
}

// AppendRun appends the longest run that starts at calls[0] and fits in room bytes. It returns
// the number of calls in it, which is 0 if not even one fits.
func AppendRun(b []byte, calls []*Call, room int) ([]byte, int) {
	first := calls[0]
	shared := startsSharing(calls)
	calls = calls[:runLength(calls, shared, room)]
	if len(calls) == 0 {
		return b, 0
	}
	b = put(b, uint64(first.Method)<<2|flag(shared)<<1|flag(first.Made != 0))
	if first.Made != 0 {
		b = put(put(b, first.Origin), first.Made)
	}
	b = put(put(b, len(first.Args)), len(calls))
	for _, c := range calls {
		b = append(b, c.Args...)
		if shared {
			break
		}
	}
	return appendRanges(b, calls), len(calls)
}

func startsSharing(calls []*Call) bool {
	first, saved := calls[0], 0
	if len(first.Args) == 0 {
		return true
	}
	for _, c := range calls[1:] {
		if !c.joins(first) || !bytes.Equal(c.Args, first.Args) {
			break
		}
		saved += len(c.Args)
		if saved >= worthSharing {
			return true
		}
	}
	return false
}

func runLength(calls []*Call, shared bool, room int) int {
	first := calls[0]
	room -= maxRunHeader
	var last components.NetID
	var stride uint64 // of the range in progress, plus one
	for i, c := range calls {
		if i > 0 && (!c.joins(first) || shared && !bytes.Equal(c.Args, first.Args) || !shared && startsSharing(calls[i:])) {
			return i
		}
		if i == 0 || !shared {
			room -= len(c.Args)
		}
		switch gap := uint64(c.Entity) - uint64(last); {
		case i > 0 && gap <= 1 && stride == 0:
			room, stride = room-maxRangeTail, gap+1
		case gap > 1 || stride != gap+1:
			room, stride = room-sizeOf(difference(last, c.Entity)<<1), 0
		}
		last = c.Entity
		if room < 0 {
			return i
		}
	}
	return len(calls)
}

func appendRanges(b []byte, calls []*Call) []byte {
	var last components.NetID
	for len(calls) > 0 {
		first, n, stay := calls[0].Entity, 1, false
		if len(calls) > 1 {
			stride := uint64(calls[1].Entity) - uint64(first)
			for stride <= 1 && n < len(calls) && uint64(calls[n].Entity)-uint64(calls[n-1].Entity) == stride {
				n++
			}
			stay = stride == 0
		}
		b = put(b, difference(last, first)<<1|flag(n > 1))
		if n > 1 {
			b = put(b, uint64(n-2)<<1|flag(stay))
		}
		last, calls = calls[n-1].Entity, calls[n:]
	}
	return b
}

// Span is a range of one run: Count calls, each a step of Stride and ArgStride from the last.
type Span struct {
	Method uint32
	Origin components.PeerID
	Made   components.Tick
	Count  int
	// Entity is the first call's, and Stride is 0 or 1.
	Entity, Stride components.NetID
	// Args starts with the first call's Size bytes. ArgStride is Size, or 0 if they are shared.
	Args            []byte
	Size, ArgStride int
}

// Pop removes the first call from the span and returns it.
func (s *Span) Pop() (components.NetID, []byte) {
	id, args := s.Entity, s.Args[:s.Size:s.Size]
	s.Skip(1)
	return id, args
}

// Skip removes the first n calls from the span.
func (s *Span) Skip(n int) {
	s.Entity += s.Stride * components.NetID(n)
	s.Args = s.Args[s.ArgStride*n:]
	s.Count -= n
}

// CallReader walks a Calls section, a span at a time.
type CallReader struct {
	reader
	run   Span // Count and Args are what is left of the run, Entity its last NetID
	total int
}

// ReadCalls starts reading a Calls section.
func ReadCalls(section []byte) CallReader { return CallReader{reader: reader{Rest: section}} }

var errCallCount = errors.New("a run's number of calls is out of range")

// Next reads the next span, and returns false at the end or on an error.
func (r *CallReader) Next(s *Span) bool {
	if r.run.Count == 0 && (!r.More() || !r.beginRun()) {
		return false
	}
	*s = r.run
	head := r.Uint64()
	first, n := step(&r.reader, uint32(r.run.Entity), head>>1), uint64(1)
	if head&1 != 0 {
		tail := uint64(r.Uint32())
		n, s.Stride = tail>>1+2, components.NetID(^tail&1)
	}
	if n > uint64(r.run.Count) {
		r.Fail(errCallCount)
	}
	r.run.Entity = components.NetID(r.Narrow(uint64(first) + (n-1)*uint64(s.Stride)))
	if r.Err() != nil {
		return false
	}
	s.Entity, s.Count = components.NetID(first), int(n)
	r.run.Count -= s.Count
	r.run.Args = r.run.Args[s.Count*s.ArgStride:]
	return true
}

func (r *CallReader) beginRun() bool {
	head := r.Uint64()
	run := Span{Method: r.Narrow(head >> 2)}
	if head&1 != 0 {
		run.Origin, run.Made = components.PeerID(r.Uint32()), components.Tick(r.Uint32())
	}
	size, count := uint64(r.Uint32()), uint64(r.Uint32())
	if count == 0 || count > uint64(MaxCallsPerFrame-r.total) {
		r.Fail(errCallCount)
	}
	if head&2 != 0 {
		run.Args = r.Take(size)
	} else {
		run.Args, run.ArgStride = r.Take(size*count), int(size)
	}
	if r.Err() != nil {
		return false
	}
	run.Size, run.Count = int(size), int(count)
	r.run, r.total = run, r.total+run.Count
	return true
}

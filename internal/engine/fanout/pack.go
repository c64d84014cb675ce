package fanout

import (
	"math"

	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// Pack is a selection of calls, encoded.
type Pack struct {
	// Commit is the Calls section of the commit, and Called the entities that it calls.
	Commit []byte
	Called bitset.Set
	// Chunks is the Calls sections of the datagrams, and ChunkBytes their total size.
	Chunks     []wire.Chunk
	ChunkBytes int
	// ExcessBytes is about how much of that is calls marked Excess.
	ExcessBytes int

	selection bitset.Set
	// unreliable ends with those of excess.
	reliable, unreliable, excess []*wire.Call
	// runs lists the commit's runs and then, from firstUnreliable on, those of the datagrams.
	runs            []Run
	firstUnreliable int
	// users counts the connections that got the pack. Of those, trimmed got only a part of its
	// datagrams, and trimmedRuns lists what they got.
	users, trimmed int
	trimmedRuns    []Run
}

// Run counts consecutive calls of one method.
type Run struct {
	Method       uint32
	Calls, Bytes int
}

func (p *Pack) appendTally(tally []Run) []Run {
	for i, r := range p.runs {
		senders := p.users
		if i >= p.firstUnreliable {
			senders -= p.trimmed
		}
		tally = append(tally, Run{r.Method, r.Calls * p.users, r.Bytes * senders})
	}
	for _, r := range p.trimmedRuns {
		tally = append(tally, Run{Method: r.Method, Bytes: r.Bytes})
	}
	return tally
}

func (p *Pack) fill(calls []Call, selection bitset.Set) {
	p.selection.Assign(selection)
	p.Called.Clear()
	p.reliable, p.unreliable, p.runs, p.trimmedRuns = p.reliable[:0], p.unreliable[:0], p.runs[:0], p.trimmedRuns[:0]
	p.users, p.trimmed, p.excess, p.ExcessBytes = 0, 0, p.excess[:0], 0
	for index := range selection.All() {
		c := &calls[index]
		if !c.InCommit && c.Excess {
			p.excess, p.ExcessBytes = append(p.excess, &c.Call), p.ExcessBytes+len(c.Args)
			continue
		}
		if !c.InCommit {
			p.unreliable = append(p.unreliable, &c.Call)
			continue
		}
		p.reliable = append(p.reliable, &c.Call)
		if c.Slot != NoSlot {
			p.Called.Add(c.Slot)
		}
	}
	p.Commit, _ = p.appendRuns(p.Commit[:0], p.reliable, math.MaxInt)
	p.firstUnreliable, p.unreliable = len(p.runs), append(p.unreliable, p.excess...)
	p.chunk(p.unreliable, math.MaxInt, math.MaxInt)
}

// Trim fills p with as many of from's unreliable calls as fit in so many bytes and chunks. It
// starts turn/2³² of the way through them, so that no call is always the one left out. Calls marked
// Excess come last. It returns the calls that did not fit.
func (p *Pack) Trim(from *Pack, turn uint32, bytes, chunks int) (dropped []*wire.Call) {
	p.unreliable = p.unreliable[:0]
	for _, calls := range [...][]*wire.Call{from.unreliable[:len(from.unreliable)-len(from.excess)], from.excess} {
		position := int(uint64(turn) * uint64(len(calls)) >> 32)
		p.unreliable = append(append(p.unreliable, calls[position:]...), calls[:position]...)
	}
	p.runs = p.runs[:0]
	dropped = p.chunk(p.unreliable, bytes, chunks)
	from.trimmed++
	from.trimmedRuns = append(from.trimmedRuns, p.runs...)
	return dropped
}

func (p *Pack) chunk(calls []*wire.Call, bytes, chunks int) (rest []*wire.Call) {
	p.Chunks, p.ChunkBytes = p.Chunks[:0], 0
	for len(calls) > 0 && len(p.Chunks) < chunks {
		var chunk wire.Chunk
		if n := len(p.Chunks); n < cap(p.Chunks) {
			chunk = p.Chunks[:n+1][n]
		}
		chunk, calls = p.appendRuns(chunk.Reset(), calls, min(wire.DatagramRoom, bytes-p.ChunkBytes))
		if len(chunk.Calls()) == 0 {
			break
		}
		p.Chunks = append(p.Chunks, chunk)
		p.ChunkBytes += len(chunk.Calls())
	}
	return calls
}

// appendRuns adds up to room bytes to a section, and returns the calls that are left.
func (p *Pack) appendRuns(section []byte, calls []*wire.Call, room int) ([]byte, []*wire.Call) {
	for start := len(section); len(calls) > 0; {
		had, n := len(section), 0
		section, n = wire.AppendRun(section, calls, room-(had-start))
		if n == 0 {
			break
		}
		p.runs = append(p.runs, Run{calls[0].Method, n, len(section) - had})
		calls = calls[n:]
	}
	return section, calls
}

// Package fanout turns one tick's calls into bytes for many connections. Each connection selects
// the calls that it may see, and those with the same selection share one [Pack].
package fanout

import (
	"slices"

	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// NoSlot is the slot of a call without an entity.
const NoSlot = -1

// Call is one of the tick's calls.
type Call struct {
	wire.Call
	// Slot is its entity's, or NoSlot.
	Slot int
	// InCommit is true for a call that travels on the stream.
	InCommit bool
	// Excess makes an unreliable call the first to be left out when a link cannot take all.
	Excess bool
	// previous is the entity's broadcast before this one, or -1.
	previous int32
}

// Plan holds one tick's calls in the order made, after any that were kept. Its storage is reused from tick to tick.
type Plan struct {
	calls []Call
	// kept is how many of the calls are from earlier ticks, and keptArgs holds their arguments.
	kept     int
	keptArgs []byte
	// inCommit is the calls that travel on the stream.
	inCommit bitset.Set
	// broadcasts is the calls for every observer, and everyone those of them without an entity.
	broadcasts, everyone bitset.Set
	// called is the entities with a broadcast, and latest gives the last on each.
	called bitset.Set
	latest []int32

	selection bitset.Set
	packs     []*Pack
	used      int
	byHash    map[uint64]*Pack
	tally     []Run
}

// Reset starts a tick with no calls of its own. The last tick's packs are no longer good.
func (p *Plan) Reset() {
	p.calls, p.used = p.calls[:p.kept], 0
	if p.kept == 0 {
		p.inCommit.Clear()
	}
	p.broadcasts.Clear()
	p.everyone.Clear()
	p.called.Clear()
	clear(p.byHash)
}

// Add appends a call and returns its index. A broadcast is for every observer of its entity;
// another call reaches only the connections that name it in [Plan.For].
func (p *Plan) Add(c Call, broadcast bool) int {
	index := len(p.calls)
	if c.InCommit {
		p.inCommit.Add(index)
	}
	if broadcast {
		p.broadcasts.Add(index)
		if c.Slot == NoSlot {
			p.everyone.Add(index)
		} else {
			c.previous = p.chain(c.Slot, index)
		}
	}
	p.calls = append(p.calls, c)
	return index
}

func (p *Plan) chain(slot, index int) (previous int32) {
	for len(p.latest) <= slot {
		p.latest = append(p.latest, 0)
	}
	previous = -1
	if p.called.Has(slot) {
		previous = p.latest[slot]
	}
	p.called.Add(slot)
	p.latest[slot] = int32(index)
	return previous
}

// For returns the pack of a connection that observes these entities, and gets or skips these
// calls besides. It is nil if there is nothing to send.
func (p *Plan) For(visible bitset.Set, gets, skips []int) *Pack {
	return p.ForAll(visible, gets, skips, nil)
}

// ForAll is For with the calls that have waited for the connection.
func (p *Plan) ForAll(visible bitset.Set, gets, skips []int, waiting bitset.Set) *Pack {
	if len(p.calls) == 0 {
		return nil
	}
	p.choose(visible, gets, skips, waiting)
	return p.packSelection()
}

func (p *Plan) choose(visible bitset.Set, gets, skips []int, waiting bitset.Set) {
	p.selectBroadcasts(visible)
	p.selection.Union(waiting)
	for _, index := range gets {
		p.selection.Add(index)
	}
	for _, index := range skips {
		p.selection.Remove(index)
	}
}

func (p *Plan) packSelection() *Pack {
	if p.selection.Empty() {
		return nil
	}
	p.selection.Grow((len(p.calls) + 63) / 64)
	hash := hashOf(p.selection)
	pack := p.byHash[hash]
	if pack == nil || !slices.Equal(pack.selection, p.selection) {
		pack = p.build(hash)
	}
	pack.users++
	return pack
}

func (p *Plan) selectBroadcasts(visible bitset.Set) {
	if visible.Contains(p.called) {
		p.selection.Assign(p.broadcasts)
		return
	}
	p.selection.Assign(p.everyone)
	for slot := range p.called.And(visible) {
		for index := p.latest[slot]; index >= 0; index = p.calls[index].previous {
			p.selection.Add(int(index))
		}
	}
}

func (p *Plan) build(hash uint64) *Pack {
	if p.byHash == nil {
		p.byHash = map[uint64]*Pack{}
	}
	if p.used == len(p.packs) {
		p.packs = append(p.packs, new(Pack))
	}
	pack := p.packs[p.used]
	p.used++
	pack.fill(p.calls, p.selection)
	p.byHash[hash] = pack
	return pack
}

// Tally returns each run that was packed, with its calls and bytes summed over all connections.
// The list is good until the next call.
func (p *Plan) Tally() []Run {
	p.tally = p.tally[:0]
	for _, pack := range p.packs[:p.used] {
		p.tally = pack.appendTally(p.tally)
	}
	return p.tally
}

func hashOf(s bitset.Set) (hash uint64) {
	for _, word := range s {
		hash = (hash ^ word) * 0x9e3779b97f4a7c15
		hash ^= hash >> 29
	}
	return hash
}

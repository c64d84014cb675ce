package fanout

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
)

// Unreliable calls can wait for a connection's next send. They keep their places in the plan
// meanwhile, and the connection has the set of those places.

// ForLater is [Plan.For] in a tick without datagrams. The pack has only the calls for the commit, and
// the others are added to waiting.
func (p *Plan) ForLater(visible bitset.Set, gets, skips []int, waiting *bitset.Set) *Pack {
	p.choose(visible, gets, skips, *waiting)
	waiting.Assign(p.selection)
	waiting.Subtract(p.inCommit)
	if waiting.Empty() {
		waiting.Clear()
	}
	p.selection.Intersect(p.inCommit)
	return p.packSelection()
}

// Keep makes the calls so far outlast the next Reset. Those of this tick will say that they were made in it.
func (p *Plan) Keep(tick components.Tick) {
	for i := p.kept; i < len(p.calls); i++ {
		c := &p.calls[i]
		if c.InCommit {
			c.Args = nil // it has left
			continue
		}
		start := len(p.keptArgs)
		p.keptArgs = append(p.keptArgs, c.Args...)
		c.Args = p.keptArgs[start:]
		if c.Made == 0 {
			c.Made = tick
		}
	}
	p.kept = len(p.calls)
}

// Release undoes Keep, once no call waits for any connection.
func (p *Plan) Release() { p.kept, p.keptArgs = 0, p.keptArgs[:0] }

// Size returns the number of calls in the plan, and the bytes of arguments that Keep has copied.
func (p *Plan) Size() (calls, keptBytes int) { return len(p.calls), len(p.keptArgs) }

// MoveToCommit makes the kept calls on some entities travel on the stream.
func (p *Plan) MoveToCommit(chosen func(slot int) bool) {
	for i := range p.calls[:p.kept] {
		if c := &p.calls[i]; !c.InCommit && c.Slot != NoSlot && chosen(c.Slot) {
			c.InCommit = true
			p.inCommit.Add(i)
		}
	}
}

// Withdraw takes the calls on some entities out of those that wait for a connection.
func (p *Plan) Withdraw(waiting, slots bitset.Set) {
	for i := range waiting.All() {
		if slot := p.calls[i].Slot; slot != NoSlot && slots.Has(slot) {
			waiting.Remove(i)
		}
	}
}

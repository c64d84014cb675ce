package replay

import (
	"bytes"
	"slices"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

//	tick     = played took traffic sized(roster) sized(wholes) sized(changes) sized(destroyed) sized(calls) sized(costs)
//	keyframe = played sized(roster) sized(wholes)

// taker encodes a server's ticks. It finds changes against a copy of its own, since the engine
// keeps no track of some that no client hears of.
type taker struct {
	st *netstate.State
	// copies is by slot.
	copies  []entityCopy
	traffic Traffic
	costs   []Cost

	roster, lastRoster                      []byte
	wholes, changes, destroyed, calls, cost []byte
	changed                                 []wire.Component
}

type entityCopy struct {
	wire.Entity
	gone bool
}

func newTaker(st *netstate.State) taker {
	t := taker{st: st, costs: make([]Cost, len(st.Methods))}
	// What was counted before the recording began is not the first tick's.
	t.appendTraffic(nil)
	t.takeCosts()
	return t
}

func (t *taker) appendTick(b []byte, played bool, took time.Duration) []byte {
	t.takeEntities()
	t.takeCosts()
	b = t.appendTraffic(put(putFlag(b, played), took.Microseconds()))
	for _, section := range [][]byte{t.rosterIfChanged(), t.wholes, t.changes, t.destroyed, t.calls, t.cost} {
		b = putSized(b, section)
	}
	t.calls = t.calls[:0]
	return b
}

func (t *taker) keyframe(played int) []byte {
	t.wholes = t.wholes[:0]
	for _, e := range t.st.Entities() {
		t.wholes = t.st.AppendWhole(t.wholes, e)
	}
	return putSized(putSized(put(nil, played), t.lastRoster), t.wholes)
}

func (t *taker) takeEntities() {
	t.wholes, t.changes, t.destroyed = t.wholes[:0], t.changes[:0], t.destroyed[:0]
	slots := t.st.Server.Slots
	t.copies = append(t.copies, make([]entityCopy, max(0, len(slots)-len(t.copies)))...)
	for slot, e := range slots {
		c := &t.copies[slot]
		if e == nil || c.gone && c.ID == e.ID {
			continue
		}
		if c.hasShapeOf(e) {
			t.takeChanges(c, e)
		} else {
			t.takeWhole(c, e)
		}
		if c.gone = e.Dead; e.Dead {
			t.destroyed = put(t.destroyed, e.ID)
		}
	}
}

func (c *entityCopy) hasShapeOf(e *netstate.Entity) bool {
	return c.ID == e.ID && c.Owner == e.Owner && c.Holder == e.Holder &&
		slices.EqualFunc(c.Components, e.Values, func(c wire.Component, v *netstate.Value) bool { return int(c.Index) == v.Index })
}

func (t *taker) takeWhole(c *entityCopy, e *netstate.Entity) {
	c.Entity = wire.Entity{ID: e.ID, Owner: e.Owner, Holder: e.Holder, Components: c.Components[:0]}
	for _, v := range e.Values {
		c.Components = append(c.Components, wire.Component{Index: uint32(v.Index), Bytes: bytes.Clone(v.Bytes)})
	}
	t.wholes = t.st.AppendWhole(t.wholes, e)
}

// change = id count (index sized)*
func (t *taker) takeChanges(c *entityCopy, e *netstate.Entity) {
	t.changed = t.changed[:0]
	for i, v := range e.Values {
		if old := &c.Components[i]; !bytes.Equal(old.Bytes, v.Bytes) {
			old.Bytes = append(old.Bytes[:0], v.Bytes...)
			t.changed = append(t.changed, *old)
		}
	}
	if len(t.changed) > 0 {
		t.changes = put(put(t.changes, e.ID), len(t.changed))
	}
	for _, component := range t.changed {
		t.changes = putSized(put(t.changes, component.Index), component.Bytes)
	}
}

// roster = sized(scene) (peer spectator sized(name))*
func (t *taker) rosterIfChanged() []byte {
	t.roster = putSized(t.roster[:0], t.st.Scene)
	for _, p := range t.st.Server.Peers {
		if p.Joined {
			t.roster = putSized(putFlag(put(t.roster, p.ID), p.Spectator), p.Name)
		}
	}
	if bytes.Equal(t.roster, t.lastRoster) {
		return nil
	}
	t.roster, t.lastRoster = t.lastRoster, t.roster
	return t.lastRoster
}

// traffic = sent received updates updateBytes
func (t *taker) appendTraffic(b []byte) []byte {
	link, n, sum := t.st.Server.Traffic(), &t.st.Counts, &t.traffic
	b = put(put(b, rise(&sum.BytesSent, link.BytesSent)), rise(&sum.BytesReceived, link.BytesReceived))
	return put(put(b, rise(&sum.Updates, n.Updates)), rise(&sum.UpdateBytes, n.UpdateBytes))
}

// cost = method deliveries bytes
func (t *taker) takeCosts() {
	t.cost = t.cost[:0]
	for i := range t.st.Methods {
		stats, sum := &t.st.Methods[i].Stats, &t.costs[i]
		if deliveries, size := rise(&sum.Deliveries, stats.Expected), rise(&sum.Bytes, stats.Bytes); deliveries+size > 0 {
			t.cost = put(put(put(t.cost, i), deliveries), size)
		}
	}
}

// rise moves a mark up to a counter, and returns by how much.
func rise(mark *uint64, counter uint64) uint64 {
	was := *mark
	*mark = max(was, counter)
	return *mark - was
}

func idOf(e *netstate.Entity) components.NetID {
	if e == nil {
		return 0
	}
	return e.ID
}

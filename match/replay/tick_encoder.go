package replay

import (
	"bytes"
	"time"

	"github.com/tickwire/tickwire/internal/engine/inspect"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

//	tick     = played took traffic sized(roster) sized(wholes) sized(changes) sized(destroyed) sized(calls) sized(costs)
//	keyframe = played sized(roster) sized(wholes)

// tickEncoder encodes a server's ticks. It finds changes against copies of its own, since the
// engine does not track those that no client hears of.
type tickEncoder struct {
	world inspect.World
	// copies is by slot.
	copies  []entityCopy
	traffic Traffic
	costs   []Cost

	roster, lastRoster                      []byte
	wholes, changes, destroyed, calls, cost []byte
	receivers                               []byte
	changed                                 []wire.Component
}

type entityCopy struct {
	wire.Entity
	gone bool
}

func newTickEncoder(w inspect.World) tickEncoder {
	t := tickEncoder{world: w, costs: make([]Cost, len(w.Registry().Methods))}
	// What was counted before the recording began is not the first tick's.
	t.appendTraffic(nil)
	t.takeCosts()
	return t
}

func (t *tickEncoder) appendTick(b []byte, played bool, took time.Duration) []byte {
	t.takeEntities()
	t.takeCosts()
	b = t.appendTraffic(put(putFlag(b, played), took.Microseconds()))
	for _, section := range [][]byte{t.rosterIfChanged(), t.wholes, t.changes, t.destroyed, t.calls, t.cost} {
		b = putSized(b, section)
	}
	t.calls = t.calls[:0]
	return b
}

func (t *tickEncoder) keyframe(played int) []byte {
	t.wholes = t.wholes[:0]
	for e := range t.world.Entities() {
		t.wholes = t.world.AppendWhole(t.wholes, e)
	}
	return putSized(putSized(put(nil, played), t.lastRoster), t.wholes)
}

func (t *tickEncoder) takeEntities() {
	t.wholes, t.changes, t.destroyed = t.wholes[:0], t.changes[:0], t.destroyed[:0]
	for slot, e := range t.world.Slots() {
		for len(t.copies) <= slot {
			t.copies = append(t.copies, entityCopy{})
		}
		c := &t.copies[slot]
		if c.gone && c.ID == e.ID() {
			continue
		}
		if c.hasShapeOf(e) {
			t.takeChanges(c, e)
		} else {
			t.takeWhole(c, e)
		}
		c.gone = e.Dead()
		if c.gone {
			t.destroyed = put(t.destroyed, e.ID())
		}
	}
}

func (c *entityCopy) hasShapeOf(e inspect.Entity) bool {
	if c.ID != e.ID() || c.Owner != e.Owner() || c.Holder != e.Holder() || len(c.Components) != e.Len() {
		return false
	}
	for i, component := range c.Components {
		if int(component.Index) != e.Value(i).Component().Index {
			return false
		}
	}
	return true
}

func (t *tickEncoder) takeWhole(c *entityCopy, e inspect.Entity) {
	c.Entity = wire.Entity{ID: e.ID(), Owner: e.Owner(), Holder: e.Holder(), Components: c.Components[:0]}
	for i := range e.Len() {
		v := e.Value(i)
		c.Components = append(c.Components, wire.Component{Index: uint32(v.Component().Index), Bytes: bytes.Clone(v.Bytes())})
	}
	t.wholes = t.world.AppendWhole(t.wholes, e)
}

// change = id count (index sized)*
func (t *tickEncoder) takeChanges(c *entityCopy, e inspect.Entity) {
	t.changed = t.changed[:0]
	for i := range c.Components {
		if old, now := &c.Components[i], e.Value(i).Bytes(); !bytes.Equal(old.Bytes, now) {
			old.Bytes = append(old.Bytes[:0], now...)
			t.changed = append(t.changed, *old)
		}
	}
	if len(t.changed) > 0 {
		t.changes = put(put(t.changes, e.ID()), len(t.changed))
	}
	for _, component := range t.changed {
		t.changes = putSized(put(t.changes, component.Index), component.Bytes)
	}
}

// roster = sized(scene) (peer spectator sized(name))*
func (t *tickEncoder) rosterIfChanged() []byte {
	t.roster = putSized(t.roster[:0], t.world.Scene())
	for p := range t.world.Peers() {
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
func (t *tickEncoder) appendTraffic(b []byte) []byte {
	link, sum := t.world.Traffic(), &t.traffic
	updates, updateBytes := t.world.Updates()
	b = put(put(b, rise(&sum.BytesSent, link.BytesSent)), rise(&sum.BytesReceived, link.BytesReceived))
	return put(put(b, rise(&sum.Updates, updates)), rise(&sum.UpdateBytes, updateBytes))
}

// cost = method deliveries bytes
func (t *tickEncoder) takeCosts() {
	t.cost = t.cost[:0]
	for i, m := range t.world.Registry().Methods {
		sum := &t.costs[i]
		allDeliveries, allBytes := t.world.Sent(m)
		if deliveries, size := rise(&sum.Deliveries, allDeliveries), rise(&sum.Bytes, allBytes); deliveries+size > 0 {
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

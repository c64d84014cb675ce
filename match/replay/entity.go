package replay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

const (
	// maxWorld is about the memory that a reader gives to entities, each of which and each of whose
	// components costs overhead beyond its bytes. It holds any ordinary keyframe. Past it reading fails.
	maxWorld, overhead = 256 << 20, 96
)

// Entity is a networked entity at the end of some tick. It never changes: a reader makes a new one
// for each change, so an equal pointer means an equal state.
type Entity struct {
	ID             components.NetID
	Kind           string
	Creator, Owner components.Owner
	// Holder is the client that controls a shared entity, or 0.
	Holder components.PeerID

	kind    uint32
	indexes []uint32
	values  []Value
}

// Components returns the replicated components, the Transform first.
func (e *Entity) Components() []Value { return slices.Clone(e.values) }

// Component returns the component with this name, and false if the entity has none.
func (e *Entity) Component(name string) (Value, bool) {
	for _, v := range e.values {
		if v.Name() == name {
			return v, true
		}
	}
	return Value{}, false
}

// Transform returns where the entity is, at the precision of its kind.
func (e *Entity) Transform() components.Transform {
	var t struct {
		components.Vec3
		Rotation components.Quat
	}
	if text, err := e.values[0].MarshalJSON(); err == nil {
		_ = json.Unmarshal(text, &t) // only a manifest that no server wrote has another layout
	}
	return components.Transform{Position: t.Vec3, Rotation: t.Rotation}
}

func (e *Entity) weight() int {
	sum := overhead
	for _, v := range e.values {
		sum += overhead + v.Size()
	}
	return sum
}

// world is the state that the ticks so far add up to.
type world struct {
	*game
	entities map[components.NetID]*Entity
	weight   int
}

func newWorld(g *game) *world { return &world{game: g, entities: map[components.NetID]*Entity{}} }

// readWhole reads an entity of the protocol's Entities section.
func (w *world) readWhole(c *cursor) {
	e := &Entity{ID: components.NetID(c.Uint32()), kind: c.Uint32(), Creator: c.Owner(), Owner: c.Owner(), Holder: c.peer()}
	if uint64(e.kind) >= uint64(len(w.kinds)) {
		c.Fail(fmt.Errorf("there is no kind %d", e.kind))
		return
	}
	e.Kind = w.kinds[e.kind].name
	e.indexes, e.values = []uint32{0}, make([]Value, 1)
	n := c.count()
	if n == 0 || c.Uint32() != 0 {
		c.Fail(fmt.Errorf("entity %d has no Transform", e.ID))
	}
	e.values[0] = w.kinds[e.kind].transform.read(c)
	for i := 1; i < n && c.Err() == nil; i++ {
		index := c.Uint32() >> 1
		if index <= e.indexes[i-1] || int(index) >= len(w.components) {
			c.Fail(fmt.Errorf("entity %d cannot have component %d", e.ID, index))
			return
		}
		e.indexes, e.values = append(e.indexes, index), append(e.values, w.components[index].read(c))
	}
	w.store(c, e)
}

func (w *world) readChange(c *cursor) {
	old := w.readID(c)
	if old == nil {
		return
	}
	e := *old
	e.values = slices.Clone(e.values)
	for n := c.count(); n > 0 && c.Err() == nil; n-- {
		index := c.Uint32()
		if i, has := slices.BinarySearch(e.indexes, index); has {
			e.values[i] = e.values[i].layout.read(c)
		} else {
			c.Fail(fmt.Errorf("entity %d has no component %d", e.ID, index))
		}
	}
	w.store(c, &e)
}

func (w *world) readDestroyed(c *cursor) *Entity {
	e := w.readID(c)
	if e != nil {
		w.weight -= e.weight()
		delete(w.entities, e.ID)
	}
	return e
}

func (w *world) readID(c *cursor) *Entity {
	id := components.NetID(c.Uint32())
	if w.entities[id] == nil {
		c.Fail(fmt.Errorf("there is no entity %d", id))
	}
	return w.entities[id]
}

func (w *world) store(c *cursor, e *Entity) {
	if c.Err() != nil {
		return
	}
	if old := w.entities[e.ID]; old != nil {
		w.weight -= old.weight()
	}
	w.entities[e.ID] = e
	w.weight += e.weight()
	if w.weight > maxWorld {
		c.Fail(errors.New("its entities take more memory than a reader allows"))
	}
}

func (w *world) sorted() []*Entity {
	return slices.SortedFunc(maps.Values(w.entities), func(a, b *Entity) int { return cmp.Compare(a.ID, b.ID) })
}

// section encodes every entity, as a keyframe holds them and as the state hash covers them.
func (w *world) section() (b []byte) {
	var record wire.Entity
	for _, e := range w.sorted() {
		record = wire.Entity{ID: e.ID, Kind: e.kind, Creator: e.Creator, Owner: e.Owner, Holder: e.Holder, Components: record.Components[:0]}
		for i, v := range e.values {
			record.Components = append(record.Components, wire.Component{Index: e.indexes[i], Bytes: v.bytes})
		}
		b = wire.AppendEntity(b, &record)
	}
	return b
}

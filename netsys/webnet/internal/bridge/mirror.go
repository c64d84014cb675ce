package bridge

import (
	"bytes"
	"encoding/binary"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// mirror is what the page has been told of the entities.
type mirror struct {
	shown map[*core.Entity]*shown
	// lastPredicted is the key of the newest entity that had no NetID. Such keys count down from −1.
	lastPredicted int64
	// stale is set if any entity may have changed since all were last compared.
	stale   bool
	encoded []byte
	drawn   []byte
}

type shown struct {
	key    int64
	owner  components.Owner
	holder components.PeerID
	// values is by the component's index.
	values map[int][]byte
}

func (b *Bridge) followEntities() {
	for i := range b.side.Kinds {
		kind := &b.side.Kinds[i]
		kind.OnSpawn = append(kind.OnSpawn, func(ecs.Entity) { b.stale = true })
		kind.OnDespawn = append(kind.OnDespawn, func(handle ecs.Entity, why core.DespawnReason) {
			// A page keeps its last picture when the connection ends.
			if e := b.side.Entity(handle); e != nil && why != core.Disconnected {
				key := b.sync(e).key
				b.emitFor(despawnEvent, key).number(uint64(why))
				delete(b.shown, e)
			}
		})
	}
}

func (b *Bridge) emitFor(e event, key int64) *Bridge { return b.emit(e).number(varint.Zigzag(key)) }

// entities includes those that the client has predicted.
func (b *Bridge) entities() iter.Seq[*core.Entity] {
	return func(yield func(*core.Entity) bool) {
		for i := range b.side.Kinds {
			for e := range b.side.Kinds[i].All() {
				if !yield(e) {
					return
				}
			}
		}
	}
}

func (b *Bridge) syncAll() {
	if b.client.Disconnected() == nil {
		b.syncEntities()
	}
}

func (b *Bridge) syncEntities() {
	b.stale = false
	for e := range b.entities() {
		b.sync(e)
	}
}

// sync tells the page of an entity, if the game sees it otherwise than the page does.
func (b *Bridge) sync(e *core.Entity) *shown {
	s := b.shown[e]
	changed := s == nil
	switch {
	case s == nil:
		s = &shown{key: int64(e.ID), values: map[int][]byte{}}
		if e.ID == 0 {
			b.lastPredicted--
			s.key = b.lastPredicted
		}
		b.shown[e] = s
	case s.key < 0 && e.ID != 0:
		b.emitFor(confirmEvent, s.key).number(uint64(e.ID))
		s.key = int64(e.ID)
	}
	changed = changed || s.owner != e.Owner || s.holder != e.Holder || len(s.values) != len(e.Values)
	s.owner, s.holder = e.Owner, e.Holder

	b.emitWelcome()
	start := len(b.events)
	b.emitFor(entityEvent, s.key)
	b.number(uint64(e.Kind.Index), varint.OwnerNumber(e.Creator), varint.OwnerNumber(e.Owner), uint64(e.Holder), uint64(len(e.Values)))
	for _, v := range e.Values {
		now := b.encode(v)
		was, known := s.values[v.Index]
		differs := !known || !bytes.Equal(was, now)
		b.number(uint64(v.Index), flag(differs))
		if differs {
			b.sized(now)
			s.values[v.Index], changed = append(was[:0], now...), true
		}
	}
	if len(s.values) > len(e.Values) {
		maps.DeleteFunc(s.values, func(index int, _ []byte) bool {
			return !slices.ContainsFunc(e.Values, func(v *core.Value) bool { return v.Index == index })
		})
	}
	if !changed {
		b.events = b.events[:start]
	}
	return s
}

// encode returns the value that the game sees, or the server's if that cannot be encoded.
func (b *Bridge) encode(v *core.Value) []byte {
	if v.Game != nil {
		var err error
		if b.encoded, err = v.Codec.Append(b.encoded[:0], v.Game); err == nil {
			return b.encoded
		}
	}
	return v.Bytes()
}

// Draw returns eight little-endian float64s for each entity that the page knows: its key, its position
// and its rotation. They are good until the next call.
func (b *Bridge) Draw(fraction float32) []byte {
	b.drawn = b.drawn[:0]
	for e := range b.entities() {
		s := b.shown[e]
		if s == nil {
			continue
		}
		t := b.side.Client.Draw(e, fraction)
		p, r := t.Position, t.Rotation.Unit()
		b.drawn = binary.LittleEndian.AppendUint64(b.drawn, math.Float64bits(float64(s.key)))
		for _, n := range [...]float32{p.X, p.Y, p.Z, r.X, r.Y, r.Z, r.W} {
			b.drawn = binary.LittleEndian.AppendUint64(b.drawn, math.Float64bits(float64(n)))
		}
	}
	return b.drawn
}

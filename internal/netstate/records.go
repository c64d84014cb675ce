package netstate

import (
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// deltaCache is the body of the record that was last built for an entity. Observers mostly share
// it, since it holds for every baseline from the newest change that it leaves out to just before
// the oldest that it includes.
type deltaCache struct {
	body     []byte
	tick     components.Tick
	from, to components.Tick
	owner    bool
}

// Delta returns the body of a state record: the parts that changed after base, of the components
// that the owner or another observer receives. It is empty if there are none, and good until the
// next call for the entity.
func (s *State) Delta(e *Entity, base components.Tick, owner bool) []byte {
	if e.Tick <= base {
		return nil
	}
	c := &e.delta
	if c.tick == s.Server.Now && c.owner == owner && c.from <= base && base < c.to {
		return c.body
	}
	*c = deltaCache{body: c.body, tick: s.Server.Now, to: math.MaxUint32, owner: owner}
	mask, bit := wire.Mask(c.body[:0]), 0
	s.buf = s.buf[:0]
	for _, v := range e.Values {
		if v.SpawnOnly || !v.Reaches(owner) {
			continue
		}
		for i, p := range v.parts {
			if p.changed > base {
				mask, s.buf, c.to = mask.With(bit), append(s.buf, v.part(i)...), min(c.to, p.changed)
			} else {
				c.from = max(c.from, p.changed)
			}
			bit++
		}
	}
	c.body = mask
	c.body = append(c.body, s.buf...)
	return c.body
}

// AppendEntity appends an entity with its full state, as its owner or another observer receives it.
func (s *State) AppendEntity(b []byte, e *Entity, owner bool) []byte {
	return s.appendEntity(b, e, s.Server.Now, func(v *Value) bool { return v.Reaches(owner) })
}

// AppendWhole appends an entity with every replicated component, whoever may see it.
func (s *State) AppendWhole(b []byte, e *Entity) []byte {
	return s.appendEntity(b, e, 0, func(*Value) bool { return true })
}

func (s *State) appendEntity(b []byte, e *Entity, now components.Tick, include func(*Value) bool) []byte {
	r := &s.record
	*r = wire.Entity{
		ID: e.ID, Kind: uint32(e.Kind.Index), Creator: e.Creator, Owner: e.Owner, Holder: e.Holder,
		Components: r.Components[:0],
	}
	for _, v := range e.Values {
		if include(v) {
			r.Components = append(r.Components, wire.Component{Index: uint32(v.Index), Granted: now != 0 && v.Granted == now, Bytes: v.Bytes})
		}
	}
	return wire.AppendEntity(b, r)
}

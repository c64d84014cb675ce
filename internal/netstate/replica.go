package netstate

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// A client takes in a frame's entities and records first, and tells the game afterwards, in
// [State.Answer]. So every callback sees whole entities, and references among new ones resolve.

// OnChange adds a callback for changes of the server's value of a component.
func (c *Client) OnChange(of *registry.Component, f func(e ecs.Entity, was, now []byte)) {
	c.onChange[of] = append(c.onChange[of], f)
}

// ApplyEntity takes in a whole entity from the commit of a tick.
func (s *State) ApplyEntity(r *wire.Entity, tick components.Tick) error {
	e := s.Find(r.ID)
	kind, err := s.checkEntity(r, e)
	if err != nil {
		return fmt.Errorf("entity %d: %w", r.ID, err)
	}
	c, spawned := s.Client, e == nil
	if spawned {
		e = &Entity{ID: r.ID, Since: tick, Kind: kind, Creator: r.Creator, Owner: r.Owner, Holder: r.Holder}
		s.create(e)
		c.news = append(c.news, func() { s.Announce(e) })
	}
	if e.Dead {
		return nil
	}
	e.Tick = tick
	s.applyOwner(e, r)
	s.applyComponents(e, r.Components, spawned)
	s.sample(e, true)
	if slices.ContainsFunc(e.Values, func(v *Value) bool { return e.Writer(v) == c.ID }) && !slices.Contains(c.Writable, e) {
		c.Writable = append(c.Writable, e)
	}
	return nil
}

func (s *State) checkEntity(r *wire.Entity, known *Entity) (*registry.Kind, error) {
	if r.ID == 0 || uint64(r.Kind) >= uint64(len(s.Kinds)) || len(r.Components) == 0 || r.Components[0].Index != 0 {
		return nil, errors.New("it has no NetID, no known kind or no Transform")
	}
	kind := s.Registry.Kinds[r.Kind]
	if known != nil && known.Kind != kind {
		return nil, errors.New("its kind changed")
	}
	for i, c := range r.Components {
		decl := kind.Component(c.Index)
		if decl == nil || i > 0 && c.Index <= r.Components[i-1].Index || !Valid(decl, c.Bytes) {
			return nil, fmt.Errorf("component %d is unknown, out of order or does not decode", c.Index)
		}
	}
	return kind, nil
}

func (s *State) applyOwner(e *Entity, r *wire.Entity) {
	c := s.Client
	if was, now := e.Owner, r.Owner; was != now {
		e.setOwner(now)
		c.news = append(c.news, func() { s.announceOwner(e, was, now) })
	}
	if was, now := e.Holder, r.Holder; was != now {
		e.Holder = now
		c.news = append(c.news, func() { s.announceHolder(e, was, now) })
	}
}

func (s *State) applyComponents(e *Entity, list []wire.Component, spawned bool) {
	for _, v := range slices.Clone(e.Values) {
		if !slices.ContainsFunc(list, func(c wire.Component) bool { return int(c.Index) == v.Index }) {
			e.remove(v)
			v.Storage.Remove(s.World, e.Handle)
		}
	}
	for _, c := range list {
		decl := e.Kind.Component(c.Index)
		v := e.Value(decl)
		fresh := spawned || v == nil
		if v == nil {
			v = newValue(decl)
			e.insert(v)
		} else if !fresh && v.SpawnOnly {
			continue
		}
		if !spawned {
			s.noteChange(e, v, c.Bytes)
		}
		v.set(c.Bytes)
		if fresh || c.Granted && v.Assumed == 0 {
			// A new period of writing starts from the server's value, and has nothing to send yet.
			v.Written = nil
			s.Load(e, v, v.Bytes)
		} else {
			s.Refresh(e, v)
		}
	}
}

// ApplyRecord takes in an entity's changes from a tick, unless the client holds that or later.
func (s *State) ApplyRecord(r *wire.Record, tick components.Tick) error {
	e := s.Find(r.ID)
	if e == nil || tick <= e.Tick {
		return nil
	}
	updates, ok := s.splitRecord(e, r.Body)
	if !ok {
		return fmt.Errorf("the state of entity %d does not decode", r.ID)
	}
	e.Tick = tick
	moved := len(updates) > 0 && updates[0].value.IsTransform()
	for len(updates) > 0 {
		updates = s.update(e, updates)
	}
	s.sample(e, moved)
	return nil
}

// update is one part of a record.
type update struct {
	value *Value
	part  int
	bytes []byte
}

// splitRecord checks the whole of a record before any of it is applied.
func (s *State) splitRecord(e *Entity, body []byte) ([]update, bool) {
	mask, rest := wire.SplitMask(body)
	c, values, first := s.Client, e.Values, 0
	c.updates = c.updates[:0]
	for bit := range mask.All() {
		for len(values) > 0 && (values[0].SpawnOnly || bit >= first+len(values[0].parts)) {
			if !values[0].SpawnOnly {
				first += len(values[0].parts)
			}
			values = values[1:]
		}
		if len(values) == 0 {
			return nil, false
		}
		n, err := values[0].Parts[bit-first].Check(rest)
		if err != nil {
			return nil, false
		}
		c.updates, rest = append(c.updates, update{values[0], bit - first, rest[:n]}), rest[n:]
	}
	return c.updates, len(rest) == 0
}

// update applies the updates of the first value in the list, and returns the others.
func (s *State) update(e *Entity, updates []update) []update {
	v, changed := updates[0].value, false
	s.buf, s.ends = s.buf[:0], s.ends[:0]
	for i := range v.parts {
		part := v.part(i)
		if len(updates) > 0 && updates[0].value == v && updates[0].part == i {
			changed = changed || !bytes.Equal(part, updates[0].bytes)
			part, updates = updates[0].bytes, updates[1:]
		}
		s.buf = append(s.buf, part...)
		s.ends = append(s.ends, len(s.buf))
	}
	// A record is repeated until it is acknowledged, so often there is nothing new in it.
	if changed {
		s.noteChange(e, v, s.buf)
		v.replace(s.buf, s.ends)
	}
	if changed && !(v.IsTransform() && e.Kind.Interpolated) {
		s.Refresh(e, v)
	}
	return updates
}

func (s *State) noteChange(e *Entity, v *Value, now []byte) {
	c := s.Client
	if len(c.onChange) == 0 || len(c.onChange[v.Component]) == 0 || bytes.Equal(v.Bytes, now) {
		return
	}
	before, after := slices.Clone(v.Bytes), slices.Clone(now)
	c.news = append(c.news, func() {
		for _, f := range c.onChange[v.Component] {
			if !e.Dead {
				s.Notify(v.Name+"'s OnChange", func() { f(e.Handle, before, after) })
			}
		}
	})
}

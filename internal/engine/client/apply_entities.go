package client

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// applyEntities takes in a commit's whole entities: spawns, and changes of owner, holder or components.
func (c *Client) applyEntities(f *session.Frame) error {
	var whole wire.Entity
	r := wire.ReadEntities(f.Sections[wire.Entities])
	for r.Next(&whole) {
		if err := c.applyEntity(&whole, f.Stamp); err != nil {
			return fmt.Errorf("entity %d: %w", whole.ID, err)
		}
	}
	return core.BadSection("entities", r.Err())
}

func (c *Client) applyEntity(r *wire.Entity, tick components.Tick) error {
	known := c.Find(r.ID)
	kind, err := c.checkEntity(r, known)
	if err != nil {
		return err
	}
	var e *entity
	if known == nil {
		e = c.spawn(r, kind, tick)
	} else {
		e = c.record(known)
	}
	if e.Dead {
		return nil // a hook of the game's despawned it
	}
	e.Tick = tick
	c.applyOwner(e, r)
	c.applyComponents(e, r.Components, known == nil)
	c.sample(e, true)
	if slices.ContainsFunc(e.Values, func(v *core.Value) bool { return e.Writer(v) == c.id }) && !slices.Contains(c.writable, e) {
		c.writable = append(c.writable, e)
	}
	return nil
}

func (c *Client) checkEntity(r *wire.Entity, known *core.Entity) (*registry.Kind, error) {
	if r.ID == 0 || uint64(r.Kind) >= uint64(len(c.Kinds)) || len(r.Components) == 0 || r.Components[0].Index != 0 {
		return nil, errors.New("it has no NetID, no known kind or no Transform")
	}
	kind := c.Registry.Kinds[r.Kind]
	if known != nil && known.Kind != kind {
		return nil, errors.New("its kind changed")
	}
	for i, component := range r.Components {
		decl := kind.Component(component.Index)
		if decl == nil || i > 0 && component.Index <= r.Components[i-1].Index || !core.Valid(decl, component.Bytes) {
			return nil, fmt.Errorf("component %d is unknown, out of order or does not decode", component.Index)
		}
	}
	return kind, nil
}

func (c *Client) spawn(r *wire.Entity, kind *registry.Kind, tick components.Tick) *entity {
	e := &entity{Entity: core.Entity{ID: r.ID, Since: tick, Kind: kind, Creator: r.Creator, Owner: r.Owner, Holder: r.Holder}}
	e.Slot = c.slots.Add(e)
	e.addValue(kind.Transform)
	c.Create(&e.Entity)
	c.later(func() { c.NotifySpawn(&e.Entity) })
	return e
}

func (c *Client) applyOwner(e *entity, r *wire.Entity) {
	if was, now := e.Owner, r.Owner; was != now {
		e.SetOwner(now)
		e.prediction = nil
		c.later(func() { c.NotifyOwner(&e.Entity, was, now) })
	}
	if was, now := e.Holder, r.Holder; was != now {
		e.Holder = now
		c.later(func() { c.NotifyHolder(&e.Entity, was, now) })
	}
}

func (c *Client) applyComponents(e *entity, list []wire.Component, spawned bool) {
	for _, v := range slices.Clone(e.Values) {
		if !slices.ContainsFunc(list, func(listed wire.Component) bool { return int(listed.Index) == v.Index }) {
			e.removeValue(v)
			v.Storage.Remove(c.World, e.Handle)
		}
	}
	for _, listed := range list {
		decl := e.Kind.Component(listed.Index)
		v := e.Value(decl)
		fresh := spawned || v == nil
		if v == nil {
			v = e.addValue(decl)
		} else if !fresh && v.SpawnOnly {
			continue
		}
		if !spawned {
			c.noteChange(e, v, listed.Bytes)
		}
		v.SetBytes(listed.Bytes)
		if fresh || listed.Granted && !e.assumed(v) {
			c.restartWriting(e, v)
		} else {
			c.refresh(e, v)
		}
	}
}

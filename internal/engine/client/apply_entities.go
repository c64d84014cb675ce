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
		if c.deferEntity(&whole, f.Stamp) {
			continue
		}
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
	if known != nil {
		e = c.record(known)
	} else {
		e = c.adoptSpawn(r, kind, tick)
	}
	if e == nil {
		e = c.spawn(r, kind, tick)
	} else {
		c.update(e, r, tick, known == nil)
	}
	e.restart(kind, r, tick)
	if e.extras != nil {
		e.extras.series = nil
	}
	if e.Dead {
		return nil // a hook of the game's despawned it
	}
	c.sample(e, core.AllParts)
	if e.Owner == c.Self {
		c.stepItself(e)
	}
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

// spawn puts an entity in the world with all its values at once, so that ECS hooks find it whole.
func (c *Client) spawn(r *wire.Entity, kind *registry.Kind, tick components.Tick) *entity {
	e := &entity{Entity: core.Entity{ID: r.ID, Since: tick, Tick: tick, Kind: kind, Creator: r.Creator, Owner: r.Owner, Holder: r.Holder}}
	e.Slot = c.slots.Add(e)
	values := make([]core.Value, len(r.Components))
	e.Values = make([]*core.Value, len(values))
	for i, listed := range r.Components {
		values[i].Init(kind.Component(listed.Index), listed.Bytes)
		e.Values[i] = &values[i]
	}
	c.CreateFromValues(&e.Entity)
	e.unannounced = true
	c.later(func() {
		e.unannounced = false
		c.NotifySpawn(&e.Entity)
	})
	return e
}

// update applies a whole entity that the client has already, or has just adopted.
func (c *Client) update(e *entity, r *wire.Entity, tick components.Tick, adopted bool) {
	wasPredicted := e.prediction != nil
	e.Tick = tick
	c.applyOwner(e, r)
	c.applyComponents(e, r.Components, adopted)
	if wasPredicted && e.prediction == nil {
		c.rewind(e)
	}
}

func (c *Client) applyOwner(e *entity, r *wire.Entity) {
	if was, now := e.Owner, r.Owner; was != now {
		c.noteJump(e)
		e.SetOwner(now)
		e.prediction, e.StepsItself = nil, false
		if e.extras != nil {
			e.extras.exact = nil
		}
		c.later(func() { c.NotifyOwner(&e.Entity, was, now) })
	}
	if was, now := e.Holder, r.Holder; was != now {
		e.Holder = now
		c.later(func() { c.NotifyHolder(&e.Entity, was, now) })
	}
}

// applyComponents first updates the components that stay, so that the hooks of those that go and
// come find current values around them.
func (c *Client) applyComponents(e *entity, list []wire.Component, adopted bool) {
	var added []*core.Value
	for _, listed := range list {
		decl := e.Kind.Component(listed.Index)
		v := e.Value(decl)
		isNew := v == nil
		if isNew {
			v = e.addValue(decl)
		} else if v.SpawnOnly && !adopted {
			continue
		}
		c.noteChange(e, v, listed.Bytes)
		v.SetBytes(listed.Bytes)
		switch {
		case e.predicts(decl):
			v.Game = decl.Storage.Get(c.World, e.Handle) // whether the game has it is for the correction to settle
		case isNew:
			added = append(added, v)
		case listed.Granted && !e.assumed(v):
			c.restartWriting(e, v)
		default:
			c.refresh(e, v)
		}
	}
	for _, v := range slices.Clone(e.Values) {
		if !slices.ContainsFunc(list, func(listed wire.Component) bool { return int(listed.Index) == v.Index }) {
			if !e.predicts(v.Component) {
				v.Storage.Remove(c.World, e.Handle)
			}
			e.removeValue(v)
		}
	}
	for _, v := range added {
		c.load(e, v, v.Codec, v.Bytes())
	}
}

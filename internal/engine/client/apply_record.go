package client

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/patch"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

func (c *Client) applyRecord(e *entity, body []byte, tick components.Tick) error {
	updates, err := c.readRecord(e, body, e.Tick, tick)
	if err != nil {
		return err
	}
	c.applyUpdates(e, updates, tick)
	return nil
}

func (c *Client) applyUpdates(e *entity, updates []update, tick components.Tick) {
	e.Tick = tick
	var moved core.Parts
	for i := range updates {
		switch u := &updates[i]; {
		case !u.differs:
		case u.value.IsTransform():
			moved |= 1 << u.part
		case u.value.Component == c.Registry.Builtin.Teleports:
			moved |= core.Teleported
		}
	}
	for len(updates) > 0 {
		updates = c.updateValue(e, updates)
	}
	c.sample(e, moved)
}

// applyStreamed applies changes that travel apart from the entity's other state, and so have a tick of their own.
func (c *Client) applyStreamed(e *entity, body []byte, tick components.Tick) error {
	held := max(e.whole.tick, e.has().streamedAt)
	if c.revision < 2 || tick <= held {
		return fmt.Errorf("entity %d has a streamed record out of turn", e.ID)
	}
	updates, err := c.readRecord(e, body[len(patch.Streamed):], held, tick)
	if err != nil {
		return err
	}
	e.keep().streamedAt = tick
	for len(updates) > 0 {
		updates = c.updateValue(e, updates)
	}
	if len(c.blenders) > 0 && !e.Dead {
		c.sampleComponents(e)
	}
	return nil
}

// readRecord checks the whole of a record before any of it is applied. Held is the tick of the state that it updates.
func (c *Client) readRecord(e *entity, body []byte, held, tick components.Tick) ([]update, error) {
	updates, patches, ok := c.splitRecord(e, body)
	switch {
	case !ok || len(patches) > 0 && c.revision < 2:
		return nil, fmt.Errorf("the state of entity %d does not decode", e.ID)
	case len(patches) > 0:
		return c.addPatches(e, patches, held, tick)
	}
	return updates, nil
}

// update is one part of a record.
type update struct {
	value *core.Value
	part  int
	bytes []byte
	// differs is false if the client has these bytes already.
	differs bool
}

// splitRecord returns a record's whole parts, and the patches that follow them. The bits of its mask
// number the parts of all the entity's values in a row, leaving out spawn-only values.
func (c *Client) splitRecord(e *entity, body []byte) (updates []update, patches []byte, ok bool) {
	mask, rest := wire.SplitMask(body)
	// firstBit is the bit of the first part of values[0].
	values, firstBit := e.Values, 0
	c.updates = c.updates[:0]
	for bit := range mask.All() {
		for len(values) > 0 && (values[0].SpawnOnly || bit >= firstBit+len(values[0].Parts)) {
			if !values[0].SpawnOnly {
				firstBit += len(values[0].Parts)
			}
			values = values[1:]
		}
		if len(values) == 0 {
			return nil, nil, false
		}
		// Records repeat parts until they are acknowledged, and bytes that were valid still are.
		held := values[0].Part(bit - firstBit)
		n, differs := len(held), !bytes.HasPrefix(rest, held)
		if differs {
			var err error
			n, err = values[0].Parts[bit-firstBit].Check(rest)
			if err != nil {
				return nil, nil, false
			}
		}
		c.updates, rest = append(c.updates, update{values[0], bit - firstBit, rest[:n], differs}), rest[n:]
	}
	return c.updates, rest, true
}

// updateValue applies the updates of the first value in the list, and returns the others.
func (c *Client) updateValue(e *entity, updates []update) []update {
	v, updated, changed, n := updates[0].value, &c.updated, false, 0
	for ; n < len(updates) && updates[n].value == v; n++ {
		changed = changed || updates[n].differs
	}
	// A record is repeated until it is acknowledged, so often there is nothing new in it.
	if !changed {
		return updates[n:]
	}
	updated.Reset()
	for i := range v.Parts {
		part := v.Part(i)
		if n > 0 && updates[0].part == i {
			part, updates, n = updates[0].bytes, updates[1:], n-1
		}
		updated.AddPart(part)
	}
	c.noteChange(e, v, updated.Bytes)
	v.Assign(updated)
	if !v.IsTransform() || !e.Kind.Interpolated {
		c.refresh(e, v)
	}
	return updates
}

// noteChange schedules the game's callbacks for a value that is about to be replaced.
func (c *Client) noteChange(e *entity, v *core.Value, now []byte) {
	callbacks := c.Hooks.OnChange
	// A spawn that has waited for the view comes with its later records, and OnSpawn finds the last of them.
	if len(callbacks) == 0 || len(callbacks[v.Component]) == 0 || e.unannounced || bytes.Equal(v.Bytes(), now) {
		return
	}
	before, after := slices.Clone(v.Bytes()), slices.Clone(now)
	c.later(func() {
		// The same commit may have removed the component again.
		if e.Value(v.Component) == v {
			core.NotifyChange(c.State, v.Name, "'s OnChange", callbacks[v.Component], &e.Entity, before, after)
		}
	})
}

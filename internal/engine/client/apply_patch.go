package client

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/patch"
	"github.com/tickwire/tickwire/internal/protocol/varint"
)

// patching is the storage for one record's patches.
type patching struct {
	applier patch.Applier
	// parts backs the updates that the patches give.
	parts []byte
}

// addPatches returns the updates of a record's whole parts together with those of its patches, in order.
func (c *Client) addPatches(e *entity, patches []byte, held, tick components.Tick) ([]update, error) {
	p := &c.patching
	p.parts = p.parts[:0]
	for len(patches) > 0 {
		r := varint.Reader{Rest: patches}
		v, part := e.part(r.Uint64())
		if v == nil || v.Shapes == nil || v.Shapes[part] == nil {
			return nil, fmt.Errorf("entity %d has a patch for a part that takes none", e.ID)
		}
		at, repeated := slices.BinarySearchFunc(c.updates, update{value: v, part: part}, compareUpdates)
		if repeated {
			return nil, fmt.Errorf("entity %d has a part of %s twice", e.ID, v.Name)
		}
		start := len(p.parts)
		var err error
		p.parts, patches, err = p.applier.Apply(p.parts, v.Shapes[part], patch.Held{Value: v.Part(part), Tick: held}, r.Rest, tick)
		if err != nil {
			return nil, fmt.Errorf("the %s of entity %d: %w", v.Name, e.ID, err)
		}
		now := p.parts[start:]
		differs := !bytes.Equal(now, v.Part(part))
		if differs && !core.ValidPart(v.Component, part, now) {
			return nil, fmt.Errorf("the %s of entity %d does not decode once patched", v.Name, e.ID)
		}
		c.updates = slices.Insert(c.updates, at, update{v, part, now, differs})
	}
	return c.updates, nil
}

func compareUpdates(a, b update) int {
	return cmp.Or(cmp.Compare(a.value.Index, b.value.Index), cmp.Compare(a.part, b.part))
}

// part returns the value and the part of it that a record names by a number, or nil.
func (e *entity) part(number uint64) (*core.Value, int) {
	for _, v := range e.Values {
		if v.SpawnOnly {
			continue
		}
		if number < uint64(len(v.Parts)) {
			return v, int(number)
		}
		number -= uint64(len(v.Parts))
	}
	return nil, 0
}

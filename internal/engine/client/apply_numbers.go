package client

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/codec"
	"github.com/tickwire/tickwire/internal/protocol/motion"
)

// series is the values that one part of an entity has had in its items.
type series struct {
	part   uint32
	newest components.Tick
	known  [historyTicks]knownNumbers
}

type knownNumbers struct {
	tick components.Tick
	codec.Numbers
}

// number is a part that the present frame's Motion section gives an entity.
type number struct {
	value *core.Value
	part  int
	codec.Numbers
}

// dropOldSeries lets go of those that no item can name any more.
func (e *entity) dropOldSeries() {
	if x := e.extras; x != nil && len(x.series) > 0 {
		x.series = slices.DeleteFunc(x.series, func(s *series) bool { return s.newest+historyTicks < e.newest })
	}
}

// seriesOf returns a part's series, which it starts if need be.
func (e *entity) seriesOf(part uint32) *series {
	x := e.keep()
	for _, s := range x.series {
		if s.part == part {
			return s
		}
	}
	s := &series{part: part}
	x.series = append(x.series, s)
	return s
}

// readNumbers decodes and keeps the numbers of an item whose baselines are there.
func (c *Client) readNumbers(m *move, item *motion.Item, tick components.Tick) error {
	if m.entity == nil {
		return errors.New("has numbers, which its kind cannot")
	}
	start := len(c.moves.numbers)
	for i := range item.Numbers {
		n := &item.Numbers[i]
		v, part := m.entity.part(uint64(n.Part))
		if v == nil || v.Parts[part].Type().Axes() != n.Axes() {
			return errors.New("has a number for a part that is none")
		}
		s := m.entity.seriesOf(n.Part)
		newer, older := tick-components.Tick(item.Newer), tick-components.Tick(item.Older)
		a, b := &s.known[newer%historyTicks], &s.known[older%historyTicks]
		if n.Baselines > 0 && a.tick != newer || n.Baselines > 1 && b.tick != older {
			return errNoBaseline
		}
		value := n.Value(item.Ages, &a.Numbers, &b.Numbers)
		s.known[tick%historyTicks], s.newest = knownNumbers{tick, value}, max(s.newest, tick)
		c.moves.numbers = append(c.moves.numbers, number{v, part, value})
	}
	m.numbers = c.moves.numbers[start:]
	return nil
}

// applyWithNumbers applies a record together with the numbers of its entity's item.
func (c *Client) applyWithNumbers(e *entity, body []byte, numbers []number, tick components.Tick) error {
	updates, err := c.readRecord(e, body, e.Tick, tick)
	if err != nil {
		return err
	}
	parts := c.moves.parts[:0]
	for _, n := range numbers {
		start, ok := len(parts), false
		parts, ok = n.value.Parts[n.part].AppendNumbers(parts, n.Numbers)
		u := update{n.value, n.part, parts[start:], !bytes.Equal(parts[start:], n.value.Part(n.part))}
		at, repeated := slices.BinarySearchFunc(updates, u, compareUpdates)
		if !ok || repeated {
			return fmt.Errorf("the motion of entity %d has a part of %s twice or out of range", e.ID, n.value.Name)
		}
		updates = slices.Insert(updates, at, u)
	}
	c.moves.parts, c.updates = parts, updates
	c.applyUpdates(e, updates, tick)
	return nil
}

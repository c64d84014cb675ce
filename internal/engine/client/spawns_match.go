package client

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// One spawn is made many times: in the first prediction, in each replay, and on the server. It may
// be in another tick each time. This file finds the entity that the client has for it already.

func actingPresses(step *core.Stepping) (presses []timeline.Press) {
	if step.Pressed == nil {
		return nil
	}
	for button, count := range step.Pressed.Acted {
		if step.Buttons>>button&1 != 0 {
			presses = append(presses, timeline.Press{Button: uint8(button), Count: count})
		}
	}
	return presses
}

// awaitsPress reports whether a press of the step that made a spawn is now thought to act in a later tick.
func (s *spawn) awaitsPress() bool {
	return s.pressed != nil && slices.Contains(s.by.Inputs, s.pressed) && slices.ContainsFunc(s.presses, s.pressed.Owes)
}

func (s *spawn) sharesPress(other *spawn) bool {
	return s.pressed == other.pressed && slices.ContainsFunc(s.presses, func(p timeline.Press) bool { return slices.Contains(other.presses, p) })
}

// doubtSpawns starts a replay, which may make any of an entity's unconfirmed spawns again. That
// includes those from before the replay's first tick: a correction can overtake the commit that
// says whether the server made them, and the step may have moved to a later tick.
func (c *Client) doubtSpawns(by *entity) {
	for _, s := range c.unconfirmed {
		if s.by == by {
			s.doubted = true
		}
	}
}

// trustEarlier follows a spawn that a replay has made again in the same tick. The maker has kept
// its rhythm, so its next spawn must not take the entity of one whose commit is merely delayed.
func (c *Client) trustEarlier(kept *spawn) {
	for _, s := range c.unconfirmed {
		if s.by == kept.by && s.Kind == kept.Kind && s.pressed == nil && s.tick > c.completeTick && s.tick <= s.by.Tick {
			s.doubted = false
		}
	}
}

// forgoneSpawn names a spawn that the server may yet make, and that must not take another's entity then.
type forgoneSpawn struct {
	kind *registry.Kind
	key  registry.SpawnKey
}

func (c *Client) forgo(kind *registry.Kind, s *spawn) {
	kept := components.Tick(timeline.History(c.World.TickRate()))
	c.forgone = slices.DeleteFunc(c.forgone, func(f forgoneSpawn) bool { return f.key.Tick+kept < c.lastPredicted })
	f := forgoneSpawn{kind, registry.SpawnKey{By: s.by.ID, Tick: s.inputTick, Ordinal: s.ordinal}}
	if s.pressed != nil && !slices.Contains(c.forgone, f) {
		c.forgone = append(c.forgone, f)
	}
}

// findRepeated returns the spawn that the running step is making again, or nil. If none has its
// key or its press, the step has moved to another tick, and the oldest will do that no press has made.
func (c *Client) findRepeated(kind *registry.Kind, key *spawn) *spawn {
	var samePress, moved *spawn
	for _, s := range c.unconfirmed {
		switch {
		case !s.doubted || s.Dead || s.by != key.by || s.Kind != kind:
		case s.ordinal == key.ordinal && s.inputTick == key.inputTick:
			return s
		case key.tick <= c.completeTick:
			// The server has made this one or not, and it must not take the entity of a later one.
		case s.ordinal == key.ordinal && s.sharesPress(key):
			// Late presses of several buttons act together, with the input of one of them.
			samePress = cmp.Or(samePress, s)
		case s.pressed == nil:
			moved = cmp.Or(moved, s)
		}
	}
	return cmp.Or(samePress, moved)
}

// adoptSpawn returns the predicted entity whose place one of the server's takes, or nil.
func (c *Client) adoptSpawn(r *wire.Entity, kind *registry.Kind, tick components.Tick) *entity {
	component := c.Registry.Builtin.SpawnKey
	if len(c.unconfirmed) == 0 || r.Owner != c.Self {
		return nil
	}
	at := slices.IndexFunc(r.Components, func(listed wire.Component) bool { return int(listed.Index) == component.Index })
	if at < 0 {
		return nil
	}
	s := c.findPredicted(kind, registry.Decode[registry.SpawnKey](component.Codec, r.Components[at].Bytes), tick)
	if s == nil {
		return nil
	}
	c.unconfirmed = slices.DeleteFunc(c.unconfirmed, func(other *spawn) bool { return other == s })
	c.Identify(&s.Entity, r.ID, r.Creator, tick)
	if s.prediction != nil {
		s.prediction.start = min(s.prediction.start, tick)
	}
	return s.entity
}

// findPredicted returns the prediction of a spawn that the server made in a tick, or nil.
func (c *Client) findPredicted(kind *registry.Kind, key registry.SpawnKey, tick components.Tick) *spawn {
	var lastPress, oldest, nextPress *spawn
	for _, s := range c.unconfirmed {
		samePlace := s.pressed != nil && s.ordinal == key.Ordinal
		switch {
		case s.Dead || s.Kind != kind || s.by.ID != key.By:
		case s.inputTick == key.Tick && s.ordinal == key.Ordinal:
			return s
		case s.inputTick < key.Tick:
			// The server has passed that tick without making it, so it was made late.
			oldest = cmp.Or(oldest, s)
			if samePlace && (lastPress == nil || s.inputTick > lastPress.inputTick) {
				lastPress = s // a press whose input is lost acts with the next input that arrives
			}
		case samePlace && s.inputTick <= tick:
			// It may have acted together with an earlier press of another button.
			nextPress = cmp.Or(nextPress, s)
		}
	}
	if slices.Contains(c.forgone, forgoneSpawn{kind, key}) {
		return nil
	}
	return cmp.Or(lastPress, oldest, nextPress)
}

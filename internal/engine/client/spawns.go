package client

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// spawns is the entities that the client's steps have spawned ahead of the server.
type spawns struct {
	unconfirmed []*spawn
	// forgone is the recent spawns of presses that have no entity, since they were withdrawn or came too late to predict.
	forgone []forgoneSpawn
	// launching is those that the running step has made.
	launching []*spawn
	// completeTick is the newest tick for which the client has every spawn of the server's.
	completeTick components.Tick
}

// spawn is one predicted spawn: which step made it, and after how many others of its kind.
type spawn struct {
	*entity
	by        *entity
	inputTick components.Tick
	ordinal   uint32
	// tick is that of the step, which for a late press is after inputTick.
	tick components.Tick
	// presses is what the step acted on, and pressed has their input.
	presses []timeline.Press
	pressed *core.InputBuffer
	// dueAt is its tick or, if the client's clock was behind, the first for which it had no state of the maker.
	dueAt components.Tick
	// judgedAt is the first tick, from dueAt on, for which the server has given the state of its maker.
	judgedAt components.Tick
	// doubted is set from the start of a replay until the replay makes the spawn again.
	doubted bool
	// announced is set once the spawn callbacks are due.
	announced bool
}

// Spawn predicts a spawn of the running step. It returns the zero Entity if the server has already
// had its say on that tick, or will not know of the prediction.
func (c *Client) Spawn(kind *registry.Kind, owner components.Owner, values ...ecs.Value) ecs.Entity {
	switch {
	case c.Stepping.Entity == nil:
		registry.Panicf("a client spawns a %s only in a step function: move the spawn there, or to Game.Server", kind.Name)
	case owner != c.Self:
		registry.Panicf("a predicted %s must have the owner of the entity whose step spawns it", kind.Name)
	}
	step := &c.Stepping
	key := spawn{
		by: c.record(step.Entity), inputTick: step.InputTick, ordinal: step.NextOrdinal(kind),
		tick: step.Tick, presses: actingPresses(step), pressed: step.Pressed,
	}
	key.dueAt = max(key.tick, key.by.Tick+1)
	s := c.findRepeated(kind, &key)
	if s == nil && key.tick <= c.completeTick || c.revision < 2 {
		c.forgo(kind, &key)
		return ecs.Entity{}
	}
	if s == nil {
		s = &key
		s.entity = &entity{Entity: core.Entity{Since: key.tick, Kind: kind, Creator: c.Self, Owner: c.Self}}
		s.Slot = c.slots.Add(s.entity)
		s.addValue(kind.Transform)
		c.unconfirmed = append(c.unconfirmed, s)
		c.Create(&s.Entity, values...)
	} else {
		if s.tick == key.tick && key.pressed == nil {
			c.trustEarlier(s)
		}
		key.entity, key.announced = s.entity, s.announced
		*s = key
		c.noteJump(s.entity)
		c.rewind(s.entity)
		c.Detach(&s.Entity)
		*s.Transform = components.At(components.Vec3{})
		for _, v := range values {
			v.Set(c.World, s.Handle)
		}
	}
	s.fromRider = s.by.Attached() || s.by.fromRider
	c.launching = append(c.launching, s)
	return s.Handle
}

// launchSpawns takes the entities that a step has spawned as it left them, and predicts them up to a later tick.
func (c *Client) launchSpawns(tick, upTo components.Tick) {
	launching := c.launching
	c.launching = nil
	for _, s := range launching {
		if s.Dead {
			continue
		}
		c.takeOwnValues(s.entity)
		if !s.announced {
			s.announced = true
			c.later(func() { c.NotifySpawn(&s.Entity) })
		}
		if !s.Kind.Predicted {
			continue
		}
		s.Inputs = nil
		c.StartStepping(&s.Entity, tick+1)
		if s.IsStepped() {
			s.prediction = c.newPrediction(tick, 0)
			c.remember(s.entity, tick)
			c.replay(s.entity, tick, upTo)
		}
	}
}

// takeOwnValues lets a predicted spawn's first values stand for the server's until those come.
func (c *Client) takeOwnValues(e *entity) {
	for _, component := range c.Registry.Components[1:] {
		if game := component.Storage.Get(c.World, e.Handle); game != nil && e.Value(component) == nil {
			e.addValue(component).Game = game
		}
	}
	for _, v := range e.Values {
		if v.Game == nil {
			continue
		}
		if encoded := c.Encode(&e.Entity, v); encoded != nil {
			v.Assign(encoded)
		}
	}
}

// withdrawUnconfirmed takes back the spawns that a replay or the server has not made.
func (c *Client) withdrawUnconfirmed() {
	c.withdraw(func(s *spawn) bool {
		maker := s.by.prediction
		switch {
		case s.by.Dead && s.by.ID == 0:
			return true
		case maker == nil:
			return s.tick <= c.completeTick
		case s.awaitsPress():
			s.judgedAt = 0
			return false
		case maker.checked < s.dueAt:
			return s.doubted
		}
		// The server may have made it late, in any tick up to that of its word on the maker.
		s.judgedAt = cmp.Or(s.judgedAt, maker.checked)
		return s.judgedAt <= c.completeTick
	})
}

func (c *Client) withdrawAll() { c.withdraw(func(*spawn) bool { return true }) }

func (c *Client) withdraw(chosen func(*spawn) bool) {
	if len(c.unconfirmed) == 0 {
		return
	}
	c.runCallbacks(0) // a game hears of a spawn before it hears of its end
	for _, s := range slices.Clone(c.unconfirmed) {
		if chosen(s) {
			c.forgo(s.Kind, s)
			c.despawn(&s.Entity, core.Withdrawn)
		}
	}
	c.unconfirmed = slices.DeleteFunc(c.unconfirmed, func(s *spawn) bool { return s.Dead })
}

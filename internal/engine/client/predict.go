package client

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// prediction is what the client has predicted for one of its entities.
type prediction struct {
	// start is the tick before the first predicted one, and checked the last that was compared with the server's.
	start, checked components.Tick
	// stale is set if the later ticks must be run again even though the server agrees.
	stale bool
	ring  []outcome
}

// outcome is an entity's state at the end of a tick.
type outcome struct {
	tick components.Tick
	core.Snapshot
	placement core.Placement
}

// at returns the outcome of a tick, or nil if it is not known. The prediction may be nil.
func (p *prediction) at(tick components.Tick) *outcome {
	if p == nil {
		return nil
	}
	if o := &p.ring[tick%components.Tick(len(p.ring))]; o.tick == tick && len(o.Bytes) > 0 {
		return o
	}
	return nil
}

// replaying reports whether predicted ticks are being run again. Calls do nothing then.
func (c *Client) replaying() bool { return c.Outbox.Muted }

// stepItself has the step function of its kind predicted for one of the client's entities. That
// takes the clock of a game with inputs, and a server that compares checksums.
func (c *Client) stepItself(e *entity) {
	if e.Kind.Predicted && c.Kinds[e.Kind.Index].Simulate != nil && len(c.Inputs) > 0 && c.revision >= 2 && !c.matchEnding {
		e.StepsItself = true
		c.ListStepped(&e.Entity)
	}
}

// predict steps an entity of a predicted kind for a new tick.
func (c *Client) predict(e *entity, tick components.Tick) {
	if !e.Kind.Predicted {
		return
	}
	if e.prediction == nil {
		c.startPredicting(e, tick-1)
	} else if from := max(e.Tick, e.prediction.start); from < tick && e.prediction.at(tick-1) == nil {
		// The clock has jumped ahead, and the server runs the ticks in between.
		c.noteJump(e)
		c.restart(e, from, tick-1)
		c.beginFrame(e)
	}
	if e.prediction != nil && !e.Dead {
		c.simulate(e, tick, tick)
		c.counts.Predicted++
	}
}

// startPredicting brings an entity from the server's state to the end of a tick.
func (c *Client) startPredicting(e *entity, upTo components.Tick) {
	// If the server is not stepping it yet, its state will still be the same then.
	start := upTo
	if e.StepsItself || slices.ContainsFunc(e.Inputs, func(b *core.InputBuffer) bool { return b.RunsAt(e.Tick + 1) }) {
		start = min(e.Tick, upTo)
	}
	e.prediction = c.newPrediction(start, e.Tick)
	c.restart(e, start, upTo)
	c.beginFrame(e)
}

func (c *Client) newPrediction(start, checked components.Tick) *prediction {
	return &prediction{start: start, checked: checked, ring: make([]outcome, timeline.History(c.World.TickRate()))}
}

// simulate runs an entity's step functions for one tick, and remembers the result. What they spawn
// is brought to the end of a later tick.
func (c *Client) simulate(e *entity, tick, upTo components.Tick) {
	if c.revision < 2 {
		c.Quantise(&e.Entity)
	}
	c.stepper = stepper{client: c}
	c.Simulate(&e.Entity, tick, c.replaying(), &c.stepper)
	if c.revision < 2 {
		c.Quantise(&e.Entity)
	}
	c.remember(e, tick)
	c.launchSpawns(tick, upTo)
}

// remember stores what the game has of an entity as the outcome of a tick.
func (c *Client) remember(e *entity, tick components.Tick) {
	if e.Dead || e.prediction == nil {
		return
	}
	o := &e.prediction.ring[tick%components.Tick(len(e.prediction.ring))]
	o.tick, o.placement = tick, e.Present()
	o.Reset()
	for _, component := range e.Kind.Predicts {
		o.Add(c.gameValue(e, component))
	}
	o.TakeActed(&e.Entity)
}

// gameValue returns the game's component as bytes, which are good until the next call. They are
// empty if it cannot be encoded.
func (c *Client) gameValue(e *entity, component *registry.Component) (value []byte, present bool) {
	v := e.Value(component)
	if v == nil {
		// The step has added it ahead of the server.
		v = &core.Value{Component: component, Game: component.Storage.Get(c.World, e.Handle)}
	}
	if v.Game == nil {
		return nil, false
	}
	if encoded := c.Encode(&e.Entity, v); encoded != nil {
		return encoded.Bytes, true
	}
	return nil, true
}

// stopPredicting takes back the ticks that an ending server will never run.
func (c *Client) stopPredicting() {
	c.withdrawAll()
	for _, shared := range c.Stepped {
		if !shared.Dead {
			shared.Inputs, shared.StepsItself = nil, false
			c.endPrediction(c.record(shared))
		}
	}
}

func (c *Client) endPrediction(e *entity) {
	if e.prediction != nil {
		e.prediction = nil
		c.rewind(e)
	}
}

// stepper drives the step functions of one of the client's entities.
type stepper struct {
	client *Client
	view   timeline.Time
}

func (c *Client) lagAt(tick components.Tick) *uint32 {
	if c.lags == nil {
		c.lags = make([]uint32, timeline.History(c.World.TickRate()))
	}
	return &c.lags[tick%components.Tick(len(c.lags))]
}

// BeforeStep implements [core.Driver].
func (d *stepper) BeforeStep(b *core.InputBuffer, entry *timeline.Entry, lag uint32) {
	c, tick := d.client, d.client.Stepping.Tick
	if b == nil {
		lag = *c.lagAt(tick - 1)
	} else if !c.replaying() {
		c.lastLag = entry.Lag
	}
	d.view = timeline.At(tick) - timeline.Time(lag)
}

// Placement implements [core.Viewer]. In a replay it gives each parent as it was in the replayed tick.
func (d *stepper) Placement(shared *core.Entity) core.Placement {
	c := d.client
	e := c.record(shared)
	if shared == c.Stepping.Entity {
		return e.Present()
	}
	if o := e.prediction.at(c.Stepping.Tick); o != nil && c.replaying() {
		return o.placement
	}
	return c.placement(e, d.view, 0)
}

// StepSeesView reports whether the running step sees others at the time at which they are shown now. A step that is run again does not.
func (c *Client) StepSeesView() bool {
	return c.predicting && !c.replaying() && c.stepper.view == c.clock.View
}

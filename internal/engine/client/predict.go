package client

import (
	"bytes"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
)

// replaying reports whether predicted ticks are being run again. Calls do nothing then.
func (c *Client) replaying() bool { return c.Outbox.Muted }

// predict steps an entity of a predicted kind for a new tick.
func (c *Client) predict(e *entity, tick components.Tick) {
	if !e.Kind.Predicted {
		return
	}
	if e.prediction == nil {
		// The server starts from its own values, whatever this side has been showing.
		e.prediction = &timeline.Prediction{Start: tick - 1, Checked: e.Tick}
		e.prediction.Put(tick-1, c.serverState(e))
		c.rewind(e)
	}
	c.simulate(e, tick)
	c.counts.Predicted++
}

// simulate runs an entity's step functions for one tick, and remembers the result.
func (c *Client) simulate(e *entity, tick components.Tick) {
	c.Quantise(&e.Entity)
	for _, b := range e.Inputs {
		if entry := c.TakeInput(&e.Entity, b, tick); entry != nil {
			c.RunStep(&e.Entity, b, entry, c.replaying())
		}
	}
	c.Quantise(&e.Entity)
	if !e.Dead {
		e.prediction.Put(tick, c.gameState(e))
	}
}

// reconcile checks the prediction for the tick of the server's newest state of an entity.
func (c *Client) reconcile(e *entity) {
	p := e.prediction
	if p == nil || e.Tick <= p.Checked {
		return
	}
	p.Checked = e.Tick
	tick, actual := max(e.Tick, p.Start), c.serverState(e)
	if predicted, known := p.Get(tick); known && bytes.Equal(predicted, actual) {
		return
	}
	c.counts.Corrections++
	p.Put(tick, actual)
	c.rewind(e)
	c.replay(e, tick)
}

// replay runs again the ticks after a given one, up to the last that has been predicted.
func (c *Client) replay(e *entity, after components.Tick) {
	last := c.lastPredicted
	c.Outbox.Muted = true
	for tick := max(after, last-min(last, 127)) + 1; tick <= last && !e.Dead; tick++ {
		c.simulate(e, tick)
	}
	c.Outbox.Muted = false
}

// stopPredicting takes back the ticks that an ending server will never run.
func (c *Client) stopPredicting() {
	for _, shared := range c.WithInputs {
		if !shared.Dead {
			e := c.record(shared)
			e.Inputs, e.prediction = nil, nil
			c.rewind(e)
		}
	}
}

// rewind gives an entity's predicted components the server's values.
func (c *Client) rewind(e *entity) {
	for _, v := range e.Values {
		if e.Kind.IsPredicted(v.Component) {
			c.Load(&e.Entity, v, v.Bytes)
		}
	}
}

// serverState returns the server's values of an entity's predicted components, one after another.
// Like gameState's result, it is good until either is called again.
func (c *Client) serverState(e *entity) []byte {
	return c.joinPredicted(e, func(v *core.Value) []byte { return v.Bytes })
}

// gameState is serverState for the values that the game has.
func (c *Client) gameState(e *entity) []byte {
	return c.joinPredicted(e, func(v *core.Value) []byte {
		if v.Game != nil {
			if encoded := c.Encode(&e.Entity, v); encoded != nil {
				return encoded.Bytes
			}
		}
		return nil
	})
}

func (c *Client) joinPredicted(e *entity, encode func(*core.Value) []byte) []byte {
	c.predictedState = c.predictedState[:0]
	for _, v := range e.Values {
		if e.Kind.IsPredicted(v.Component) {
			c.predictedState = append(c.predictedState, encode(v)...)
		}
	}
	return c.predictedState
}

// lag returns how far before a tick the client's view of other entities lies.
func (c *Client) lag(tick components.Tick) uint32 {
	return uint32(max(0, timeline.At(tick)-c.clock.View))
}

package client

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
)

// confirmation waits for the server to handle the calls made so far on an entity.
type confirmation struct {
	entity *entity
	// stamp is the commit that carried the calls, or 0 until it has left.
	stamp components.Tick
	// release undoes what the client did ahead of the server, and callback then tells the game. Either may be nil.
	release, callback func()
}

// confirm runs release, and later callback, once the client holds the entity's state from the tick
// in which the server handled the calls made so far, or the entity has gone.
func (c *Client) confirm(e *entity, release, callback func()) error {
	err := callBuiltin(c, c.Registry.Builtin.Confirm, e.Handle, struct{}{})
	if err == nil && !c.replaying() {
		c.confirmations = append(c.confirmations, confirmation{entity: e, release: release, callback: callback})
	}
	return err
}

// stampConfirmations notes that the calls made so far have left in this step's commit.
func (c *Client) stampConfirmations() {
	for i := range c.confirmations {
		c.confirmations[i].stamp = cmp.Or(c.confirmations[i].stamp, c.clock.Steps)
	}
}

// endConfirmations ends the waits for the commits up to seen, and those whose entity has gone.
func (c *Client) endConfirmations(seen components.Tick) {
	var over []confirmation
	c.confirmations = slices.DeleteFunc(c.confirmations, func(w confirmation) bool {
		if !w.entity.Dead && (w.stamp == 0 || w.stamp > seen) {
			return false
		}
		over = append(over, w)
		return true
	})
	for _, w := range over {
		if w.release != nil {
			w.release()
		}
		if w.callback != nil {
			c.later(func() { c.Notify("The answer to a request", w.callback) })
		}
	}
}

// Assume leaves a value to the client's game until the server has handled the calls made so far.
// It reports whether the game should now set the value, which it should not in a replayed step.
func (c *Client) Assume(e *core.Entity, v *core.Value) (bool, error) {
	err := c.assume(c.record(e), v, nil)
	return err == nil && !c.replaying(), err
}

func (c *Client) assume(e *entity, v *core.Value, callback func()) error {
	o := e.override(v)
	err := c.confirm(e, func() {
		o.assumed--
		if e.Value(v.Component) == v {
			c.refresh(e, v)
		}
		if e.predicts(v.Component) {
			e.prediction.stale = true
		}
	}, callback)
	if err == nil && !c.replaying() {
		o.assumed++
	}
	return err
}

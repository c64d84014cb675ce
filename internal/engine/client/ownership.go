package client

import (
	"fmt"

	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// RequestOwnership asks the server for an entity. Answer may be nil.
func (c *Client) RequestOwnership(e *core.Entity, answer func(granted bool)) error {
	if err := callBuiltin(c, c.Registry.Builtin.Own, e.Handle, true); err != nil || answer == nil {
		return err
	}
	return c.confirm(c.record(e), nil, func() { answer(!e.Dead && e.OwnedBy(c.id)) })
}

// ReleaseOwnership hands an entity to the server, with what the client has written so far.
func (c *Client) ReleaseOwnership(e *core.Entity) error {
	if !e.OwnedBy(c.id) {
		return fmt.Errorf("replica: entity %d belongs to %v, so this client cannot release it", e.ID, e.Owner)
	}
	return c.giveUp(c.record(e), c.Registry.Builtin.Own, func(v *core.Value) bool { return v.OwnerWrites })
}

// TakeControl asks for control of a shared entity, whose Transform is the game's at once. Answer may be nil.
func (c *Client) TakeControl(e *core.Entity, answer func(won bool)) error {
	if err := callBuiltin(c, c.Registry.Builtin.Hold, e.Handle, true); err != nil {
		return err
	}
	return c.assume(c.record(e), e.Values[0], func() {
		if answer != nil {
			answer(!e.Dead && e.Holder == c.id)
		}
	})
}

// ReleaseControl ends control of a shared entity that the client holds or has asked for.
func (c *Client) ReleaseControl(shared *core.Entity) error {
	e, transform := c.record(shared), shared.Values[0]
	if e.Holder != c.id && !e.assumed(transform) {
		return fmt.Errorf("replica: this client does not hold entity %d, so it cannot release it", e.ID)
	}
	// While the client is still asking, its moves have not left as writes.
	if e.assumed(transform) {
		if encoded := c.Encode(shared, transform); encoded != nil {
			if err := callBuiltin(c, c.Registry.Builtin.Place, e.Handle, encoded.Bytes); err != nil {
				return err
			}
		}
	}
	return c.giveUp(e, c.Registry.Builtin.Hold, (*core.Value).IsTransform)
}

// giveUp calls a method with false, and makes the affected values as they are now the client's last writes.
func (c *Client) giveUp(e *entity, method *registry.Method, affected func(*core.Value) bool) error {
	if err := callBuiltin(c, method, e.Handle, false); err != nil || c.replaying() {
		return err
	}
	var frozen []*override
	thaw := func() {
		for _, o := range frozen {
			o.frozen--
		}
	}
	if err := c.confirm(e, thaw, nil); err != nil {
		return err
	}
	for _, v := range e.Values {
		if affected(v) {
			o := e.override(v)
			if e.Writer(v) == c.id {
				c.takeWrite(e, o)
			}
			o.frozen++
			frozen = append(frozen, o)
		}
	}
	return nil
}

// Controls reports whether the game may write an entity's Transform on this client.
func (c *Client) Controls(e *core.Entity) bool {
	return e.Writer(e.Values[0]) == c.id || c.record(e).assumed(e.Values[0])
}

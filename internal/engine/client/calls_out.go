package client

import (
	"log/slog"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// Call makes a server, client or multicast call on an entity. Only a server call leaves the client.
func (c *Client) Call(d *core.Draft) error {
	e, err := d.Entity()
	if e == nil {
		return err
	}
	switch m := d.Method; m.Kind {
	case manifest.Server:
		if err := d.CheckOwner(e); err != nil {
			return err
		}
		return c.SendToServer(d, e)
	case manifest.Multicast:
		if !c.warnedOfMulticast.Has(m.Index) {
			c.warnedOfMulticast.Add(m.Index)
			c.Log.Warn("a client's multicast runs only on that client (use rpc.Relay to reach others)", slog.String("method", m.Name))
		}
		return d.RunHere(e, false)
	default:
		return d.RunHere(e, true)
	}
}

// Relay makes a call that the server passes on to a target.
func (c *Client) Relay(d *core.Draft, to wire.Target) error {
	e, err := d.Entity()
	if e == nil {
		return err
	}
	if err := d.CheckTarget(e, to); err != nil {
		return err
	}
	if err := d.CheckOwner(e); err != nil {
		return err
	}
	c.sender.item = wire.AppendTarget(c.sender.item[:0], to)
	prefixed := *d
	prefixed.Args = c.Outbox.Prefix(c.sender.item, d.Args)
	d.Args = prefixed.Args[len(c.sender.item):]
	if !d.Method.Reliable && len(prefixed.Args) > wire.MaxUnreliableArgs {
		return d.CheckSize(len(prefixed.Args))
	}
	if err := c.SendToServer(&prefixed, e); err != nil || to.Audience != wire.ToAll {
		return err
	}
	return d.RunHere(e, false)
}

// SendToServer queues a call, on an entity or with nil on none.
func (c *Client) SendToServer(d *core.Draft, e *core.Entity) error {
	switch {
	case c.session.Ended() != nil:
		return d.Drop(e, netsys.DropNotReady, "the client is not connected")
	case c.matchEnding:
		return d.Drop(e, netsys.DropMatchEnded, "the match is over")
	case c.phase != ready && !d.Method.Builtin:
		return d.Drop(e, netsys.DropNotReady, "the client is still loading (call from OnJoin or later)")
	case d.Method.Wire == manifest.None:
		return d.Drop(e, netsys.DropUnknownMethod, "the server's build does not have the method")
	}
	d.Push(e, callqueue.Call{Args: d.Args})
	return nil
}

// callBuiltin makes one of the engine's own calls.
func callBuiltin[T any](c *Client, m *registry.Method, on ecs.Entity, args T) error {
	d := core.NewDraft(c.State, c.Method(m), on, args)
	switch {
	case d.Void:
		return d.Err
	case m.OnEntity:
		return c.Call(&d)
	default:
		return c.SendToServer(&d, nil)
	}
}

// RequestGroup asks the server to let the client receive a group, or to stop.
func (c *Client) RequestGroup(group uint32, on bool) error {
	return callBuiltin(c, c.Registry.Builtin.Subscribe, ecs.Entity{}, registry.Subscription{Group: group, On: on})
}

// discardCalls drops the queued calls when the connection has ended.
func (c *Client) discardCalls() {
	for _, q := range c.Outbox.Drain() {
		call := c.Recall(q)
		_ = call.Drop(q.Entity, netsys.DropNotReady, "the connection ended before it could leave")
	}
}

// discardOldScene drops the queued calls, but for those that outlast a scene.
func (c *Client) discardOldScene() {
	var kept []core.RPC
	for _, q := range c.Outbox.Drain() {
		if call := c.Recall(q); call.Method.OutlastsScene() {
			kept = append(kept, call)
		} else {
			_ = call.Drop(q.Entity, netsys.DropOldEpoch, core.MadeInOldScene)
		}
	}
	for _, call := range kept {
		call.Push(nil, callqueue.Call{Args: call.Args})
	}
}

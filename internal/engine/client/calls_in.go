package client

import (
	"cmp"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// takeCalls runs the calls of a frame, and returns how many it held. A call that cannot run is
// counted and the rest go on; only a section that does not parse is an error.
func (c *Client) takeCalls(f *session.Frame) (calls int, err error) {
	if len(f.Sections[wire.Calls]) == 0 {
		return 0, nil
	}
	// An entity that came after the frame was sent is a later life of the one that was called.
	d := c.NewDelivery(f.Commit, f.Stamp)
	r := wire.ReadCalls(f.Sections[wire.Calls])
	for r.Next(&d.Span) {
		calls += d.Span.Count
		if c.Registry.HasViewTime {
			c.runOrDefer(&d, f)
		} else {
			c.runSpan(&d, f.Stamp)
		}
	}
	return calls, core.BadSection("calls", r.Err())
}

func (c *Client) runSpan(d *core.Delivery, stamp components.Tick) {
	if !d.Begin(d.Span.Origin, cmp.Or(d.Span.Made, stamp)) || !allowSpan(d, stamp < c.sceneAt) {
		return
	}
	for d.Span.Count > 0 {
		if !d.RunBatch(&c.batch) && d.Pop() {
			c.runCall(d)
		}
	}
}

// allowSpan makes the checks that hold for every call of a span, and drops the span if one fails.
func allowSpan(d *core.Delivery, oldScene bool) bool {
	switch {
	case d.Method.Kind == manifest.Server:
		d.DropWrongWay()
	case oldScene:
		d.DropSpan(netsys.DropOldEpoch, core.MadeInOldScene)
	case !d.HasHandler() && d.Method.Kind != manifest.Request:
		d.DropUnhandled()
	default:
		return true
	}
	return false
}

func (c *Client) runCall(d *core.Delivery) {
	if d.Entity != nil && d.CheckComponent(d.Entity) != nil {
		return
	}
	d.LogDebug(d.Entity)
	if d.Method.Kind != manifest.Request {
		d.Run()
		return
	}
	id, isQuestion := d.TakeTurn()
	if !isQuestion || !d.Decodes(d.Method.Args, d.Args) {
		return
	}
	d.Question(id, func(reply *core.Draft) {
		_ = c.SendToServer(reply, nil) // a failure has been counted, and the server times out
	}).Answer(d.Call, d.Args)
}

package client

import (
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/timeline"
)

// sample adds the state that has just been received to an interpolated entity's motion, and shows
// it to the game.
func (c *Client) sample(e *entity, moved bool) {
	if !e.Kind.Interpolated || e.Dead {
		return
	}
	transform := e.Values[0]
	sample := timeline.Sample{Time: timeline.At(e.Tick)}
	if moved {
		_, _ = transform.Codec.Decode(transform.Bytes, unsafe.Pointer(&sample.Transform))
	} else {
		sample.Transform = e.motion.Newest()
	}
	if v := e.Value(c.Registry.Builtin.Teleports); v != nil {
		sample.Teleports = v.Bytes[0]
	}
	// Samples from while the client controlled the entity would play its own moves back to it.
	controlled := c.locallyControlled(e, transform)
	if controlled || e.wasControlled {
		e.motion.Clear()
	}
	e.wasControlled = controlled
	if !controlled {
		*e.Transform = sample.Transform
	}
	e.motion.Add(sample, c.clock.View)
}

// showNewest puts every interpolated entity where the server last had it, for handlers to see.
func (c *Client) showNewest() { c.show((*timeline.Motion).Newest) }

// showView puts every interpolated entity where it was at the time of the client's view.
func (c *Client) showView() {
	c.show(func(m *timeline.Motion) components.Transform { return m.At(c.clock.View) })
}

func (c *Client) show(at func(*timeline.Motion) components.Transform) {
	for _, e := range c.slots.All {
		if e != nil && e.Kind.Interpolated && !c.locallyControlled(e, e.Values[0]) {
			*e.Transform = at(&e.motion)
		}
	}
}

package client

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
)

// sampling is the client's state of interpolation.
type sampling struct {
	// schedule is the server's, from its welcome.
	schedule timeline.Schedule
	// lastSeq is the server's newest datagram, and lastStamp its tick. lostAt is the last tick at which one was found missing.
	lastSeq           uint32
	lastStamp, lostAt components.Tick
	// inDatagram is set while a datagram's records are applied.
	inDatagram bool
	// blenders makes a series for each component that the game interpolates.
	blenders map[*registry.Component]func(*core.Value) blend
	// apart leaves out static entities, so that they cost nothing. It keeps dead ones until apartDied asks for a sweep.
	apart     []*entity
	apartDied bool
	shown     shown
}

func (c *Client) noteLoss(f *session.Frame) {
	if f.Commit {
		return
	}
	// A missing datagram may yet come, and an early one comes again.
	if f.Seq != c.lastSeq+1 || f.Early {
		c.moves.history.deepen()
	}
	if f.Seq <= c.lastSeq {
		return
	}
	if f.Seq > c.lastSeq+1 {
		c.lostAt = f.Stamp
	}
	c.lastSeq, c.lastStamp = f.Seq, f.Stamp
}

// viewOf returns the time at which an entity is shown, which for a kind with a low update rate is before the view's.
func (c *Client) viewOf(e *entity) timeline.Time { return c.schedule.View(e.Kind.Index, c.clock.View) }

// delayOf returns how many ticks behind the view an entity is shown, or will be once it has spawned.
func (c *Client) delayOf(id components.NetID) components.Tick {
	if u := c.unborn[id]; u != nil {
		return components.Tick(c.schedule.Delay(u.kind.Index))
	}
	return components.Tick(c.schedule.Delay(c.Find(id).Kind.Index))
}

func (c *Client) doubt(e *entity) timeline.Doubt {
	d := timeline.Doubt{Lost: timeline.At(c.lostAt), Interval: c.schedule.Interval(e.Kind.Index)}
	// The owner of a predicted entity hears of it in every send tick, so its records are never overdue.
	d.Overdue = c.inDatagram && c.schedule.Between(e.Kind.Index, e.Tick) && e.prediction == nil
	if e.wasShown { // a late spawn has not been seen to wait
		d.View = c.viewOf(e)
	}
	// A commit between two sends comes before any datagram could show that the last send was lost.
	if send := c.schedule.SendInterval(); !timeline.Due(e.Tick, send) && c.lastStamp < timeline.DueBefore(timeline.At(e.Tick), send) {
		d.Lost = timeline.At(e.Tick)
	}
	return d
}

// sample adds the state that has just been received to an entity's series, and shows it to the game.
func (c *Client) sample(e *entity, moved core.Parts) {
	if len(c.blenders) > 0 && !e.Dead {
		c.sampleComponents(e)
	}
	c.listApart(e)
	if !e.Kind.Interpolated || e.Dead {
		return
	}
	// Samples from while the client controlled the entity would play its own moves back to it.
	controlled := c.controlsTransform(e)
	if controlled || e.wasControlled {
		e.Motion.Clear()
		if e.Rig != nil {
			e.Rig.Motion.Clear()
		}
	}
	e.wasControlled = controlled
	c.Sample(&e.Entity, e.Tick, moved, c.doubt(e), c.keepFrom(e))
	if !controlled {
		*e.Transform = e.Motion.Newest().Value.Transform
	}
}

// keepFrom returns the earliest time at which an entity's pose may still be asked for.
func (c *Client) keepFrom(e *entity) timeline.Time {
	from := c.viewOf(e) - timeline.Fraction
	if c.Registry.Builtin.Attachment != nil {
		from -= timeline.Time(timeline.History(c.World.TickRate())) * timeline.Fraction // a replay looks back at parents
	}
	return from
}

// sampleLate takes the motion from a record that a later one has overtaken.
func (c *Client) sampleLate(e *entity, body []byte, tick components.Tick) {
	if e.Motion.Empty() || tick <= e.whole.tick || timeline.At(tick) < c.viewOf(e) {
		return
	}
	updates, _, ok := c.splitRecord(e, body)
	if !ok {
		return
	}
	decode := func(component *registry.Component, into unsafe.Pointer) {
		for _, u := range updates {
			if u.value.Component == component {
				_, _ = component.Parts[u.part].Decode(u.bytes, into)
			}
		}
	}
	builtin := &c.Registry.Builtin
	e.Motion.Insert(timeline.At(tick), func(p *timeline.Pose) {
		decode(e.Kind.Transform, unsafe.Pointer(&p.Transform))
		decode(builtin.Teleports, unsafe.Pointer(&p.Teleports))
	})
	if e.Rig != nil {
		e.Rig.Motion.Insert(timeline.At(tick), func(p *timeline.Pose) {
			a := registry.Attachment{Parent: p.Parent, Position: p.Position, Rotation: p.Rotation}
			decode(builtin.Attachment, unsafe.Pointer(&a))
			decode(builtin.Teleports, unsafe.Pointer(&p.Teleports))
			p.Parent, p.Position, p.Rotation = a.Parent, a.Position, a.Rotation
		})
	}
}

// applyCorners fills in the samples at which riders changed course, in case their records were lost.
func (c *Client) applyCorners(f *session.Frame) error {
	var corner wire.Corner
	r, component := wire.ReadCorners(f.Sections[wire.Corners]), c.Registry.Builtin.Attachment
	for r.Next(&corner) {
		if component == nil || !component.Codec.Valid(corner.Attachment) {
			return fmt.Errorf("the earlier pose of entity %d does not decode", corner.ID)
		}
		if e := c.Find(corner.ID); e != nil && e.Rig != nil {
			a := registry.Decode[registry.Attachment](component.Codec, corner.Attachment)
			e.Rig.Motion.Insert(timeline.At(f.Stamp)-timeline.At(corner.Back), func(p *timeline.Pose) {
				p.Parent, p.Position, p.Rotation = a.Parent, a.Position, a.Rotation
			})
		}
	}
	return core.BadSection("corners", r.Err())
}

// listApart adds an entity to those that may be shown other than as the server last had them.
func (c *Client) listApart(e *entity) {
	if !e.apart && (e.Kind.Interpolated || e.Kind.Attachable || len(e.has().blends) > 0) {
		e.apart, c.apart = true, append(c.apart, e)
	}
}

// showNewest gives everything that is interpolated or attached the server's last value, for handlers to see.
func (c *Client) showNewest() {
	for _, e := range c.apart {
		if e.Dead {
			continue
		}
		if !e.Motion.Empty() && !c.controlsTransform(e) {
			*e.Transform = e.Motion.Newest().Value.Transform
		} else if e.Attached() && e.ID != 0 {
			c.refresh(e, e.Values[0])
		}
		for _, b := range e.has().blends {
			if e.Value(b.value().Component) == b.value() {
				c.refresh(e, b.value())
			}
		}
	}
}

// showView gives the same things their values at the time of the client's view.
func (c *Client) showView() {
	for _, e := range c.apart {
		if e.Dead {
			continue
		}
		e.wasShown = true
		view := c.viewOf(e)
		if !e.Motion.Empty() && !c.controlsTransform(e) {
			timeline.Show(&e.Motion, view, e.Transform)
		}
		for _, b := range e.has().blends {
			if v := b.value(); v.Game != nil && !c.locallyControlled(e, v) {
				c.Notify(v.Name, func() { b.show(view, 0, v.Game) })
			}
		}
	}
	c.placeAll()
}

// placeAll puts each attached entity on its parent as that is shown.
func (c *Client) placeAll() {
	if c.Registry.Builtin.Attachment != nil {
		c.shown.client = c
		// A step of its new parent may have moved one that the view has yet to show attached, and
		// the parent that the view shows may have gone.
		for e := range c.Attachables() {
			if e.Attached() || e.Placed() {
				*e.Transform = c.shown.Placement(e).World
			}
		}
		c.PlaceAll(&c.shown)
	}
}

// shown is the [core.Viewer] for what the client shows in a step.
type shown struct{ client *Client }

// Placement implements [core.Viewer].
func (v *shown) Placement(e *core.Entity) core.Placement {
	return v.client.placement(v.client.record(e), v.client.clock.View, 0)
}

// placement returns the present for what the client controls, and otherwise some fraction of a tick after a time.
func (c *Client) placement(e *entity, view timeline.Time, fraction float32) core.Placement {
	if c.controlsTransform(e) {
		return e.Present()
	}
	return e.Past(c.schedule.View(e.Kind.Index, view), fraction)
}

func (c *Client) sweepApart() {
	if c.apartDied {
		c.apart, c.apartDied = slices.DeleteFunc(c.apart, func(e *entity) bool { return e.Dead }), false
	}
}

package client

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// What happens to an entity of an OnViewTime kind waits here until the client's view reaches its
// tick: its spawn, its calls and its despawn. Its state waits only for its spawn.

const (
	// maxDeferredBytes bounds what waits. Past it everything happens at once.
	maxDeferredBytes = 8 << 20
	// eventOverhead is about what an event takes beyond its bytes.
	eventOverhead = 96
)

type eventKind uint8

const (
	// stateEvent is a spawn or state, which the view is then made from.
	stateEvent eventKind = iota
	// callEvent is a call or a despawn, which finds the view made.
	callEvent
)

type event struct {
	kind eventKind
	id   components.NetID
	// due is the tick that the view must reach.
	due   components.Tick
	bytes int
	apply func() error
}

// unborn is an entity whose spawn waits.
type unborn struct {
	tick components.Tick
	kind *registry.Kind
	baselines
}

type deferrals struct {
	events        []event
	deferredBytes int
	// unborn has each spawn that waits, and leaving has the entities whose despawn does.
	unborn  map[components.NetID]*unborn
	leaving map[components.NetID]bool
}

// isOnViewTime reports whether an entity's calls and despawn must wait. The client's own never do.
func (c *Client) isOnViewTime(id components.NetID) bool {
	if !c.Registry.HasViewTime || c.matchEnding {
		return false
	}
	e := c.Find(id)
	return c.unborn[id] != nil || e != nil && e.Kind.OnViewTime && e.Owner != c.Self
}

// deferEntity reports whether a whole entity has been put off.
func (c *Client) deferEntity(r *wire.Entity, tick components.Tick) bool {
	if !c.Registry.HasViewTime || c.matchEnding {
		return false
	}
	// Parents come first, so neither a child nor its parent can wait to spawn.
	parent := c.parentNamedIn(r)
	if c.unborn[parent] != nil {
		c.release(func(ev *event) bool { return ev.id == parent && ev.kind == stateEvent })
	}
	if uint64(r.Kind) >= uint64(len(c.Kinds)) || !c.Registry.Kinds[r.Kind].OnViewTime {
		return false
	}
	atOnce := r.Owner == c.Self || parent != 0
	if c.leaving[r.ID] || atOnce {
		c.release(func(ev *event) bool { return ev.id == r.ID })
	}
	if c.Find(r.ID) != nil || atOnce {
		return false
	}
	if c.unborn == nil {
		c.unborn = map[components.NetID]*unborn{}
	}
	u := cmp.Or(c.unborn[r.ID], &unborn{tick: tick, kind: c.Registry.Kinds[r.Kind]})
	c.unborn[r.ID] = u
	u.restart(u.kind, r, tick)
	whole, size := *r, 0
	whole.Components = slices.Clone(r.Components)
	for i := range whole.Components {
		whole.Components[i].Bytes = slices.Clone(r.Components[i].Bytes)
		size += len(r.Components[i].Bytes)
	}
	c.add(event{stateEvent, r.ID, u.tick, size, func() error {
		delete(c.unborn, whole.ID)
		err := c.applyEntity(&whole, tick)
		if e := c.Find(whole.ID); e != nil {
			c.record(e).items = u.items
		}
		return err
	}})
	return true
}

// parentNamedIn returns the parent of a whole entity, or 0.
func (c *Client) parentNamedIn(r *wire.Entity) components.NetID {
	attachment := c.Registry.Builtin.Attachment
	for _, listed := range r.Components {
		if attachment != nil && int(listed.Index) == attachment.Index && core.Valid(attachment, listed.Bytes) {
			return registry.Decode[registry.Attachment](attachment.Codec, listed.Bytes).Parent
		}
	}
	return 0
}

// deferRecord reports whether a record has been put off until its entity's spawn.
func (c *Client) deferRecord(r wire.Record, tick components.Tick) bool {
	if len(c.unborn) == 0 || c.unborn[r.ID] == nil {
		return false
	}
	body := slices.Clone(r.Body)
	c.add(event{stateEvent, r.ID, c.unborn[r.ID].tick, len(body), func() error { return c.takeRecord(r.ID, body, tick) }})
	return true
}

// runOrDefer takes a span a call at a time, since each entity has its own time.
func (c *Client) runOrDefer(d *core.Delivery, f *session.Frame) {
	inCommit, stamp := f.Commit, f.Stamp
	for rest := d.Span; rest.Count > 0; rest.Skip(1) {
		one := rest
		one.Count = 1
		if !c.isOnViewTime(one.Entity) {
			d.Span = one
			c.runSpan(d, stamp)
			continue
		}
		one.Args = slices.Clone(one.Args[:one.Size])
		c.add(event{callEvent, one.Entity, stamp, one.Size, func() error {
			later := c.NewDelivery(inCommit, stamp)
			later.Span = one
			c.runSpan(&later, stamp)
			return nil
		}})
	}
}

func (c *Client) deferDespawn(id components.NetID, why core.DespawnReason, tick components.Tick) {
	// A child must not outstay its parent.
	if e := c.Find(id); e != nil && e.Attached() {
		c.release(func(ev *event) bool { return ev.id == id })
		c.applyDespawn(id, why)
		return
	}
	if c.leaving == nil {
		c.leaving = map[components.NetID]bool{}
	}
	c.leaving[id] = true
	c.add(event{callEvent, id, tick, 0, func() error {
		delete(c.leaving, id)
		c.applyDespawn(id, why)
		return nil
	}})
}

func (c *Client) add(ev event) {
	ev.due += c.delayOf(ev.id)
	c.events, c.deferredBytes = append(c.events, ev), c.deferredBytes+ev.bytes+eventOverhead
	if c.deferredBytes > maxDeferredBytes {
		c.releaseAll()
	}
}

// releaseDue applies the events of one kind that the view has reached.
func (c *Client) releaseDue(kind eventKind) {
	c.release(func(ev *event) bool { return ev.kind == kind && timeline.At(ev.due) <= c.clock.View })
}

func (c *Client) releaseAll() { c.release(func(*event) bool { return true }) }

func (c *Client) release(chosen func(*event) bool) {
	if len(c.events) == 0 {
		return
	}
	var due []event
	c.events = slices.DeleteFunc(c.events, func(ev event) bool {
		if !chosen(&ev) {
			return false
		}
		due, c.deferredBytes = append(due, ev), c.deferredBytes-ev.bytes-eventOverhead
		return true
	})
	for _, ev := range due {
		if ev.kind == callEvent {
			c.runCallbacks(0)
		}
		if err := ev.apply(); err != nil {
			c.session.Closef(netsys.Malformed, "entity %d: %v", ev.id, err)
		}
	}
	c.runCallbacks(0)
}

package campaign_test

import (
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
)

// A client's ecs.OnAdd and ecs.OnRemove hooks must follow the server's adds and removals.

// hookedSlots is the components that every observer gets, and that no client sets for itself.
var hookedSlots = []int{score, trail, badge, bulk}

// span is one component's stay on an entity, as far as it lies within the present tick.
type span struct {
	slot           int
	added, removed bool
	// value is its last in the tick, and owner the entity's when it was removed.
	value string
	owner components.Owner
}

// hook is a run of a client's hook. The value is empty where any will do.
type hook struct {
	added bool
	value string
}

func (h hook) String() string { return fmt.Sprintf("{added: %v, %.20x}", h.added, h.value) }

// noteSet must come before a component's value changes in the model.
func (e *entity) noteSet(slot int, value string) {
	was := e.values[slot]
	at := slices.IndexFunc(e.spans, func(s span) bool { return s.slot == slot && !s.removed })
	switch {
	case was == "" && value != "":
		e.spans = append(e.spans, span{slot: slot, added: true, value: value})
	case was != "" && value == "" && at < 0:
		e.spans = append(e.spans, span{slot: slot, removed: true, value: was, owner: e.owner})
	case value == "" && at >= 0:
		e.spans[at].removed, e.spans[at].value, e.spans[at].owner = true, was, e.owner
	case at >= 0:
		e.spans[at].value = value
	}
}

func (e *entity) lostThisTick(slot int) bool {
	return slices.ContainsFunc(e.spans, func(s span) bool { return s.slot == slot && s.removed })
}

// flicker removes and adds a component several times within a tick.
func (r *run) flicker(e *entity) {
	slot := r.rand.IntN(componentCount)
	for range 2 + r.rand.IntN(3) {
		if e.values[slot] == "" || r.chance(4) {
			r.set(e, slot, r.newValue(slot, e.values[slot]))
		} else {
			r.set(e, slot, "")
		}
	}
	r.tell("%s of entity %d flickers, and leaves %v", declared[slot].name, e.id, &e.state)
}

// expectHooks notes this tick's adds and removals, for a client that had the entity before it.
func (c *client) expectHooks(v *visit) {
	for _, s := range v.spans {
		if c.revision == 1 && s.added && s.removed {
			continue
		}
		if s.removed && reaches(s.slot, s.owner, c.id) && reaches(s.slot, v.owner, c.id) {
			c.served.allowMarks(s.value)
		}
		if s.added {
			v.hooks[s.slot] = append(v.hooks[s.slot], hook{added: true, value: s.value})
		}
		if !s.removed {
			continue
		}
		if c.revision == 1 || s.slot == badge && !s.added {
			s.value = "" // the client's is the last that it was sent
		}
		v.hooks[s.slot] = append(v.hooks[s.slot], hook{value: s.value})
	}
}

func (c *client) watchHooks(w *ecs.World) {
	for _, slot := range hookedSlots {
		declared[slot].onAdd(w, func(e ecs.Entity, value string) { c.hooked(e, slot, hook{true, value}) })
		declared[slot].onRemove(w, func(e ecs.Entity, value string) { c.hooked(e, slot, hook{false, value}) })
	}
}

func (c *client) hooked(e ecs.Entity, slot int, got hook) {
	r, v := c.r, c.replicas[replica.IDOf(c.World, e)]
	// The hooks of a spawn run before its callback. In a large world an entity's new shape may wait
	// for its part of the view, and the client then misses the shapes in between.
	if v == nil || r.large {
		return
	}
	due := v.hooks[slot]
	if len(due) == 0 || due[0].added != got.added || due[0].value != "" && due[0].value != got.value {
		r.failf("hooks: peer %d at revision %d saw %v for %s of entity %d, and was due %v", c.id, c.revision, got, declared[slot].name, v.id, due)
	}
	r.count(fmt.Sprint("a hook at revision ", c.revision))
	v.hooks[slot] = due[1:]
}

func (c *client) checkNoHookDue(v *visit) {
	for _, slot := range hookedSlots {
		c.r.check(c.r.large || len(v.hooks[slot]) == 0, "hooks: peer %d never saw %v for %s of entity %d", c.id, v.hooks[slot], declared[slot].name, v.id)
	}
}

package systems

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/spatial"
)

// Trigger is a space in which [OnTrigger] watches for colliders. It has the fields of a [Collider],
// but its Layers chooses whom it notices, and zero chooses all. It stops nothing, and no query finds it.
type Trigger struct {
	HalfSize components.Vec3
	Radius   float32
	Layers   Layers `net:"varint"`
}

// OnTrigger calls enter when an entity's [Collider] comes to touch a [Trigger], and leave when it no
// longer does. Either may be nil. It adds a system to the AfterUpdate phase, which looks once a tick.
//
// Each enter is followed by one leave. If either entity is despawned, leave runs then, while both can still be read.
func OnTrigger(w *ecs.World, enter, leave func(trigger, e ecs.Entity)) {
	t := ecs.Resource[triggers](w)
	if t.listeners == nil {
		w.AddSystem("tickwire.Triggers", t.update, ecs.In(ecs.AfterUpdate))
	}
	l := &triggerListener{enter: enter, leave: leave, goesOn: map[visit]bool{}}
	t.listeners = append(t.listeners, l)
	w.OnDespawn(func(e ecs.Entity) { l.end(func(v visit) bool { return v.trigger == e || v.entity == e }) })
}

// visit is an entity in a trigger.
type visit struct{ trigger, entity ecs.Entity }

type triggers struct {
	listeners []*triggerListener
	found     []visit
}

// update finds the visits that are under way, each trigger's in the order of NetIDs.
func (t *triggers) update(w *ecs.World) error {
	t.found = t.found[:0]
	for trigger, row := range ecs.Each2[Trigger, components.Transform](w) {
		shape, at, first := (*Collider)(row.A).shape(), row.B, len(t.found)
		p := new(Ball{Center: at.Position, Radius: shape.Reach(), Layers: row.A.Layers, Ignore: trigger}).probe(w)
		for _, b := range p.startsNear() {
			if b.Owner.mesh == nil && spatial.Touch(shape, at, b.Collider, b.Transform) && p.accepts(b) {
				t.found = append(t.found, visit{trigger, b.Owner.entity})
			}
		}
		slices.SortStableFunc(t.found[first:], func(a, b visit) int { return p.bodies.byNetID(a.entity, b.entity) })
	}
	for _, l := range t.listeners {
		l.hear(w, t.found)
	}
	return nil
}

type triggerListener struct {
	enter, leave func(trigger, e ecs.Entity)
	// open has the visits that it has been told of, oldest first.
	open []visit
	// goesOn has for each open visit whether the latest look found it.
	goesOn map[visit]bool
}

// hear tells the listener of the visits that have ended, and then of those that have begun.
func (l *triggerListener) hear(w *ecs.World, found []visit) {
	for _, v := range l.open {
		l.goesOn[v] = false
	}
	for _, v := range found {
		if _, known := l.goesOn[v]; known {
			l.goesOn[v] = true
		}
	}
	l.end(func(v visit) bool { return !l.goesOn[v] })
	for _, v := range found {
		if !l.goesOn[v] && w.Alive(v.trigger) && w.Alive(v.entity) {
			l.open, l.goesOn[v] = append(l.open, v), true
			if l.enter != nil {
				l.enter(v.trigger, v.entity)
			}
		}
	}
}

// end closes the visits that are over. The callback may despawn, and so end others, so each search starts afresh.
func (l *triggerListener) end(over func(visit) bool) {
	for i := slices.IndexFunc(l.open, over); i >= 0; i = slices.IndexFunc(l.open, over) {
		v := l.open[i]
		l.open = slices.Delete(l.open, i, i+1)
		delete(l.goesOn, v)
		if l.leave != nil {
			l.leave(v.trigger, v.entity)
		}
	}
}

package replay

import (
	"bytes"
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/engine/inspect"
)

// maxShown is how much of a value's JSON a [Divergence] quotes, in bytes.
const maxShown = 200

// Divergence is where a resimulation first differs from its recording.
type Divergence struct {
	Tick components.Tick
	// Entity is the oldest one that differs in that tick, and Kind its kind. It is 0 if only the match's end differs.
	Entity components.NetID
	Kind   string
	// Component is the entity's first that differs. It is empty if the entity differs in its life, kind, owner or holder.
	Component string
	// Recorded and Resimulated say for people how the two differ. A component is given as JSON, which may be cut short.
	Recorded, Resimulated string
}

// Error names the tick, the entity and the component.
func (d *Divergence) Error() string {
	what := "the match"
	if d.Entity != 0 {
		what = fmt.Sprintf("entity %d (%s)", d.Entity, d.Kind)
	}
	if d.Component != "" {
		what = fmt.Sprintf("component %s of %s", d.Component, what)
	}
	return fmt.Sprintf("the resimulation diverged at tick %d: %s was %s, and is now %s", d.Tick, what, d.Recorded, d.Resimulated)
}

// comparer checks a server's entities against a reader's, at the end of each tick.
type comparer struct {
	// buried has, by slot, the last entity whose death has been compared. It may keep its slot for longer.
	buried map[int]components.NetID
	seen   map[components.NetID]bool
}

func (c *comparer) compare(world inspect.World, r *Reader) (first *Divergence) {
	note := func(id components.NetID, kind string, d *Divergence) {
		if d != nil && (first == nil || id < first.Entity) {
			d.Tick, d.Entity, d.Kind, first = r.tick.Number, id, kind, d
		}
	}
	destroyed := make(map[components.NetID]*Entity, len(r.tick.Destroyed))
	for _, e := range r.tick.Destroyed {
		destroyed[e.ID] = e
	}
	clear(c.seen)
	for slot, e := range world.Slots() {
		if e.Dead() {
			if c.buried[slot] == e.ID() {
				continue
			}
			c.buried[slot] = e.ID()
		}
		c.seen[e.ID()] = true
		was, wasDead := destroyed[e.ID()]
		if !wasDead {
			was = r.Entity(e.ID())
		}
		note(e.ID(), e.Kind().Name, compareEntity(was, wasDead, e))
	}
	for _, recorded := range []map[components.NetID]*Entity{r.world.entities, destroyed} {
		for id, e := range recorded {
			if !c.seen[id] {
				note(id, e.Kind, &Divergence{Recorded: life(destroyed[id] != nil), Resimulated: absent})
			}
		}
	}
	return first
}

const absent = "absent"

func life(dead bool) string {
	if dead {
		return "destroyed"
	}
	return "alive"
}

func compareEntity(was *Entity, wasDead bool, now inspect.Entity) *Divergence {
	differ := func(format string, was, now any) *Divergence {
		return &Divergence{Recorded: fmt.Sprintf(format, was), Resimulated: fmt.Sprintf(format, now)}
	}
	switch {
	case was == nil:
		return differ("%s", absent, life(now.Dead()))
	case was.Kind != now.Kind().Name:
		return differ("a %s", was.Kind, now.Kind().Name)
	case was.Owner != now.Owner():
		return differ("owned by %v", was.Owner, now.Owner())
	case was.Creator != now.Creator():
		return differ("created by %v", was.Creator, now.Creator())
	case was.Holder != now.Holder():
		return differ("held by peer %d", was.Holder, now.Holder())
	}
	d := compareComponents(was, now)
	if d == nil && wasDead != now.Dead() {
		return differ("%s", life(wasDead), life(now.Dead()))
	}
	return d
}

// compareComponents goes by their names, since another build may number them differently.
func compareComponents(was *Entity, now inspect.Entity) *Divergence {
	nameOf := func(i int) string {
		if i == 0 {
			return was.values[0].Name() // the engine has a name for each kind's Transform
		}
		return now.Value(i).Component().Name
	}
	for i := range now.Len() {
		v, name := now.Value(i), nameOf(i)
		if old, has := was.Component(name); !has || !bytes.Equal(old.bytes, v.Bytes()) {
			return &Divergence{Component: name, Recorded: show(old), Resimulated: show(Value{newLayout(name, v.Type()), v.Bytes()})}
		}
	}
	if len(was.values) == now.Len() {
		return nil
	}
	present := map[string]bool{}
	for i := range now.Len() {
		present[nameOf(i)] = true
	}
	for _, old := range was.values {
		if !present[old.Name()] {
			return &Divergence{Component: old.Name(), Recorded: show(old), Resimulated: absent}
		}
	}
	return nil
}

func show(v Value) string {
	if v.layout == nil {
		return absent
	}
	shown, err := v.MarshalJSON()
	if err != nil {
		return fmt.Sprintf("%d bytes", v.Size())
	}
	return text.Printable(string(shown), maxShown)
}

package campaign_test

import (
	"fmt"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
)

// "One press, one act": the server never acts on more presses than were made in a tenure, and acts on
// all of those in a tenure that lasts.

// tenure is a time in which an entity keeps its owner, its scene and its connection.
type tenure struct {
	id    components.NetID
	owner components.Owner
	n     uint32
}

type pressCounts struct {
	// made and acted are by button.
	made, acted [3]int
	// shots numbers each press of Fire that was made.
	shots []uint16
}

func addPresses(counts *[3]int, in Pad) (pressed bool) {
	for i, down := range []replica.Press{in.Fire, in.Guard, in.Board} {
		if down {
			counts[i]++
			pressed = true
		}
	}
	return pressed
}

func (r *rally) startTenure(e ecs.Entity) {
	ecs.Set(r.world, e, Tenure{valueOf[Tenure](r.world, e).N + 1})
}

// pressesOf returns the counts for the tenure that a side believes an entity to be in.
func (r *rally) pressesOf(w *ecs.World, e ecs.Entity) *pressCounts {
	key := tenure{replica.IDOf(w, e), replica.OwnerOf(w, e), valueOf[Tenure](w, e).N}
	if r.presses[key] == nil {
		r.presses[key] = &pressCounts{}
	}
	return r.presses[key]
}

func (c *rider) press(e ecs.Entity, in Pad) {
	r, l := c.r, c.lives[e]
	if in.Fire {
		r.shots++
		l.shot = r.shots
		p := r.pressesOf(c.World, e)
		p.shots = append(p.shots, l.shot)
	}
	in.Shot = l.shot
	r.must(pad.Set(c.World, e, in))
	if addPresses(&r.pressesOf(c.World, e).made, in) {
		r.tell("peer %d presses %+v on entity %d for tick %d", c.ID(), in, replica.IDOf(c.World, e), c.World.Tick())
	}
	// A later input of the same tick must not undo a press. At revision 1 it does.
	if c.revision > 1 && r.chance(4) {
		in.Fire, in.Guard, in.Board = false, false, false
		r.must(pad.Set(c.World, e, in))
	}
}

func (r *rally) noteActs(s replica.Step, in Pad) {
	p := r.pressesOf(r.world, s.Entity)
	if !addPresses(&p.acted, in) {
		return
	}
	r.tell("entity %d acts on %+v", r.id(s.Entity), in)
	if s.Guessed {
		r.count("a press in a guessed step")
	}
	for i := range p.made {
		r.check(p.acted[i] <= p.made[i], "one press, one act: entity %d has acted on %v, and its owner has pressed %v", r.id(s.Entity), p.acted, p.made)
	}
	if bool(in.Fire) && p.shots[p.acted[0]-1] != in.Shot {
		r.sharedShots[in.Shot] = true
	}
}

func (c *rider) ownedOnServer() []ecs.Entity {
	w := c.r.world
	return slices.DeleteFunc(allOf(steeredKinds, w), func(e ecs.Entity) bool { return replica.OwnerOf(w, e) != components.OwnedBy(c.ID()) })
}

func (c *rider) pressOwed() string {
	for _, e := range c.ownedOnServer() {
		if p := c.r.pressesOf(c.r.world, e); c.revision > 1 && p.acted != p.made {
			return fmt.Sprintf("breaks one press, one act: it pressed %v on entity %d, which acted on %v", p.made, c.r.id(e), p.acted)
		}
	}
	return ""
}

func (r *rally) tallyPresses() {
	for _, c := range r.connected() {
		feature := "a press that acted once"
		if c.revision == 1 {
			feature = "a press at revision 1"
		}
		for _, e := range c.ownedOnServer() {
			for _, n := range r.pressesOf(r.world, e).acted {
				r.counts[feature] += n
			}
		}
	}
	for key, p := range r.presses {
		if e, ok := replica.Resolve(r.world, key.id); ok && r.pressesOf(r.world, e) != p && p.acted != p.made {
			r.count("a press lost with its tenure")
		}
	}
}

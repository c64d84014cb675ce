package campaign_test

import (
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
)

func (c *client) act() {
	r, w, all := c.r, c.World, c.entities()
	if len(all) == 0 {
		return
	}
	e := pick(r, all)
	if mine := slices.DeleteFunc(all, func(e ecs.Entity) bool { return !c.owns(e) && !c.holds(e) }); len(mine) > 0 && r.chance(2) {
		e = pick(r, mine)
	}
	model := r.byID[replica.IDOf(w, e)]
	if c.spectator {
		r.await(model)
		c.meddle(e)
		return
	}
	switch n := r.rand.IntN(21); {
	case n < 5:
		c.callReliably(e)
	case n < 8:
		c.callUnreliably(e)
	case n < 15:
		c.write(e)
	case n < 19:
		r.tell("peer %d asks for or gives up entity %d", c.id, model.id)
		model.askedFor[c.id], model.watchedBy[c.id] = true, true
		r.await(model)
		c.askOrGiveUp(e)
	case n < 20:
		r.must(replica.JoinGroup(w, r.anyGroup()))
	default:
		group := r.anyGroup()
		r.tell("peer %d leaves group %d", c.id, group)
		r.must(replica.JoinGroup(w, leaving+group))
		r.must(replica.LeaveGroup(w, group))
	}
}

// The server has no callback for LeaveGroup. So a client first asks for the group leaving+g, which
// tells the model that its next call leaves g.
const leaving replica.Group = 100

func (r *run) anyGroup() replica.Group { return replica.Group(1 + r.rand.IntN(2)) }

func (c *client) owns(e ecs.Entity) bool { return replica.RoleOf(c.World, e) == replica.OwningClient }

func (c *client) holds(e ecs.Entity) bool {
	holder, _ := replica.HolderOf(c.World, e)
	return holder == c.ID()
}

func (c *client) askOrGiveUp(e ecs.Entity) {
	r, w := c.r, c.World
	if r.chance(2) {
		c.write(e)
	}
	switch {
	case c.holds(e):
		r.must(replica.ReleaseControl(w, e))
	case isShared(r.byID[replica.IDOf(w, e)].kind):
		r.must(replica.TakeControl(w, e, r.awaitAnswer()))
		c.move(e)
	case c.owns(e):
		r.must(replica.ReleaseOwnership(w, e))
	default:
		r.must(replica.RequestOwnership(w, e, r.awaitAnswer()))
	}
}

func (c *client) write(e ecs.Entity) {
	if c.holds(e) || c.owns(e) && kinds[relic].Is(c.World, e) {
		c.move(e)
	}
	c.writeComponent(e, pick(c.r, []int{paint, paint, mural}))
}

// writeComponent returns the value, which is empty if the client may not write the component.
func (c *client) writeComponent(e ecs.Entity, slot int) string {
	if !c.owns(e) || declared[slot].shown(c.World, e) == "" {
		return ""
	}
	key, value := write{replica.IDOf(c.World, e), slot}, c.r.newValue(slot, "")
	c.r.tell("peer %d writes %x to %s of entity %d", c.id, c.r.marks, declared[slot].name, key.id)
	c.writes[key] = append(c.writes[key], value)
	declared[slot].set(c.World, e, value)
	return value
}

func (c *client) move(e ecs.Entity) {
	x := c.r.rand.IntN(lineLength)
	c.r.tell("peer %d moves entity %d to %d", c.id, replica.IDOf(c.World, e), x)
	transformOf(c.World, e).Position.X = float32(x)
}

func (c *client) steer(w *ecs.World) error {
	for _, e := range slices.AppendSeq(slices.Collect(kinds[runner].Mine(w)), kinds[pilgrim].Mine(w)) {
		in := Stride{For: w.Tick(), From: c.ID(), Scene: uint8(c.scene)}
		if !c.r.healing {
			in.By = int8(c.r.rand.IntN(5) - 2)
		}
		c.r.must(stride.Set(w, e, in))
	}
	return nil
}

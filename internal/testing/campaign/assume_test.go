package campaign_test

import (
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// A client calls Retag and assumes that the Tag becomes the call's mark. The server may refuse.

func (c *client) retagAndAssume(e ecs.Entity, u *upcall) {
	c.r.must(retag.Call(c.World, e, u.note))
	if declared[tag].shown(c.World, e) != "" {
		c.r.must(declared[tag].assume(c.World, e, u.note.Mark.text()))
		c.replicas[u.on.id].assumed, u.on.watchedBy[c.id] = u, true
		c.r.await(u.on)
	}
}

func (r *run) retagged(k rpc.Call, n Note) error {
	e := r.arrived("Retag", k, n).on
	if e.values[tag] == "" || r.chance(3) {
		return rpc.Refuse("not now")
	}
	r.set(e, tag, n.Mark.text())
	return nil
}

// dropAssumption is for when the client loses the Tag, which takes the assumed value with it.
func (c *client) dropAssumption(e ecs.Entity) {
	if v := c.replicas[replica.IDOf(c.World, e)]; v != nil {
		v.assumed = nil
	}
}

// checkShown requires the game to see the server's value of each component, unless the client
// writes the component or has assumed it.
func (c *client) checkShown(e ecs.Entity, latest state) {
	r, v := c.r, c.replicas[replica.IDOf(c.World, e)]
	for slot := range declared {
		if (slot == paint || slot == mural) && c.owns(e) {
			continue
		}
		shown := declared[slot].shown(c.World, e)
		if u := v.assumed; slot == tag && u != nil {
			if shown == u.note.Mark.text() {
				r.count("an assumed value")
				continue
			}
			r.count("an assumption undone")
			r.check(u.handledAt != 0, "assume: peer %d's Tag of entity %d flicked back while the call travelled", c.id, v.id)
			c.checkState("assume", e, u.handledAt)
			v.assumed = nil
		}
		if shown != latest.values[slot] {
			r.failf("peer %d shows %s of entity %d as %.20x, and has received %v", c.id, declared[slot].name, v.id, shown, latest)
		}
	}
}

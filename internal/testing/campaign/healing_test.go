package campaign_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

// heal stops the actions, mends the links, and requires everyone to come to equal the model.
func (r *run) heal() {
	r.healing = true
	r.tell("the links heal")
	for _, c := range r.clients {
		mendLink(c.Client)
	}
	r.converge()
	r.writeLast()
	r.checkDrops()
	r.checkSpectators()
	r.checkForgers()
	r.ending = true
	r.check(r.match.Finish(), "convergence: the engine's digests differ, though every client equals the model")
}

func (r *run) connected() []*client {
	return slices.DeleteFunc(slices.Clone(r.clients), func(c *client) bool { return c.Disconnected() != nil })
}

// converge steps until nothing has differed for long enough that no packet can be on its way.
func (r *run) converge() {
	const calmTicks = 8
	for ticks, calm := 0, 0; calm < calmTicks; ticks++ {
		r.step()
		calm++
		if r.unsettled() != "" {
			r.check(ticks < healingTicks, "convergence: %s", r.unsettled())
			calm = 0
		}
	}
}

func (r *run) unsettled() string {
	connected := r.connected()
	switch {
	case r.open > 0:
		return "a request has not ended"
	case len(connected) != r.match.Server.Stats().Peers:
		return "the server and the clients disagree on who is there"
	}
	for _, c := range connected {
		if !c.Ready() || c.served != c.conn || !c.readyOnServer() {
			return fmt.Sprintf("peer %d is not ready", c.id)
		}
		if difference := c.difference(); difference != "" {
			return fmt.Sprintf("peer %d %s", c.id, difference)
		}
	}
	return ""
}

func (c *client) difference() string {
	switch batches := c.conn.batches; {
	case len(c.conn.due) > 0:
		return fmt.Sprint("still lacks ", c.conn.due[0])
	case c.served.inParts:
		return "has yet to be sent some of its view"
	case c.ViewProgress() != 1:
		return fmt.Sprint("has its whole view, and a progress of ", c.ViewProgress())
	case len(batches) > 0 && batches[len(batches)-1].scene == c.r.scene:
		return "made calls that never ran"
	case replica.Master(c.World) != replica.Master(c.r.world):
		return "has another master"
	}
	for _, e := range c.entities() {
		v := c.replicas[replica.IDOf(c.World, e)]
		for _, latest := range []bool{true, false} {
			if has := readState(c.World, e, latest); has != v.last() {
				return fmt.Sprintf("has entity %d (as received: %v) as\n%v\nand the model as\n%v", v.id, latest, has, v.last())
			}
		}
	}
	return ""
}

// writeLast shows that whatever an owner has been through, it can still write.
func (r *run) writeLast() {
	want := map[write]string{}
	for _, c := range r.connected() {
		for _, e := range c.entities() {
			for _, slot := range []int{paint, mural} {
				if value := c.writeComponent(e, slot); value != "" {
					want[write{replica.IDOf(c.World, e), slot}] = value
				}
			}
		}
	}
	r.converge()
	for key, value := range want {
		r.count("a last write")
		r.check(r.byID[key.id].values[key.slot] == value, "convergence: the owner's last write of entity %d was lost", key.id)
	}
}

func (r *run) checkDrops() {
	calls := r.match.Server.Stats().Calls
	for method, want := range r.drops {
		counted := calls[method].Dropped
		for why := range counted {
			r.count("a drop: " + string(why))
		}
		delete(counted, netsys.DropOldEpoch)
		r.check(maps.Equal(counted, want), "exactly once: the server counted %v for %s, and the model %v", counted, method, want)
	}
	if calls["Murmur"].Dropped[netsys.DropNoBudget] > 0 {
		r.count("a drop: no_budget")
	}
	// The model cannot count those of a connection that ended before its next batch.
	old := calls["Letter"].Dropped[netsys.DropOldEpoch]
	for _, c := range r.clients {
		old += c.Stats().Calls["Letter"].Dropped[netsys.DropOldEpoch]
	}
	for _, c := range r.connected() {
		r.count("a converged client")
		for _, v := range c.replicas {
			c.checkNoHookDue(v)
		}
		r.passOver(c.conn.batches)
	}
	r.check(old >= r.passedOver, "exactly once: %d Letters of old scenes never ran, and %d were counted", r.passedOver, old)
}

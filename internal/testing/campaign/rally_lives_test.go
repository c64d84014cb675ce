package campaign_test

import (
	"fmt"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// "One spawn", "Lifetime" and "Exactly once", for entities that are predicted or wait for the view.

func (c *rider) onSpawn(e ecs.Entity) {
	r, w := c.r, c.World
	id, origin := replica.IDOf(w, e), valueOf[Origin](w, e)
	r.tell("peer %d gains entity %d %+v", c.ID(), id, origin)
	r.check(c.lives[e] == nil, "one spawn: peer %d has a second OnSpawn for entity %d", c.ID(), id)
	r.check(id != 0 || c.revision > 1, "peer %d predicts a spawn at revision 1", c.ID())
	if id != 0 && origin != (Origin{}) && replica.RoleOf(w, e) == replica.OwningClient {
		r.count("an own spawn that was not predicted")
	}
	c.lives[e] = &life{id: id}
}

func (c *rider) onDespawn(e ecs.Entity, why replica.DespawnReason) {
	r, l, id := c.r, c.lives[e], replica.IDOf(c.World, e)
	r.tell("peer %d loses entity %d %+v: %v", c.ID(), id, valueOf[Origin](c.World, e), why)
	r.check(l != nil, "one spawn: peer %d has an OnDespawn for entity %d, with no OnSpawn or a second time", c.ID(), id)
	r.check(why != replica.Withdrawn || id == 0, "one spawn: peer %d withdraws the server's entity %d", c.ID(), id)
	if why == replica.Withdrawn {
		r.count("a withdrawn spawn")
	}
	// A rider that is not ready is clearing its replica for a new scene.
	if last := r.lastBang[id]; why == replica.Destroyed && last != 0 && c.Ready() {
		r.count("a last call before a despawn")
		r.check(l.lastBang == last, "lifetime: peer %d loses entity %d before call %d", c.ID(), id, last)
	}
	delete(c.lives, e)
}

func (c *rider) checkLives() {
	r, w := c.r, c.World
	all := allOf(rallyKinds, w)
	for _, e := range all {
		l, id, origin := c.lives[e], replica.IDOf(w, e), valueOf[Origin](w, e)
		r.check(l != nil, "one spawn: peer %d has entity %d with no OnSpawn", c.ID(), id)
		if id == 0 {
			// The server's entity must have taken this one's place, and a replay must have used this one again.
			for _, other := range all {
				r.check(other == e || r.sharedShots[origin.Shot] || valueOf[Origin](w, other) != origin || replica.OwnerOf(w, other) != replica.OwnerOf(w, e),
					"one spawn: peer %d has %+v both predicted and as entity %d (0 is a second prediction)", c.ID(), origin, replica.IDOf(w, other))
			}
			continue
		}
		found, _ := replica.Resolve(w, id)
		r.check(found == e && (l.id == 0 || l.id == id), "identity: peer %d has entity %d twice, or had it as %d", c.ID(), id, l.id)
		if l.id == 0 {
			l.id = id
			c.countConfirmation(id, origin)
		}
	}
	r.check(len(all) == len(c.lives), "one spawn: peer %d has lost an entity with no OnDespawn", c.ID())
}

func (c *rider) countConfirmation(id components.NetID, origin Origin) {
	c.r.tell("peer %d has %+v confirmed as entity %d", c.ID(), origin, id)
	c.r.count("a confirmed spawn")
	if origin.Nth > 1 {
		c.r.count("a confirmed spawn of a salvo")
	}
	if origin.Stage > 0 {
		c.r.count("a confirmed spawn of a spawn")
	}
}

type bangCall struct {
	on ecs.Entity
	n  uint32
}

func (r *rally) call(e ecs.Entity) {
	if r.chance(3) {
		r.calls++
		r.must(fizz.Call(r.world, e, r.calls))
	} else {
		r.callReliably(e)
	}
}

func (r *rally) callReliably(e ecs.Entity) uint32 {
	r.calls++
	r.tell("call %d is made on entity %d", r.calls, r.id(e))
	r.must(bang.Call(r.world, e, r.calls))
	r.bangs = append(r.bangs, bangCall{e, r.calls})
	return r.calls
}

// noteBangsDue follows a tick. A call on an entity that has despawned is checked by onDespawn.
func (r *rally) noteBangsDue() {
	for _, k := range r.bangs {
		for _, c := range r.riders {
			if r.world.Alive(k.on) && c.isServed() && replica.Observes(r.world, c.ID(), k.on) {
				c.due = append(c.due, k.n)
			}
		}
	}
	r.bangs = nil
}

func (c *rider) bangOwed() string {
	for _, n := range c.due {
		if !c.heard[n] {
			return fmt.Sprintf("breaks exactly once: call %d never ran", n)
		}
	}
	return ""
}

func (c *rider) hear(k rpc.Call, n uint32, feature string) *life {
	l := c.lives[k.Entity]
	c.r.check(l != nil, "lifetime: peer %d runs call %d outside its entity's callbacks", c.ID(), n)
	c.r.check(!c.heard[n], "at most once: peer %d runs call %d again", c.ID(), n)
	c.heard[n] = true
	if isAny(viewTimeKinds, c.World, k.Entity) && replica.RoleOf(c.World, k.Entity) != replica.OwningClient {
		c.r.count(feature)
	}
	return l
}

func (c *rider) onBang(k rpc.Call, n uint32) error {
	l := c.hear(k, n, "a reliable call on view time")
	c.r.check(n > l.lastBang, "exactly once: peer %d runs call %d after call %d on entity %d", c.ID(), n, l.lastBang, l.id)
	l.lastBang = n
	return nil
}

func (c *rider) onFizz(k rpc.Call, n uint32) error {
	c.hear(k, n, "an unreliable call on view time")
	return nil
}

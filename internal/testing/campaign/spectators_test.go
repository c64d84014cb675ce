package campaign_test

import (
	"slices"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/inspect"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

// A spectator observes everything and takes no part. The game is never told of one, so any of the
// server's callbacks that names a spectator fails in [run.peer].

// readyOnServer reports whether the server sends the client entities and calls.
func (c *client) readyOnServer() bool {
	if !c.spectator {
		return slices.Contains(c.r.readyPeers(), c.id)
	}
	p, _ := inspect.Of(c.r.world).Peer(c.ID())
	return p.Ready
}

// meddle makes a spectator try what only a player may do.
func (c *client) meddle(e ecs.Entity) {
	r, w := c.r, c.World
	r.tell("spectator %d meddles with entity %d", c.ID(), replica.IDOf(w, e))
	switch r.rand.IntN(4) {
	case 0:
		r.must(flyer.Send(w, r.newNote(false)))
	case 1:
		r.must(retag.Call(w, e, r.newNote(true)))
	case 2:
		r.must(replica.JoinGroup(w, 1))
	case 3:
		r.byID[replica.IDOf(w, e)].watchedBy[c.id] = true
		answered := r.awaitAnswer()
		r.must(replica.RequestOwnership(w, e, func(granted bool) {
			r.count("a spectator's request")
			r.check(!granted, "authority: spectator %d was given an entity", c.ID())
			answered(granted)
		}))
	}
}

func (r *run) checkSpectators() {
	if r.match.Server.Stats().Calls["Retag"].Dropped[netsys.DropWrongSide] > 0 {
		r.count("a drop: wrong_side")
	}
	for _, c := range r.connected() {
		if c.spectator {
			r.count("a converged spectator")
			r.check(len(c.replicas) == len(r.entities), "spectator %d has %d of %d entities", c.ID(), len(c.replicas), len(r.entities))
			r.check(replica.Master(r.world) != c.ID(), "spectator %d is the master", c.ID())
		}
	}
}

package campaign_test

import (
	"errors"
	"slices"
	"strconv"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

// What clients bring about reaches the model through the server's callbacks, which first check
// that the client had the right.

func (r *run) setUpServer(s *tickwire.Server) error {
	w := s.World
	r.world = w
	w.AddSystem("act", func(*ecs.World) error {
		for n := r.rand.IntN(5); n > 0 && !r.healing; n-- {
			r.actOnServer()
		}
		return nil
	})
	w.AddSystem("end of tick", r.endTick, ecs.In(ecs.Send))
	s.OnJoin(r.joined)
	s.OnLeave(r.left)
	for _, kind := range kinds {
		kind.OnOwnerChange(w, r.ownerChanged)
	}
	for _, kind := range []int{ball, idol} {
		kinds[kind].OnHolderChange(w, r.holderChanged)
		kinds[kind].ValidateMove(w, r.moved)
	}
	kinds[relic].ValidateMove(w, r.moved)
	for _, slot := range []int{paint, mural} {
		declared[slot].validate(w, func(x replica.Write[string]) error { return r.written(slot, x) })
	}
	replica.AllowGroups(w, r.askedForGroup)
	stride.Simulate(w, r.strode)
	r.handleOnServer(w)
	return nil
}

func (r *run) modelOf(handle ecs.Entity) *entity { return r.byID[replica.IDOf(r.world, handle)] }

func (r *run) peer(id components.PeerID) *client {
	at := slices.IndexFunc(r.clients, func(c *client) bool { return c.id == id })
	r.check(at >= 0 && !r.clients[at].spectator, "authority: there is no player %d", id)
	return r.clients[at]
}

func (r *run) joined(p tickwire.Peer) error {
	index, err := strconv.Atoi(p.Name)
	r.must(err)
	r.check(r.clients[index].id == 0 && !r.clients[index].spectator, "client %d joined twice, or is a spectator", index)
	r.checkIdentity(p)
	r.clients[index].id = p.ID
	r.tell("client %d is peer %d", index, p.ID)
	r.spawn(pick(r, []int{runner, pilgrim}), components.OwnedBy(p.ID))
	return nil
}

func (r *run) left(p tickwire.Peer, why *netsys.Disconnect) error {
	r.tell("peer %d leaves: %v", p.ID, why)
	r.count("a leave: " + string(why.Reason))
	r.peer(p.ID).checkReason(why)
	r.modelLeave(p.ID)
	return nil
}

func (r *run) askedForGroup(id components.PeerID, g replica.Group) bool {
	groups := r.peer(id).groups
	if g > leaving {
		if groups[g-leaving] {
			r.count("a group left")
		}
		groups[g-leaving] = false
		return false
	}
	allowed := r.chance(2)
	if allowed {
		r.count("a group by request")
		groups[g] = true
	}
	return allowed
}

func (r *run) ownerChanged(handle ecs.Entity, was, now components.Owner) {
	e := r.modelOf(handle)
	r.stir(e, "an owner")
	if e.owner == now {
		return
	}
	asker, requested := now.Peer()
	if requested {
		r.count("an owner by request")
	} else {
		r.count("a release of ownership")
		asker, _ = was.Peer()
	}
	r.check(was == e.owner && e.askedFor[asker] && e.kind <= relic, "authority: entity %d went from %v to %v", e.id, was, now)
	e.owner = now
}

func (r *run) holderChanged(handle ecs.Entity, was, now components.PeerID) {
	e := r.modelOf(handle)
	r.check(now == 0 || e.holder == 0 && e.askedFor[now], "authority: entity %d went from holder %d to %d", e.id, was, now)
	r.stir(e, "a holder")
	e.holder = now
}

var errRefused = errors.New("not this one")

func (r *run) moved(x replica.Write[components.Transform]) error {
	e := r.modelOf(x.Entity)
	r.stir(e, "a client's write")
	if isShared(e.kind) {
		r.count("a move by a holder")
		r.check(e.holder == x.From, "authority: peer %d moved entity %d, which is %v", x.From, e.id, e.state)
	} else {
		r.count("a move by an owner")
		r.check(e.owner == components.OwnedBy(x.From), "authority: peer %d moved entity %d, which is %v", x.From, e.id, e.state)
	}
	r.check(int(x.Was.Position.X) == e.x, "authority: peer %d undid the server's move of entity %d", x.From, e.id)
	if r.chance(8) {
		return errRefused
	}
	e.x = int(x.Now.Position.X)
	return nil
}

func (r *run) written(slot int, x replica.Write[string]) error {
	e, name := r.modelOf(x.Entity), declared[slot].name
	r.stir(e, "a client's write")
	r.check(e.owner == components.OwnedBy(x.From), "authority: peer %d wrote %s of entity %d, which is %v", x.From, name, e.id, e.state)
	r.check(x.Was == e.values[slot], "authority: peer %d undid the server's write of %s of entity %d", x.From, name, e.id)
	writes := r.peer(x.From).writes
	at := slices.Index(writes[write{e.id, slot}], x.Now)
	r.check(at >= 0, "peer %d never wrote this %s of entity %d, or has had a later one taken", x.From, name, e.id)
	writes[write{e.id, slot}] = writes[write{e.id, slot}][at:]
	if !r.healing && r.chance(8) {
		r.count("a refused write")
		return errRefused
	}
	r.count("a write of " + name)
	e.values[slot] = x.Now
	return nil
}

func (r *run) strode(s replica.Step, in Stride) {
	e := r.modelOf(s.Entity)
	r.check(s.Tick == r.world.Tick() && s.Tick > e.lastInput, "entity %d was stepped for tick %d after tick %d", e.id, s.Tick, e.lastInput)
	e.lastInput = s.Tick
	if s.Guessed {
		r.count("a guessed input")
	} else {
		r.count("an input")
		r.check(in.For == s.Tick, "the input of entity %d for tick %d was applied now", e.id, in.For)
	}
	r.check(in == Stride{} || e.owner == components.OwnedBy(in.From), "authority: peer %d steered entity %d of %v", in.From, e.id, e.owner)
	r.check(in == Stride{} || int(in.Scene) == r.scene, "an input of scene %d steered entity %d in scene %d", in.Scene, e.id, r.scene)
	if e.bornIn < r.scene && !s.Guessed {
		r.count("an input for an entity of an earlier scene")
	}
	e.x = onLine(e.x + int(in.By))
	takeStride(s, in)
}

func takeStride(s replica.Step, in Stride) {
	at := &transformOf(s.World, s.Entity).Position
	at.X = float32(onLine(int(at.X) + int(in.By)))
}

// endTick runs after the engine has sent the tick's output.
func (r *run) endTick(w *ecs.World) error {
	r.checkNoneAwaited()
	r.stirLate()
	alive := 0
	for _, e := range r.entities {
		if e.dead {
			continue
		}
		alive++
		r.check(w.Alive(e.handle), "entity %d is gone from the server", e.id)
		r.check(replica.Asleep(w, e.handle) == e.asleep, "entity %d should be asleep: %v", e.id, e.asleep)
		if has := readState(w, e.handle, false); has != e.state {
			r.failf("the server's entity %d is %v, and the model's %v", e.id, has, e.state)
		}
	}
	r.check(alive == w.Len(), "the server has %d entities and the model %d", w.Len(), alive)
	for _, c := range r.clients {
		if c.readyOnServer() {
			r.expectTick(c)
		} else if c.served != nil {
			c.served.clearView()
		}
		for _, conn := range c.connections {
			r.checkSecrecy(c, conn)
		}
	}
	for _, k := range r.outbox {
		k.sentInTick = w.Tick()
	}
	r.outbox, r.lastSent = nil, w.Tick()
	for _, e := range r.entities {
		e.spans = nil
	}
	r.buryTheDead()
	return nil
}

func (r *run) checkSecrecy(c *client, conn *connection) {
	for m := range marksIn(string(conn.sent)) {
		r.count("a mark on the wire")
		k := conn.mayRun[m]
		waited := k != nil && c.revision > 1 && k.sentInTick+r.sendInterval > r.world.Tick()
		r.check(conn.mayHear[m] || waited, "secrecy: mark %x was sent to peer %d", m.serial(), c.id)
	}
	conn.sent = conn.sent[:0]
	clear(conn.mayHear)
}

func (r *run) readyPeers() (ready []components.PeerID) {
	for _, p := range r.match.Server.Peers() {
		if p.Ready {
			ready = append(ready, p.ID)
		}
	}
	return ready
}

package campaign_test

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

type client struct {
	*matchtest.Client
	r *run
	// id is 0 until the server has seen it join, or a spectator has been welcomed.
	id       components.PeerID
	groups   map[replica.Group]bool
	scene    int
	revision int
	// forger is set if its token is one that Auth refuses.
	spectator, forger bool
	// viewpoint, if set, is the entity that it observes from.
	viewpoint *entity
	// conn is the client's connection, and served the newest on which the server has sent.
	conn, served *connection
	connections  []*connection
	// replicas is the entities between their spawn and despawn callbacks.
	replicas map[components.NetID]*visit
	// writes is what it has written to each component, from the last that the server took.
	writes         map[write][]string
	kicked, closed bool
	// calling is set during a relay's Call, and ranLocally counts what ran inside it.
	calling    bool
	ranLocally int
}

type write struct {
	id   components.NetID
	slot int
}

func (c *client) setUp(engine *tickwire.Client) error {
	r, w := c.r, engine.World
	if c.spectator {
		c.id = engine.ID()
	}
	c.watchHooks(w)
	declared[tag].onRemove(w, func(e ecs.Entity, _ string) { c.dropAssumption(e) })
	for _, kind := range kinds {
		kind.OnSpawn(w, c.spawned)
		kind.OnDespawn(w, c.despawned)
		kind.OnOwnerChange(w, func(e ecs.Entity, _, _ components.Owner) { c.changed("owner", e) })
		kind.OnHolderChange(w, func(e ecs.Entity, _, _ components.PeerID) { c.changed("holder", e) })
	}
	for _, component := range declared {
		component.onChange(w, func(e ecs.Entity) { c.changed(component.name, e) })
	}
	for method, handle := range map[string]func(*ecs.World, func(rpc.Call, Note) error){
		"Shout": shout.Handle, "Murmur": murmur.Handle, "Gossip": gossip.Handle, "Engrave": engrave.Handle, "Tell": tell.Handle,
		"Hint": hint.Handle, "Pass": pass.Handle, "Toss": toss.Handle, "Pin": pin.Handle, "Letter": letter.Handle, "Flyer": flyer.Handle,
	} {
		handle(w, func(k rpc.Call, n Note) error { c.called(method, k, n); return nil })
	}
	riddle.Handle(w, func(k rpc.Call, n Note) (Note, error) {
		c.called("Riddle", k, n)
		return r.answer(n), nil
	})
	stride.Simulate(w, func(s replica.Step, in Stride) {
		if takeStride(s, in); s.Replay {
			r.count("a replayed input")
		}
	})
	w.AddSystem("steer", c.steer)
	engine.OnLoad(c.load)
	engine.OnResume(func() error { r.count("a resume"); return nil })
	engine.OnDisconnect(c.checkReason)
	return nil
}

func (c *client) load(scene string, done func()) {
	c.scene = len(scene)
	if c.scene > 0 {
		c.r.count("a later scene")
	}
	if c.r.chance(3) {
		c.r.after(10, done)
	} else {
		done()
	}
}

func (c *client) checkReason(why *netsys.Disconnect) {
	switch why.Reason {
	case netsys.TimedOut, netsys.TooSlow, netsys.LinkFailed, netsys.MatchEnded:
	case netsys.Kicked:
		c.r.check(c.kicked, "peer %d was not kicked: %v", c.id, why)
	case netsys.Left:
		c.r.check(c.closed, "peer %d did not leave: %v", c.id, why)
	default:
		resumed := len(c.connections) > 1 && (why.Reason == netsys.Replaced || why.Reason == netsys.Unauthorized && strings.Contains(why.Detail, "resume"))
		c.r.check(resumed || c.refusedByAuth(why), "peer %d was sent away: %v", c.id, why)
	}
}

// take removes the next event, which must be the one that has happened. One tick's despawns come in any order.
func (c *client) take(what string, id uint32, is func(event) bool) event {
	due := c.conn.due
	for i, e := range due {
		if is(e) {
			c.conn.due = slices.Delete(due, i, i+1)
			return e
		}
		if e.despawn == nil || what != "the despawn" {
			break
		}
	}
	c.r.failf("exactly once, lifetime: peer %d saw %s of %d (%#[3]x), and was due %v", c.id, what, id, due[:min(len(due), 4)])
	return event{}
}

func (c *client) spawned(e ecs.Entity) {
	id := replica.IDOf(c.World, e)
	c.r.count("a spawn")
	c.replicas[id] = c.take("the spawn", uint32(id), func(e event) bool { return e.spawn != nil && e.spawn.id == id }).spawn
	c.checkLabel(e, c.replicas[id].entity)
	c.checkState("whole entity", e, 0)
}

func (c *client) despawned(e ecs.Entity, why replica.DespawnReason) {
	id := replica.IDOf(c.World, e)
	defer delete(c.replicas, id)
	if c.r.count("a despawn: " + why.String()); why == replica.Disconnected {
		c.r.check(c.Disconnected() != nil, "peer %d lost entity %d while connected", c.id, id)
		return
	}
	gone := c.take("the despawn", uint32(id), func(e event) bool { return e.despawn == c.replicas[id] && e.why == why })
	c.checkNoHookDue(gone.despawn)
	if gone.final {
		c.checkState("final state", e, gone.tick)
		if gone.despawn.since == gone.tick {
			c.r.count("a short life")
		}
	}
}

func (c *client) changed(what string, e ecs.Entity) {
	c.r.count("a change of " + what)
	c.checkState("whole entity", e, 0)
}

func (c *client) called(method string, k rpc.Call, n Note) {
	r := c.r
	if c.calling {
		c.ranLocally++
		return
	}
	r.count(method + " on a client")
	made := c.conn.mayRun[n.Mark]
	delete(c.conn.mayRun, n.Mark)
	var from components.Tick
	if made == nil {
		e := c.take(method, n.Mark.serial(), func(e event) bool { return e.call != nil && e.call.note.Mark == n.Mark })
		made, from = e.call, e.tick
	}
	r.check(made.method == method && made.from == k.From && bytes.Equal(made.note.Padding, n.Padding) && made.on == nil == k.Entity.IsZero(),
		"peer %d got %s %x from %d, which was made as %s by %d", c.id, method, n.Mark.serial(), k.From, made.method, made.from)
	if made.on != nil {
		r.check(replica.IDOf(c.World, k.Entity) == made.on.id, "identity: %s %x ran on another entity than %d", method, n.Mark.serial(), made.on.id)
		c.checkState("state before call", k.Entity, from)
	}
}

// checkState finds the client's state of an entity among those that the server had for it, from
// the given tick on and no older than the last that was found.
func (c *client) checkState(promise string, e ecs.Entity, from components.Tick) state {
	id := replica.IDOf(c.World, e)
	v := c.replicas[id]
	if v == nil {
		c.r.failf("lifetime: peer %d has entity %d outside its spawn and despawn callbacks", c.id, id)
		return state{}
	}
	start, has := max(v.reached, int(from)-int(v.since)), readState(c.World, e, true)
	at := slices.Index(v.states[start:], has)
	if at < 0 {
		c.r.failf("%s: peer %d has entity %d as\n%v\nand from tick %d on the server had\n%v",
			promise, c.id, id, has, int(v.since)+start, slices.Compact(slices.Clone(v.states[start:])))
	}
	v.reached = start + at
	if has != v.last() {
		c.r.count("a state that lags")
	}
	if len(has.values[bulk]) > netsys.MaxDatagram {
		c.r.count("an entity larger than a datagram")
	}
	return has
}

// entities returns the client's in an order that is the same in every run.
func (c *client) entities() (all []ecs.Entity) {
	for _, kind := range kinds {
		all = slices.AppendSeq(all, kind.All(c.World))
	}
	return all
}

func (c *client) checkReplica() {
	c.checkProgress()
	all := c.entities()
	c.r.check(len(all) == len(c.replicas), "lifetime: peer %d has %d entities, and its callbacks say %d", c.id, len(all), len(c.replicas))
	for _, e := range all {
		c.checkShown(e, c.checkState("whole entity", e, 0))
	}
}

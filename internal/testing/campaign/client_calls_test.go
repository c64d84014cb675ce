package campaign_test

import (
	"bytes"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// A client's reliable calls go in batches, each behind a Letter. When the Letter arrives, the model
// says which of the calls must run next and which the server must drop, and why.

type batch struct {
	herald mark
	calls  []*upcall
	conn   *connection
	// scene is the one that the client was in.
	scene int
}

// upcall is a call that a client has made.
type upcall struct {
	method string
	note   Note
	on     *entity
	from   components.PeerID
	target int
	chosen []components.PeerID
	// handledAt is the tick in which the server ran or dropped a reliable call.
	handledAt components.Tick
}

const (
	toAll = iota
	toAllViaServer
	toOthers
	toAllButOwner
	toOwner
	toMaster
	toChosen
)

var targetNames = [...]string{"all", "all via the server", "others", "all but the owner", "the owner", "the master", "chosen peers"}

func (u *upcall) engineTarget() rpc.Target {
	return []rpc.Target{rpc.All, rpc.AllViaServer, rpc.Others, rpc.AllButOwner, rpc.Owner, rpc.Master, rpc.Peers(u.chosen...)}[u.target]
}

// upward is the model of what clients have sent.
type upward struct {
	heralds map[mark]*batch
	// awaited is the calls that must run next, and loose the unreliable ones that have not run.
	awaited []*upcall
	loose   map[mark]*upcall
	// drops is what the server must have counted, by method, and passedOver the batches of old scenes.
	drops      map[string]map[netsys.Drop]uint64
	passedOver uint64
	// replies is the one given to each question, and open the callbacks that have yet to run.
	replies map[mark]mark
	open    int
}

func newUpward() upward {
	return upward{
		heralds: map[mark]*batch{}, loose: map[mark]*upcall{}, replies: map[mark]mark{},
		drops: map[string]map[netsys.Drop]uint64{"Command": {}, "Plead": {}},
	}
}

func (c *client) callReliably(e ecs.Entity) {
	r := c.r
	b := &batch{herald: r.newMark(), conn: c.conn, scene: c.scene}
	r.heralds[b.herald], c.conn.batches = b, append(c.conn.batches, b)
	r.must(letter.Send(c.World, Note{Mark: b.herald}))
	for range 1 + r.rand.IntN(3) {
		methods := []string{"Plead", "Pass", "Pass", "Riddle", "Retag"}
		if c.owns(e) {
			methods = append(methods, "Command", "Command", "Pin", "Pin")
		}
		b.calls = append(b.calls, c.call(pick(r, methods), e, r.newNote(true)))
		if r.chance(2) {
			e = pick(r, c.entities())
		}
	}
}

func (c *client) callUnreliably(e ecs.Entity) {
	method := pick(c.r, []string{"Toss", "Flyer"})
	if c.owns(e) && c.r.chance(2) {
		method = "Twitch"
	}
	u := c.call(method, e, c.r.newNote(false))
	c.r.loose[u.note.Mark] = u
}

func (c *client) call(method string, e ecs.Entity, n Note) *upcall {
	r, w := c.r, c.World
	u := &upcall{method: method, note: n, on: r.byID[replica.IDOf(w, e)], from: c.ID()}
	r.tell("peer %d calls %s %x on entity %d", c.id, method, n.Mark.serial(), u.on.id)
	switch method {
	case "Command":
		r.must(command.Call(w, e, n))
	case "Plead":
		r.must(plead.Call(w, e, n))
	case "Retag":
		c.retagAndAssume(e, u)
	case "Twitch":
		r.must(twitch.Call(w, e, n))
	case "Pass":
		c.relay(pass, e, u, toChosen)
	case "Toss":
		c.relay(toss, e, u, toChosen)
	case "Pin":
		c.relay(pin, e, u, toAllButOwner)
	case "Flyer":
		u.on = nil
		r.must(flyer.Send(w, n))
	case "Riddle":
		u.on = nil
		r.must(riddle.Ask(w, n, 2+r.rand.IntN(20), r.awaitReply(n, c)))
	}
	return u
}

func (c *client) relay(method *rpc.RelayMethod[Note], e ecs.Entity, u *upcall, lastTarget int) {
	r := c.r
	u.target, u.chosen = r.rand.IntN(lastTarget+1), r.someReady()
	c.calling, c.ranLocally = true, 0
	r.must(method.Call(c.World, e, u.engineTarget(), u.note))
	c.calling = false
	want := 0
	if u.target == toAll {
		r.count("a relay on its caller")
		want = 1
	}
	r.check(c.ranLocally == want, "a relay to %s ran %d times on its caller", targetNames[u.target], c.ranLocally)
}

func (r *run) handleOnServer(w *ecs.World) {
	letter.Handle(w, func(k rpc.Call, n Note) error { r.heralded(k.From, n.Mark); return nil })
	for method, handle := range map[string]func(*ecs.World, func(rpc.Call, Note) error){
		"Command": command.Handle, "Plead": plead.Handle, "Twitch": twitch.Handle, "Flyer": flyer.Handle,
	} {
		handle(w, func(k rpc.Call, n Note) error { r.arrived(method, k, n); return nil })
	}
	for method, relay := range map[string]*rpc.RelayMethod[Note]{"Pass": pass, "Toss": toss, "Pin": pin} {
		relay.Veto(w, func(k rpc.Call, n Note) error { return r.passOn(r.arrived(method, k, n)) })
	}
	retag.Handle(w, r.retagged)
	riddle.HandleLater(w, func(k rpc.Call, n Note, reply func(Note, error)) error {
		r.arrived("Riddle", k, n)
		answer := r.answer(n)
		if r.chance(2) {
			r.peer(k.From).served.mayHear[answer.Mark] = true
			reply(answer, nil)
			return nil
		}
		return r.replyAfterWork(k.From, answer, reply)
	})
}

func (r *run) heralded(from components.PeerID, herald mark) {
	r.count("Letter on the server")
	r.checkNoneAwaited()
	b := r.heralds[herald]
	at := slices.Index(b.conn.batches, b)
	r.check(at >= 0 && b.scene == r.scene, "exactly once: Letter %x of peer %d ran again, out of turn or in another scene", herald.serial(), from)
	r.passOver(b.conn.batches[:at])
	b.conn.batches = b.conn.batches[at+1:]
	for _, u := range b.calls {
		u.handledAt = r.world.Tick()
		if why := r.objection(u); why == "" {
			r.awaited = append(r.awaited, u)
		} else if r.drops[u.method] != nil {
			r.drops[u.method][why]++
		}
	}
}

// passOver accounts for batches that never ran, which only a change of scene excuses.
func (r *run) passOver(batches []*batch) {
	for _, b := range batches {
		r.check(b.scene < r.scene, "exactly once: Letter %x never ran", b.herald.serial())
		r.passedOver++
	}
}

func (r *run) objection(u *upcall) netsys.Drop {
	switch e := u.on; {
	case e == nil:
		return ""
	case e.dead:
		return netsys.DropDespawned
	case e.owner == components.OwnedBy(u.from):
		return ""
	case r.peer(u.from).served.view[e] == nil:
		return netsys.DropNotObserver
	case u.method == "Command" || u.method == "Twitch" || u.method == "Pin":
		return netsys.DropNotOwner
	default:
		return ""
	}
}

func (r *run) checkNoneAwaited() {
	for _, u := range r.awaited {
		r.failf("exactly once: %s %x of peer %d did not run", u.method, u.note.Mark.serial(), u.from)
	}
}

func (r *run) arrived(method string, k rpc.Call, n Note) *upcall {
	r.count(method + " on the server")
	u := r.loose[n.Mark]
	if delete(r.loose, n.Mark); u == nil {
		r.check(len(r.awaited) > 0 && r.awaited[0].note.Mark == n.Mark, "once, in order: %s %x of peer %d ran when it was not due", method, n.Mark.serial(), k.From)
		u, r.awaited = r.awaited[0], r.awaited[1:]
	}
	now := r.world.Tick()
	r.check(u.method == method && bytes.Equal(u.note.Padding, n.Padding) && (u.on == nil || u.on.handle == k.Entity), "%s %x arrived changed", method, n.Mark.serial())
	r.check(u.from == k.From && r.objection(u) == "" && k.Tick <= now && int(now-k.Tick) <= r.world.TickRate(),
		"authority: %s %x of peer %d ran as from %d in tick %d (%s)", method, n.Mark.serial(), u.from, k.From, k.Tick, r.objection(u))
	return u
}

func (r *run) passOn(u *upcall) error {
	if r.chance(8) {
		r.count("a veto")
		return errRefused
	}
	r.count("a relay to " + targetNames[u.target])
	k, owner := &call{method: u.method, note: u.note, reliable: u.method != "Toss", on: u.on, from: u.from}, peerOf(u.on.owner)
	switch u.target {
	case toAll:
		k.skip = u.from
	case toOthers:
		k.skip, k.skipLater = u.from, u.from
	case toAllButOwner:
		k.skip, k.skipLater = owner, owner
	case toOwner:
		k.to = []components.PeerID{owner}
	case toMaster:
		k.to = []components.PeerID{replica.Master(r.world)}
	case toChosen:
		k.to = u.chosen
	}
	ready := r.readyPeers()
	k.to = slices.DeleteFunc(k.to, func(id components.PeerID) bool { return !slices.Contains(ready, id) })
	r.send(k)
	return nil
}

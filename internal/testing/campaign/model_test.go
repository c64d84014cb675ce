package campaign_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
)

// The model is plain data and the rules as the manual gives them. It shares no code with the engine.

type state struct {
	owner  components.Owner
	holder components.PeerID
	x      int
	values [componentCount]string
}

func (s state) String() string {
	text := fmt.Sprintf("{%v, holder %d, x %d", s.owner, s.holder, s.x)
	for i, v := range s.values {
		if v != "" {
			text += fmt.Sprintf(", %s %.40x", declared[i].name, strings.ReplaceAll(v, markPrefix, ""))
		}
	}
	return text + "}"
}

// reaches reports whether an observer may see a component of an entity with the given owner.
func reaches(slot int, owner components.Owner, id components.PeerID) bool {
	if owner == components.OwnedBy(id) {
		return slot != rumour
	}
	return slot != stash && slot != mural
}

// seenBy leaves out what a peer may not see.
func (s state) seenBy(id components.PeerID) state {
	for slot := range s.values {
		if !reaches(slot, s.owner, id) {
			s.values[slot] = ""
		}
	}
	return s
}

type entity struct {
	state
	id     components.NetID
	handle ecs.Entity
	kind   int
	// bornIn is the scene in which it was spawned, and bornAt the tick.
	bornIn  int
	bornAt  components.Tick
	label   mark
	ballast int
	group   replica.Group
	// singledOut is true for the peers that it is shown to, and false for those it is hidden from.
	singledOut map[components.PeerID]bool
	buffered   []*call
	// A dead entity stays in the model to the end of its tick.
	dead bool
	// askedFor is the clients that have asked to own or hold it.
	askedFor  map[components.PeerID]bool
	lastInput components.Tick
	// watchedBy is the clients that have waited for the server's word on it, which brings it to them at once.
	watchedBy map[components.PeerID]bool
	spans     []span
	sleep
	// viewX is where the view distance takes it to be in this tick.
	viewX int
}

// call is one on its way from the server, which may have come from a client.
type call struct {
	note     Note
	method   string
	reliable bool
	// on is nil for a message.
	on   *entity
	from components.PeerID
	// to is the receivers, or nil for every observer but skip.
	to         []components.PeerID
	skip       components.PeerID
	skipLater  components.PeerID
	sentInTick components.Tick
}

// inCommit reports whether the call must arrive. An entity's calls of its last tick all do, before its despawn.
func (k *call) inCommit() bool { return k.reliable || k.on != nil && k.on.dead }

func (k *call) reaches(id components.PeerID) bool {
	return k.skip != id && (k.to == nil || slices.Contains(k.to, id))
}

// visit is one stay of an entity in a client's view, with its state at the end of each tick.
type visit struct {
	*entity
	// since is the tick in which the entity was sent, or 0 while it waits for its part of the view.
	since  components.Tick
	states []state
	// reached is the oldest of the states that the client can still have.
	reached int
	// assumed is the client's last Retag, for as long as the client shows its mark.
	assumed *upcall
	// hooks is those that the client has yet to run, for each component.
	hooks [componentCount][]hook
	// waited is set if it was not sent in the tick that it entered the view.
	waited bool
}

func (v *visit) sent() bool { return v != nil && v.since != 0 }

func (v *visit) last() state { return v.states[len(v.states)-1] }

// event is something that a client must see once, in its turn.
type event struct {
	spawn, despawn *visit
	why            replica.DespawnReason
	// final is set if the despawn brings the entity's last state.
	final bool
	call  *call
	tick  components.Tick
}

func (e event) String() string {
	switch {
	case e.spawn != nil:
		return fmt.Sprintf("the spawn of %d in tick %d", e.spawn.id, e.tick)
	case e.despawn != nil:
		return fmt.Sprintf("the despawn of %d (%v) in tick %d", e.despawn.id, e.why, e.tick)
	default:
		return fmt.Sprintf("%s %x of tick %d", e.call.method, e.call.note.Mark.serial(), e.tick)
	}
}

// connection is what the model expects on one link. A client that resumes gets another.
type connection struct {
	view map[*entity]*visit
	due  []event
	// inParts is set while some of the view waits to be sent.
	inParts bool
	// mayRun is the unreliable calls that were sent and have not run.
	mayRun map[mark]*call
	// mayHear is the marks that this tick's bytes may hold, and sent those bytes.
	mayHear map[mark]bool
	sent    []byte
	// batches is the client's reliable calls that the server has not come to.
	batches []*batch
}

// observes applies the rules from the strongest to the weakest.
func (r *run) observes(c *client, e *entity) bool {
	if c.spectator || e.owner == components.OwnedBy(c.id) || e.holder == c.id {
		return true
	}
	if shown, chosen := e.singledOut[c.id]; chosen {
		return shown
	}
	switch {
	case e.kind == beacon:
		return true
	case e.kind == spy, e.group != 0 && !c.groups[e.group]:
		return false
	case !r.limitsDistance:
		return true
	}
	reach := viewDistance
	if c.served.view[e] != nil {
		reach += viewDistance / 10
	}
	if eye := c.viewpoint; eye != nil {
		if eye.dead {
			r.count("a view from a dead viewpoint")
		} else {
			r.count("a view from a viewpoint")
		}
		return max(eye.x-e.viewX, e.viewX-eye.x) <= reach
	}
	return slices.ContainsFunc(r.entities, func(eye *entity) bool {
		return eye.owner == components.OwnedBy(c.id) && max(eye.x-e.viewX, e.viewX-eye.x) <= reach
	})
}

// expectTick notes what a ready client is owed for this tick: spawns, calls, then despawns.
func (r *run) expectTick(c *client) {
	conn, now := c.served, r.world.Tick()
	despawns, unsent := r.retarget(c)
	var missed []*call
	for _, v := range r.sendPart(c, unsent) {
		v.since, conn.due = now, append(conn.due, event{spawn: v, tick: now})
		missed = append(missed, v.buffered...)
	}
	for _, e := range r.entities {
		if v := conn.view[e]; v.sent() {
			conn.expectState(v, e.sentState().seenBy(c.id))
			if v.since < now {
				c.expectHooks(v)
			}
			if e.dead {
				despawns = append(despawns, event{despawn: v, why: replica.Destroyed, final: true, tick: now})
			}
		}
	}
	slices.SortFunc(missed, func(a, b *call) int { return cmp.Compare(r.order[a], r.order[b]) })
	for _, k := range missed {
		if k.sentInTick != 0 && k.skipLater != c.id {
			r.count("a buffered call for a later observer")
			conn.expectCall(k, now)
		}
	}
	for _, k := range r.outbox {
		if (k.on == nil || conn.view[k.on].sent()) && k.reaches(c.id) {
			conn.expectCall(k, now)
		}
	}
	conn.due = append(conn.due, despawns...)
	maps.DeleteFunc(conn.view, func(e *entity, _ *visit) bool { return e.dead })
}

// retarget brings a client's view up to date. It returns the despawns of what has left the view,
// and what is in the view and has yet to be sent.
func (r *run) retarget(c *client) (despawns []event, unsent []*visit) {
	view := c.served.view
	for _, e := range r.entities {
		switch v := view[e]; {
		case r.observes(c, e):
			if v == nil {
				r.countSleeper(e, "enters a view")
				view[e] = &visit{entity: e}
			}
			if !v.sent() {
				unsent = append(unsent, view[e])
			}
		case v.sent():
			r.countSleeper(e, "leaves a view")
			despawns = append(despawns, event{despawn: v, why: replica.OutOfView, tick: r.world.Tick()})
			delete(view, e)
		case v != nil:
			r.count("an entity that left the view unsent")
			delete(view, e)
		}
	}
	return despawns, unsent
}

func (conn *connection) clearView() {
	clear(conn.view)
	conn.inParts = false
}

func (conn *connection) allowMarks(value string) {
	for m := range marksIn(value) {
		conn.mayHear[m] = true
	}
}

func (conn *connection) expectState(v *visit, s state) {
	conn.mayHear[v.label] = true
	for _, value := range s.values {
		conn.allowMarks(value)
	}
	if len(v.states) > 0 && v.last().values[badge] != "" && s.values[badge] != "" && !v.lostThisTick(badge) {
		s.values[badge] = v.last().values[badge]
	}
	v.states = append(v.states, s)
}

func (conn *connection) expectCall(k *call, now components.Tick) {
	conn.mayHear[k.note.Mark] = true
	if k.inCommit() {
		conn.due = append(conn.due, event{call: k, tick: now})
	} else {
		conn.mayRun[k.note.Mark] = k
	}
}

func (r *run) modelLeave(id components.PeerID) {
	for _, e := range r.entities {
		e.buffered = slices.DeleteFunc(e.buffered, func(k *call) bool { return k.from == id })
		if e.dead {
			continue
		}
		if e.holder == id {
			e.holder = 0
		}
		if e.owner == components.OwnedBy(id) && e.kind == relic {
			e.owner = components.Server()
		} else if e.owner == components.OwnedBy(id) {
			r.stir(e, "a despawn")
			e.dead = true
		}
	}
}

func (r *run) buryTheDead() {
	r.entities = slices.DeleteFunc(r.entities, func(e *entity) bool { return e.dead })
}

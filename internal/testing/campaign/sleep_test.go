package campaign_test

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys/replica"
)

// Clients must notice nothing of sleep, but that a write to a sleeper waits for Wake or for one of
// the engine's own reasons to send the entity.

func sleepFeatures() []string {
	return []string{
		"a write that waits", "a write sent by Wake and Sleep", "a sleeper that enters a view", "a sleeper that leaves a view",
		"a sleeper that enters a view with a write waiting", "a write sent by Wake", "a write sent by a call", "a write sent by a despawn",
		"a write sent by an owner", "a write sent by a teleport", "a write sent by a change of components", "a write sent by a client's write",
		"a write sent by the end", "a sleeper sent for a holder",
	}
}

// sleep is the model of one entity's.
type sleep struct {
	asleep bool
	// awaited is set once a client may have asked for the server's word on the entity.
	awaited bool
	// sentUntil is the last tick in which the engine has a reason to send the entity's present state.
	sentUntil components.Tick
	// stale is the state that clients get for as long as a write waits.
	stale *state
}

// sentState returns the state that the server has for its clients.
func (e *entity) sentState() state {
	if e.stale != nil {
		return *e.stale
	}
	return e.state
}

func (r *run) actOnSleep(e *entity) {
	switch {
	case !e.asleep:
		r.setAsleep(e, true)
	case r.chance(4):
		r.setAsleep(e, false)
	case r.chance(2):
		r.move(e)
	default:
		r.edit(e)
	}
}

func (r *run) setAsleep(e *entity, asleep bool) {
	r.tell("entity %d is asleep: %v", e.id, asleep)
	if asleep {
		r.stir(e, "Sleep")
		r.must(replica.Sleep(r.world, e.handle))
	} else {
		r.stir(e, "Wake")
		r.must(replica.Wake(r.world, e.handle))
	}
	e.asleep = asleep
}

// stir notes a reason for which the engine must send an entity's present state in this tick.
func (r *run) stir(e *entity, reason string) {
	if e.stale != nil {
		r.count("a write sent by " + reason)
	}
	if e.asleep {
		r.count("a sleeper sent for " + reason)
	}
	e.stale, e.sentUntil = nil, max(e.sentUntil, r.now())
}

// beforeWrite must come before the server's game changes a value. The write is left to wait only
// where the model can tell when the engine will next look. It cannot see a step before its first
// input, a client that awaits the server's word, or a client's write that loses to the server's.
func (r *run) beforeWrite(e *entity, clientWritesToo bool) {
	switch {
	case !e.asleep || r.now() <= e.sentUntil:
	case clientWritesToo || e.awaited || e.kind == runner || e.kind == pilgrim:
		r.count("a write sent by Wake and Sleep")
		r.resend(e)
	case e.stale == nil:
		r.count("a write that waits")
		r.tell("writes to entity %d wait", e.id)
		was := e.state
		e.stale = &was
	}
}

func (r *run) resend(e *entity) {
	r.setAsleep(e, false)
	r.setAsleep(e, true)
}

// await comes before a client asks for the server's word on an entity, which sends a sleeper in a
// tick that the model cannot tell.
func (r *run) await(e *entity) {
	e.awaited = true
	if e.stale != nil && !e.dead {
		r.resend(e)
	}
}

// stirLate is for the reasons that the engine finds once it has chosen the views, by a sleeper's old
// position. It looks at a called sleeper in the next tick too.
func (r *run) stirLate() {
	for _, e := range r.entities {
		e.viewX = e.sentState().x
		if r.ending {
			r.stir(e, "the end")
		}
		if slices.ContainsFunc(r.outbox, func(k *call) bool { return k.on == e && (k.to == nil || len(k.to) > 0) }) {
			r.stir(e, "a call")
			e.sentUntil = r.now() + 1
		}
	}
}

func (r *run) countSleeper(e *entity, what string) {
	if e.asleep && r.now() > e.sentUntil {
		r.count("a sleeper that " + what)
	}
	if e.stale != nil {
		r.count("a sleeper that " + what + " with a write waiting")
	}
}

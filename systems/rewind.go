package systems

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/client"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/server"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
)

// TraceAs is [Trace] against the world as a peer saw it when it made the call or input that is
// running, at most Limits.Rewind ago. It takes the colliders of Interpolated kinds back to where
// that peer showed them, and attached ones to where it showed their parents. The rest, and what the
// peer predicts or moves itself, are where they are now, and what has been despawned since is not hit.
//
// In a client's step function it sees the same, also in a replay. Elsewhere on a client, and for a
// peer that is not in the match, it is Trace.
func TraceAs(w *ecs.World, peer components.PeerID, line Line) (Hit, bool) {
	p := newProbe(w, line)
	p.tryAs(peer)
	return p.result()
}

// tryAs tries the bodies where a peer saw them.
func (p *probe) tryAs(peer components.PeerID) {
	side, h := p.bodies.side, ecs.Resource[colliderHistory](p.world)
	if c := side.Client; c != nil && c.Stepping.Entity != nil {
		p.tryInStep(c)
		return
	}
	if side.Server != nil && h.ticks != nil {
		if view, inMatch := side.Server.ViewTime(peer); inMatch {
			p.tryInPast(side.Server, h, peer, view)
			return
		}
	}
	p.tryPresent(anyBody)
}

func (p *probe) tryInPast(sv *server.Server, h *colliderHistory, peer components.PeerID, view timeline.Time) {
	if !p.valid {
		return
	}
	r := rewind{probe: p, server: sv, peer: peer, view: view, samples: sv.SamplesOf(peer), arrivals: h.arrivals[peer]}
	for len(r.arrivals) > 0 && r.arrivals[0].time <= view-timeline.Time(sv.LookBack())*timeline.Fraction {
		r.arrivals = r.arrivals[1:]
	}
	r.tryPresent(func(b *body) bool { return !b.Owner.assembled && !r.showsInPast(b) })
	if r.samples.SendInterval() == 1 {
		r.tryTick(h)
	}
	for _, kind := range h.paces {
		if r.samples.Interval(kind.Index) > 1 {
			r.trySpans(h, kind)
		}
	}
	for i := range r.arrivals {
		if a := &r.arrivals[i]; r.awaits(a) && !a.body.Owner.assembled && r.showsInPast(a.body) && !a.body.Owner.net.Kind.OnViewTime {
			r.try(a.body, a.body.Collider, &a.at)
		}
	}
	for _, b := range h.assembled {
		if e := sv.Entity(b.Owner.entity); e != nil && !b.Removed() && r.Chooses(b.Collider) {
			r.try(b, b.Collider, new(sv.Shown(e, peer, r.viewOf(e))))
		}
	}
}

// tryInStep tries a client's bodies as they were shown when the running input was made, as the server will.
func (p *probe) tryInStep(c *client.Client) {
	if !p.valid {
		return
	}
	shownThen := c.StepSeesView()
	hasPast := func(k *registry.Kind) bool { return k.Interpolated && !shownThen || k.Attachable }
	p.tryPresent(func(b *body) bool { e := c.Entity(b.Owner.entity); return e == nil || !hasPast(e.Kind) })
	for i, kind := range c.Registry.Kinds {
		if !hasPast(kind) {
			continue
		}
		for e := range c.Kinds[i].All() {
			if b := p.bodies.byEntity[e.Handle]; b != nil && p.Chooses(b.Collider) {
				p.try(b, b.Collider, new(c.InStep(e)))
			}
		}
	}
}

// TransformAs returns an attached entity's Transform as a peer saw it when it made the running call,
// and any other entity's as it is. A rider's shot starts from there. In a step function it also
// follows what the step has moved so far, so it gives the muzzle of a weapon whose holder has just turned.
func TransformAs(w *ecs.World, peer components.PeerID, e ecs.Entity) (components.Transform, bool) {
	side := engine.Of(w)
	entity := side.Entity(e)
	if entity == nil {
		return components.Transform{}, false
	}
	if side.Stepping.Entity != nil && entity.Attached() {
		return side.InStep(entity), true
	}
	if side.Server != nil && entity.Attached() {
		if view, inMatch := side.Server.ViewTime(peer); inMatch {
			return side.Server.Shown(entity, peer, view), true
		}
	}
	return *entity.Transform, true
}

// rewind is a trace in a peer's view.
type rewind struct {
	*probe
	server  *server.Server
	peer    components.PeerID
	view    timeline.Time
	samples server.Samples
	// arrivals has at least those that the peer's view has not reached.
	arrivals []arrival
}

// showsInPast reports whether the peer shows a body at its view's time, and the server has its history.
func (r *rewind) showsInPast(b *body) bool {
	return b.Owner.net != nil && !b.Removed() && r.server.ShownInPast(b.Owner.net, r.peer)
}

// awaits reports whether the peer still shows an entity where it came into view.
func (r *rewind) awaits(a *arrival) bool {
	return a.time > r.samples.Shown(a.body.Owner.net.Kind, r.view)
}

// viewOf returns the view with which the peer shows an entity, which is not before it came into view.
func (r *rewind) viewOf(e *core.Entity) timeline.Time {
	for _, a := range slices.Backward(r.arrivals) {
		if a.body.Owner.net == e && r.awaits(&a) {
			return a.time + timeline.Time(r.samples.Delay(e.Kind.Index))*timeline.Fraction
		}
	}
	return r.view
}

// tryTick tries the bodies that the peer is sent in every tick.
func (r *rewind) tryTick(h *colliderHistory) {
	// A client has the end of the last tick at best, so a later view shows that.
	tick := min(components.Tick(r.view/timeline.Fraction)+1, r.server.Now()-1)
	past := h.recorded(tick)
	if past == nil {
		return
	}
	h.ids = past.index().Along(r.From, r.To, r.Reach, h.ids[:0])
	for _, id := range h.ids {
		if m := &past.moves[id]; r.samples.Interval(m.body.Owner.net.Kind.Index) == 1 {
			r.tryMove(m, min(1, float32(r.view-timeline.At(tick-1))/timeline.Fraction))
		}
	}
}

func (r *rewind) tryMove(m *pastMove, t float32) {
	at := m.to.Transform
	if t < 1 {
		at = timeline.Between(&m.from, &m.to, t).Transform
	}
	if b := m.body; r.MayTouch(&m.collider, &at) && !b.Owner.assembled && r.showsInPast(b) && r.viewOf(b.Owner.net) == r.view {
		r.try(b, &m.collider, &at)
	}
}

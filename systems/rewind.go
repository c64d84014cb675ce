package systems

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/server"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/spatial"
	"github.com/tickwire/tickwire/internal/spatial/grid"
)

// colliderHistory is a ring of the last ticks, as many as Limits.Rewind reaches.
type colliderHistory struct {
	ticks []pastTick
	ids   []int32
}

// pastTick is how the colliders of interpolated kinds moved in one tick.
type pastTick struct {
	tick components.Tick
	// moves is those that were there before the tick, and arrivals those that came in it.
	moves, arrivals []pastMove
	// grid holds the moves, and is built by the first trace that needs it.
	grid    grid.Grid
	indexed bool
}

type pastMove struct {
	body     *body
	collider spatial.Collider
	from, to timeline.Sample
}

// RecordColliders notes on the server where the colliders of interpolated kinds end the tick, for [TraceAs].
func RecordColliders(w *ecs.World) error {
	sv, x, h := engine.Of(w).NeedServer("RecordColliders"), bodiesOf(w), ecs.Resource[colliderHistory](w)
	if h.ticks == nil {
		h.ticks = make([]pastTick, sv.MaxRewind()+1)
	}
	past := h.at(sv.Now())
	past.tick, past.moves, past.arrivals, past.indexed = sv.Now(), past.moves[:0], past.arrivals[:0], false
	for i, kind := range sv.Registry.Kinds {
		if !kind.Interpolated || len(x.byEntity) == 0 {
			continue
		}
		for e := range sv.Kinds[i].All() {
			if b := x.byEntity[e.Handle]; b != nil {
				past.record(w, b, e)
			}
		}
	}
	return nil
}

func (h *colliderHistory) at(tick components.Tick) *pastTick {
	return &h.ticks[int(tick%components.Tick(len(h.ticks)))]
}

func (t *pastTick) record(w *ecs.World, b *body, e *core.Entity) {
	now := timeline.Sample{Time: timeline.At(t.tick), Transform: *b.Transform}
	if teleports, ok := ecs.Get[registry.Teleports](w, b.Owner.entity); ok {
		now.Teleports = teleports.Count
	}
	if b.Owner.net == nil {
		t.arrivals = append(t.arrivals, pastMove{b, *b.Collider, now, now})
	} else {
		t.moves = append(t.moves, pastMove{b, *b.Collider, b.Owner.last, now})
	}
	b.Owner.net, b.Owner.last = e, now
}

// TraceAs is [Trace] against the world as a peer saw it when it made the call or input that is
// running, at most Limits.Rewind ago. It takes the colliders of Interpolated kinds back to where
// that peer showed them. The rest, and what the peer predicts or moves itself, are where they are
// now, and what has been despawned since is not hit.
//
// On a client, and for a peer that is not in the match, it is Trace.
func TraceAs(w *ecs.World, peer components.PeerID, line Line) (Hit, bool) {
	sv, h := engine.Peek(w).Server, ecs.Resource[colliderHistory](w)
	if sv == nil || h.ticks == nil {
		return Trace(w, line)
	}
	view, inMatch := sv.ViewTime(peer)
	if !inMatch {
		return Trace(w, line)
	}
	p := newProbe(w, line)
	if !p.valid {
		return p.result()
	}
	// A client has the end of the last tick at best, so a later view shows that.
	tick := min(components.Tick(view/timeline.Fraction)+1, sv.Now()-1)
	p.tryPresent(func(b *body) bool { return !shownInPast(b, peer) })
	if past := h.at(tick); past.tick == tick {
		h.ids = past.index().Along(p.From, p.To, p.Radius, h.ids[:0])
		for _, id := range h.ids {
			p.tryPast(&past.moves[id], peer, view)
		}
	}
	// Until its view reaches a spawn, a client shows the entity where it began.
	for ; tick < sv.Now(); tick++ {
		for i, past := 0, h.at(tick); past.tick == tick && i < len(past.arrivals); i++ {
			p.tryPast(&past.arrivals[i], peer, view)
		}
	}
	return p.result()
}

// shownInPast reports whether a peer shows a body at its view's time, and the server has its history.
func shownInPast(b *body, to components.PeerID) bool {
	return b.Owner.net != nil && !b.Removed() && server.ShownInPast(b.Owner.net, to)
}

func (p *probe) tryPast(m *pastMove, peer components.PeerID, view timeline.Time) {
	at := m.to.Transform
	if view < m.to.Time {
		at = timeline.Between(m.from, m.to, view)
	}
	if p.MayTouch(&m.collider, &at) && shownInPast(m.body, peer) {
		p.try(m.body, &m.collider, &at)
	}
}

func (t *pastTick) index() *grid.Grid {
	if !t.indexed {
		t.indexed = true
		t.grid.Reset(spatial.CellWidth(len(t.moves), func(i int) *spatial.Collider { return &t.moves[i].collider }))
		for i := range t.moves {
			m := &t.moves[i]
			box := spatial.Around(m.from.Transform.Position, m.to.Transform.Position).Grown(m.collider.Reach())
			t.grid.Add(int32(i), box.Lo, box.Hi)
		}
	}
	return &t.grid
}

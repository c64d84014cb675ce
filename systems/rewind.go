package systems

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/registry"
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
	collider Collider
	from, to timeline.Sample
}

// RecordColliders notes on the server where the colliders of interpolated kinds end the tick, for [TraceAs].
func RecordColliders(w *ecs.World) error {
	st, x, h := netstate.Of(w), indexOf(w), ecs.Resource[colliderHistory](w)
	if h.ticks == nil {
		h.ticks = make([]pastTick, st.Server.Limits.MaxRewind+1)
	}
	past := h.at(st.Server.Now)
	past.tick, past.moves, past.arrivals, past.indexed = st.Server.Now, past.moves[:0], past.arrivals[:0], false
	for i, kind := range st.Registry.Kinds {
		if !kind.Interpolated || len(x.byEntity) == 0 {
			continue
		}
		for e := range st.Kinds[i].All() {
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

func (t *pastTick) record(w *ecs.World, b *body, e *netstate.Entity) {
	now := timeline.Sample{Time: timeline.At(t.tick), Transform: *b.transform}
	if teleports, ok := ecs.Get[registry.Teleports](w, b.entity); ok {
		now.Teleports = teleports.Count
	}
	if b.net == nil {
		t.arrivals = append(t.arrivals, pastMove{b, *b.collider, now, now})
	} else {
		t.moves = append(t.moves, pastMove{b, *b.collider, b.last, now})
	}
	b.net, b.last = e, now
}

// TraceAs is [Trace] against the world as a peer saw it when it made the call or input that is
// running, at most Limits.Rewind ago. It takes the colliders of Interpolated kinds back to where
// that peer showed them. The rest, and what the peer predicts or moves itself, are where they are
// now, and what has been despawned since is not hit.
//
// On a client, and for a peer that is not in the match, it is Trace.
func TraceAs(w *ecs.World, peer components.PeerID, line Line) (Hit, bool) {
	sv, h := ecs.Resource[netstate.State](w).Server, ecs.Resource[colliderHistory](w)
	if sv == nil || sv.Peer(peer) == nil || h.ticks == nil {
		return Trace(w, line)
	}
	// The view was clamped when it was set, which for a trace from a system may be long ago.
	view := max(sv.Peer(peer).ViewTime, timeline.At(sv.Now)-timeline.Time(sv.Limits.MaxRewind)*timeline.Fraction, 0)
	p := newProbe(w, line)
	if !p.valid {
		return p.result()
	}
	// A client has the end of the last tick at best, so a later view shows that.
	tick := min(components.Tick(view/timeline.Fraction)+1, sv.Now-1)
	p.tryPresent(func(b *body) bool { return !b.rewinds(peer) })
	if past := h.at(tick); past.tick == tick {
		h.ids = past.index().Along(p.From, p.To, p.Radius, h.ids[:0])
		for _, id := range h.ids {
			p.tryPast(&past.moves[id], peer, view)
		}
	}
	// Until its view reaches a spawn, a client shows the entity where it began.
	for ; tick < sv.Now; tick++ {
		for i, past := 0, h.at(tick); past.tick == tick && i < len(past.arrivals); i++ {
			p.tryPast(&past.arrivals[i], peer, view)
		}
	}
	return p.result()
}

// rewinds reports whether a peer shows the body in the past.
func (b *body) rewinds(peer components.PeerID) bool {
	e := b.net
	if e == nil || b.gone {
		return false
	}
	predicts := e.Kind.Predicted && e.OwnedBy(peer) && len(e.Drives) > 0
	return !predicts && e.Writer(e.Values[0]) != peer
}

func (p *probe) tryPast(m *pastMove, peer components.PeerID, view timeline.Time) {
	at := m.to.Transform
	if view < m.to.Time {
		at = timeline.Between(m.from, m.to, view)
	}
	if p.mayTouch(&m.collider, &at) && m.body.rewinds(peer) {
		p.try(m.body, &m.collider, &at)
	}
}

func (t *pastTick) index() *grid.Grid {
	if !t.indexed {
		t.indexed = true
		t.grid.Reset(cellWidth(len(t.moves), func(i int) *Collider { return &t.moves[i].collider }))
		for i := range t.moves {
			m := &t.moves[i]
			box := around(m.from.Transform.Position, m.to.Transform.Position).grown(m.collider.reach())
			t.grid.Add(int32(i), box.lo, box.hi)
		}
	}
	return &t.grid
}

package systems

import (
	"math"
	"slices"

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

// colliderHistory is a ring of the last ticks, as many as Limits.Rewind and the update intervals reach.
type colliderHistory struct {
	ticks []pastTick
	// arrivals has for each peer the colliders that have come into its view in those ticks. Until
	// its view reaches that tick, a client shows the entity where it was then.
	arrivals map[components.PeerID][]arrival
	// assembled is the bodies that have a parent or a child, or lately had a parent.
	assembled []*body
	// paces has one interpolated kind for each update interval above a tick.
	paces []*registry.Kind
	ids   []int32
}

// pastTick is how the colliders of interpolated kinds moved in one tick.
type pastTick struct {
	tick  components.Tick
	moves []pastMove
	// grid holds the moves, and is built by the first trace that needs it.
	grid    grid.Grid
	indexed bool
	spans   pastSpans
}

type pastMove struct {
	body     *body
	collider spatial.Collider
	from, to timeline.Pose
}

type arrival struct {
	body *body
	time timeline.Time
	at   components.Transform
}

// RecordColliders notes on the server where the colliders of interpolated kinds end the tick, for [TraceAs].
func RecordColliders(w *ecs.World) error {
	sv, x, h := engine.Of(w).NeedServer("RecordColliders"), bodiesOf(w), ecs.Resource[colliderHistory](w)
	if h.ticks == nil {
		h.start(sv)
	}
	past := h.at(sv.Now())
	past.tick, past.moves, past.indexed = sv.Now(), past.moves[:0], false
	past.spans.list, past.spans.indexed = past.spans.list[:0], false
	if len(x.byEntity) == 0 {
		return nil
	}
	for i, kind := range sv.Registry.Kinds {
		if !kind.Interpolated {
			continue
		}
		first := len(past.moves)
		for e := range sv.Kinds[i].All() {
			if b := x.byEntity[e.Handle]; b != nil {
				past.record(w, b, e)
			}
		}
		if interval := sv.Schedule().Interval(i); interval > 1 {
			past.extendSpans(first, interval)
		}
	}
	h.recordArrivals(sv, x)
	h.listAssembled(sv, x)
	return nil
}

func (h *colliderHistory) start(sv *server.Server) {
	h.ticks, h.arrivals = make([]pastTick, sv.MaxRewind()+sv.LookBack()+1), map[components.PeerID][]arrival{}
	seen := map[int]bool{1: true}
	for i, kind := range sv.Registry.Kinds {
		if interval := sv.Schedule().Interval(i); kind.Interpolated && !seen[interval] {
			seen[interval], h.paces = true, append(h.paces, kind)
		}
	}
}

func (h *colliderHistory) at(tick components.Tick) *pastTick {
	return &h.ticks[int(tick%components.Tick(len(h.ticks)))]
}

// recorded returns a tick, or nil if the ring does not have it.
func (h *colliderHistory) recorded(tick components.Tick) *pastTick {
	if past := h.at(tick); past.tick == tick {
		return past
	}
	return nil
}

// moveAt returns an entity's move in a tick, or nil.
func (h *colliderHistory) moveAt(tick components.Tick, e *core.Entity) *pastMove {
	if past := h.recorded(tick); past != nil {
		return past.find(e)
	}
	return nil
}

func (t *pastTick) record(w *ecs.World, b *body, e *core.Entity) {
	now := timeline.Pose{Transform: asSent(b.Transform, e.Kind)}
	if teleports, ok := ecs.Get[registry.Teleports](w, b.Owner.entity); ok {
		now.Teleports = teleports.Count
	}
	if b.Owner.net == nil {
		b.Owner.trail = &trail{now, spatial.Around(now.Position, now.Position)}
	}
	t.moves = append(t.moves, pastMove{b, *b.Collider, b.Owner.trail.last, now})
	b.Owner.net, b.Owner.trail.last = e, now
}

// asSent rounds a position as the wire does. A predicted character that another one pushes then goes the same way on both sides.
func asSent(t *components.Transform, kind *registry.Kind) components.Transform {
	round := func(x float32) float32 { return float32(math.Round(float64(x)/kind.Step) * kind.Step) }
	return components.Transform{Position: components.Vec3{X: round(t.Position.X), Y: round(t.Position.Y), Z: round(t.Position.Z)}, Rotation: t.Rotation}
}

func (h *colliderHistory) recordArrivals(sv *server.Server, x *bodies) {
	now := timeline.At(sv.Now())
	oldest := now - timeline.Time(len(h.ticks))*timeline.Fraction
	for peer, list := range h.arrivals {
		h.arrivals[peer] = slices.DeleteFunc(list, func(a arrival) bool { return a.time < oldest })
		if len(h.arrivals[peer]) == 0 {
			delete(h.arrivals, peer)
		}
	}
	for peer, e := range sv.Entered() {
		if b := x.byEntity[e.Handle]; b != nil && e.Kind.Interpolated {
			h.arrivals[peer] = append(h.arrivals[peer], arrival{b, now, asSent(b.Transform, e.Kind)})
		}
	}
}

func (h *colliderHistory) listAssembled(sv *server.Server, x *bodies) {
	for _, b := range h.assembled {
		b.Owner.assembled = false
	}
	h.assembled = h.assembled[:0]
	add := func(e *core.Entity) {
		if b := x.byEntity[e.Handle]; b != nil && !b.Owner.assembled {
			b.Owner.assembled, h.assembled = true, append(h.assembled, b)
		}
	}
	for e := range sv.Attachables() {
		if sv.LatelyAttached(e) {
			add(e)
		}
		if parent := sv.Parent(e); parent != nil {
			add(parent)
		}
	}
}

func (t *pastTick) index() *grid.Grid {
	if !t.indexed {
		t.indexed = true
		t.grid.Reset(spatial.CellWidth(len(t.moves), func(i int) *spatial.Collider { return &t.moves[i].collider }))
		for i := range t.moves {
			m := &t.moves[i]
			box := spatial.Around(m.from.Position, m.to.Position).Grown(m.collider.Reach())
			t.grid.Add(int32(i), box.Lo, box.Hi)
		}
	}
	return &t.grid
}

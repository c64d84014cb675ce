package systems

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/spatial/grid"
)

// viewMargin is how much further than the view distance an observed entity must go before it
// leaves the view, so that one on the border does not flicker.
const viewMargin = 1.1

type interest struct {
	want, near bitset.Set
	grid       grid.Grid
	positions  []components.Vec3
	candidates []int32
}

// Interest chooses what each peer observes in this tick.
func Interest(w *ecs.World) error {
	sv, in := netstate.Of(w).Server, ecs.Resource[interest](w)
	if sv.Visibility.Distance > 0 {
		in.index(sv)
	}
	for _, p := range sv.Peers {
		if p.Ready {
			p.View.Retarget(in.choose(sv, p))
		}
	}
	return nil
}

func (in *interest) index(sv *netstate.Server) {
	in.grid.Reset(sv.Visibility.Distance * viewMargin)
	in.positions = in.positions[:0]
	for slot, e := range sv.Slots {
		var at components.Vec3
		if e != nil {
			at = e.Transform.Position
			in.grid.Add(int32(slot), at, at)
		}
		in.positions = append(in.positions, at)
	}
}

// choose applies the rules from the weakest to the strongest.
func (in *interest) choose(sv *netstate.Server, p *netstate.Peer) bitset.Set {
	rules := &sv.Visibility
	if p.Spectator {
		return rules.All
	}
	in.want.Assign(rules.Ungrouped)
	for _, group := range p.Groups {
		in.want.Union(rules.Groups[group])
	}
	if rules.Distance > 0 {
		in.want.Intersect(in.nearby(sv, p))
	}
	in.want.Subtract(rules.Private)
	in.want.Union(rules.Always)
	in.want.Union(p.Shown)
	in.want.Subtract(p.Hidden)
	in.want.Union(p.Owned)
	in.want.Union(p.Held)
	return in.want
}

func (in *interest) nearby(sv *netstate.Server, p *netstate.Peer) bitset.Set {
	enter := sv.Visibility.Distance
	leave := enter * viewMargin
	reach := components.Vec3{X: leave, Y: leave, Z: leave}
	in.near.Clear()
	for eye := range sv.Eyes(p) {
		in.candidates = in.grid.Query(eye.Sub(reach), eye.Add(reach), in.candidates[:0])
		for _, slot := range in.candidates {
			offset := in.positions[slot].Sub(eye)
			if d := offset.Dot(offset); d <= enter*enter || d <= leave*leave && p.View.Visible.Has(int(slot)) {
				in.near.Add(int(slot))
			}
		}
	}
	return in.near
}

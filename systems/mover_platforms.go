package systems

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/spatial"
	"github.com/tickwire/tickwire/netsys/replica"
)

// ride attaches a character to the platform that it stands on, and detaches it once it has left.
func (m *Mover) ride(w *ecs.World, e ecs.Entity, s *spatial.Stance, platform ecs.Entity) {
	x := bodiesOf(w)
	if x.side.State == nil || x.side.Entity(e) == nil {
		return
	}
	var err error
	switch parent, _, riding := replica.Parent(w, e); {
	case riding && parent == platform:
	case !platform.IsZero() && x.idOf(platform) != 0:
		err = replica.AttachInPlace(w, e, platform)
	case riding && (s.Grounded || !m.isOver(w, e, s.Center, parent)):
		err = replica.Detach(w, e)
	}
	if err != nil {
		registry.Panicf("a Mover with Platforms: %v", err)
	}
}

// isOver reports whether a character in the air has its platform at most twice its height below, as in a jump on the spot.
func (m *Mover) isOver(w *ecs.World, e ecs.Entity, center components.Vec3, platform ecs.Entity) bool {
	down := Line{
		From: center, To: center.Sub(components.Vec3{Y: 2 * m.Height}),
		Radius: m.Radius, Axis: m.axis(), Layers: m.Platforms, Ignore: e,
	}
	hit, _ := TraceAs(w, steppingPeer(engine.Peek(w), e), down)
	return hit.Entity == platform
}

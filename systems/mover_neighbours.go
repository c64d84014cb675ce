package systems

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/spatial"
)

const (
	// pushRate is how many times a second a character gives way by the depth of its overlaps.
	pushRate = 15
	// maxPushSpeed bounds how fast a crowd moves one character, in units a second.
	maxPushSpeed = 8
	// pushTwist turns each push aside, so that two who meet head on pass, and a row along a wall breaks up.
	pushTwist = 0.1
)

// neighbours is what lies around the character that is being stepped. Each world has one, whose buffers every step reuses.
type neighbours struct {
	walker spatial.Walker
	// entities has the entity of each of the obstacles.
	obstacles []spatial.Obstacle
	entities  []ecs.Entity

	// fit is the last kind that was found to suit its mover.
	fit    kindUse
	crowds []*crowd
	mover  Mover
	bodies *bodies
	tick   components.Tick
	// capsule is the character where it starts.
	capsule spatial.Sweep
	// overlap adds up, for each character that it overlaps, the horizontal move that would part the two.
	overlap components.Vec3
}

// gather finds all that a character could touch in one step.
func (n *neighbours) gather(w *ecs.World, e ecs.Entity, m *Mover, s *spatial.Stance) {
	n.mover, n.overlap, n.obstacles, n.entities = *m, components.Vec3{}, n.obstacles[:0], n.entities[:0]
	n.capsule, _ = spatial.NewSweep(s.Center, s.Center, m.axis(), m.Radius, uint32(m.Characters))
	n.walker.SetShape(m.Radius, m.Height, m.StepHeight, m.MaxSlope)

	dt, v := w.Dt(), s.Velocity
	horizontal := components.Vec3{X: v.X, Z: v.Z}.Len() + maxPushSpeed
	around := Line{From: s.Center, To: s.Center, Radius: n.walker.Reach(horizontal*dt, (max(v.Y, -v.Y)+m.Gravity*dt)*dt), Ignore: e}
	if m.Solid != 0 {
		around.Layers = m.Solid | m.Platforms | m.Characters
	}
	p := newProbe(w, around)
	p.near, n.bodies, n.tick = n, p.bodies, w.Tick()
	if side := p.bodies.side; side.State != nil && side.Stepping.Entity != nil {
		n.tick = side.Stepping.Tick // a replay runs earlier ticks than the world's
	}
	if peer := steppingPeer(p.bodies.side, e); peer != 0 || m.Characters == 0 {
		p.tryAs(peer)
	} else {
		n.crowdOf(w, m.Characters).tryAround(&p, m.Radius)
	}
}

// steppingPeer returns the client whose view an entity moves in: its owner, during the entity's own step.
func steppingPeer(side *engine.Side, e ecs.Entity) (peer components.PeerID) {
	if side.State != nil && side.Stepping.Entity != nil && side.Stepping.Entity.Handle == e {
		peer, _ = side.Stepping.Entity.Owner.Peer()
	}
	return peer
}

func (n *neighbours) add(w *ecs.World, b *body, c *spatial.Collider, at *components.Transform) {
	if Layers(c.Layers)&n.mover.Characters != 0 {
		n.giveWay(w, b, c, at)
		return
	}
	if !stillAttached(w, b) {
		return
	}
	o := spatial.Obstacle{Collider: *c, At: *at, Platform: Layers(c.Layers)&n.mover.Platforms != 0}
	if b.Owner.mesh != nil {
		o.Mesh = b.Owner.mesh.tree
		if o.Mesh == nil {
			return
		}
	}
	// The order of the obstacles settles ties, so it must be the same on both sides.
	i, _ := slices.BinarySearchFunc(n.entities, b.Owner.entity, n.bodies.byNetID)
	n.obstacles, n.entities = slices.Insert(n.obstacles, i, o), slices.Insert(n.entities, i, b.Owner.entity)
}

func (n *neighbours) giveWay(w *ecs.World, b *body, c *spatial.Collider, at *components.Transform) {
	depth, normal, ok := n.capsule.CrowdDepth(c, at)
	if !ok || b.Owner.mesh != nil || !stillAttached(w, b) {
		return
	}
	out := components.Vec3{X: normal.X, Z: normal.Z}.Unit()
	if here := n.capsule.From; here.X == at.Position.X && here.Z == at.Position.Z {
		// Any way out is as good, unless a wall is there, so each tick tries another.
		out = [...]components.Vec3{{X: 1}, {Z: 1}, {X: -1}, {Z: -1}}[n.tick%4]
	}
	n.overlap = n.overlap.Add(out.Add(components.Vec3{X: out.Z, Z: -out.X}.Scale(pushTwist)).Scale(depth))
}

// push returns how far other characters move this one in a tick. At any tick rate it gives way by
// at most half, since the other gives way too.
func (n *neighbours) push(dt float32) components.Vec3 {
	push := n.overlap.Scale(min(pushRate*dt, 0.5))
	if length := push.Len(); length > maxPushSpeed*dt {
		return push.Scale(maxPushSpeed * dt / length)
	}
	return push
}

package campaign_test

import (
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
)

// "Parents first", no cycles, and that a child sits on its parent.

type pose struct {
	parent components.NetID
	local  components.Transform
}

func poseOf(w *ecs.World, e ecs.Entity) pose {
	parent, local, ok := replica.Parent(w, e)
	if !ok {
		return pose{}
	}
	return pose{replica.IDOf(w, parent), local}
}

// depth counts the parents above an entity, and returns false if they form a cycle.
func depth(e ecs.Entity, parentOf func(ecs.Entity) (ecs.Entity, bool)) (n int, ok bool) {
	const moreThanAll = 200
	for e, ok = parentOf(e); ok && n < moreThanAll; e, ok = parentOf(e) {
		n++
	}
	return n, !ok
}

func parentsIn(w *ecs.World) func(ecs.Entity) (ecs.Entity, bool) {
	return func(e ecs.Entity) (ecs.Entity, bool) {
		parent, _, ok := replica.Parent(w, e)
		return parent, ok
	}
}

// hangsFrom reports whether an entity is another, or is attached to it at any depth.
func (r *rally) hangsFrom(e, from ecs.Entity) bool {
	for ok := r.world.Alive(e); ok; e, _, ok = replica.Parent(r.world, e) {
		if e == from {
			return true
		}
	}
	return false
}

func (r *rally) checkCycle(err error, cycle bool) {
	r.check((err != nil) == cycle, "an attachment that makes a cycle (%v) returned %v", cycle, err)
	if cycle {
		r.count("a refused cycle")
	}
}

func (r *rally) attach(e ecs.Entity) {
	w := r.world
	if !isAny(attachableKinds, w, e) {
		return
	}
	parent, was := pick(r, allOf(rallyKinds, w)), poseOf(w, e).parent
	cycle := r.hangsFrom(parent, e)
	r.tell("entity %d is attached to entity %d (a cycle: %v)", r.id(e), r.id(parent), cycle)
	if r.chance(3) {
		r.checkCycle(replica.AttachInPlace(w, e, parent), cycle)
	} else {
		r.checkCycle(replica.Attach(w, e, parent, r.anyPose(3)), cycle)
	}
	switch now := poseOf(w, e).parent; {
	case cycle:
		r.check(now == was, "a refused attachment moved entity %d to entity %d", r.id(e), now)
	case now != r.id(parent):
		r.failf("entity %d hangs from entity %d", r.id(e), now)
	case was == 0:
		r.count("an attachment by the server")
	case was != now:
		r.count("a change of parent")
	}
}

func (r *rally) detach(e ecs.Entity) {
	if poseOf(r.world, e).parent != 0 {
		r.tell("entity %d is detached", r.id(e))
		r.count("a detachment by the server")
		r.must(replica.Detach(r.world, e))
		r.check(poseOf(r.world, e).parent == 0, "entity %d is still attached", r.id(e))
	}
}

// noteHitches runs last in the server's tick. By "Whole entity", a client then has each Hitch
// together with the attachment that it describes.
func (r *rally) noteHitches(w *ecs.World) error {
	for _, e := range allOf(attachableKinds, w) {
		r.noteHitch(e, poseOf(w, e))
		_, ok := depth(e, parentsIn(w))
		r.check(ok, "entity %d is in a cycle on the server", r.id(e))
	}
	return nil
}

// noteLastHitches is for a despawn, since an entity's final state is sent without another run of noteHitches.
func (r *rally) noteLastHitches(e ecs.Entity, _ replica.DespawnReason) {
	r.noteHitch(e, poseOf(r.world, e))
	for child := range replica.Children(r.world, e) {
		r.noteHitch(child, pose{})
	}
}

func (r *rally) noteHitch(e ecs.Entity, now pose) {
	if _, known := r.poses[e]; !known {
		r.poses[e] = now
	}
	r.noteLink(r.id(e), now.parent)
	ecs.Set(r.world, e, Hitch{now.parent, valueOf[Hitch](r.world, e).Moved || now != r.poses[e]})
}

func (r *rally) noteLink(child, parent components.NetID) {
	if parent != 0 && !slices.Contains(r.everOn[child], parent) {
		r.everOn[child] = append(r.everOn[child], parent)
	}
}

// everInRing reports whether the attachments of different times lead from an entity back to it. A client
// shows some of them ahead of the server and some behind, and no placement can satisfy a ring.
func (r *rally) everInRing(id components.NetID) bool {
	above := slices.Clone(r.everOn[id])
	for i := 0; i < len(above); i++ {
		for _, parent := range r.everOn[above[i]] {
			if !slices.Contains(above, parent) {
				above = append(above, parent)
			}
		}
	}
	return slices.Contains(above, id)
}

func (c *rider) checkParents() {
	r, w := c.r, c.World
	hitchedTo := func(e ecs.Entity) (ecs.Entity, bool) { return replica.Resolve(w, valueOf[Hitch](w, e).Parent) }
	for _, e := range allOf(attachableKinds, w) {
		id, want := replica.IDOf(w, e), valueOf[Hitch](w, e).Parent
		if want != 0 {
			_, ok := hitchedTo(e)
			r.check(ok, "parents first: peer %d has entity %d without its parent %d", c.ID(), id, want)
			r.count("a child with its parent")
		}
		// A rider's own boarding is ahead of the server, and may even make a cycle with the server's word.
		predicted := isAny(steeredKinds, w, e) && replica.RoleOf(w, e) == replica.OwningClient
		r.check(predicted || poseOf(w, e).parent == want, "peer %d has entity %d on entity %d, and not on %d", c.ID(), id, poseOf(w, e).parent, want)
		_, ok := depth(e, hitchedTo)
		r.check(ok, "peer %d was sent a cycle with entity %d", c.ID(), id)
	}
}

func (c *rider) hangsFromRing(e ecs.Entity) bool {
	for ok := true; ok; e, _, ok = replica.Parent(c.World, e) {
		if c.r.everInRing(replica.IDOf(c.World, e)) {
			return true
		}
	}
	return false
}

// checkPoses passes over a child whose local pose may be shown between two samples.
func (c *rider) checkPoses() {
	const tolerance = 0.01
	w := c.World
	for _, e := range allOf(attachableKinds, w) {
		parent, local, attached := replica.Parent(w, e)
		levels, noCycle := depth(e, parentsIn(w))
		predicted := replica.RoleOf(w, e) == replica.OwningClient && c.lives[e].steppedAt == w.Tick()
		interpolated := !scout.Is(w, e) && !parcel.Is(w, e) && !predicted
		if !attached || !noCycle || interpolated && valueOf[Hitch](w, e).Moved || c.hangsFromRing(e) {
			continue
		}
		on := transformOf(w, parent)
		has, want := transformOf(w, e).Position, on.Position.Add(on.Rotation.Unit().Rotate(local.Position))
		c.r.check(has.Distance(want) < tolerance, "peer %d shows entity %d at %v, and its place on entity %d at %v", c.ID(), c.lives[e].id, has, replica.IDOf(w, parent), want)
		c.r.count("a child on its shown parent")
		if levels > 1 {
			c.r.count("a grandchild on its shown parent")
		}
	}
}

package campaign_test

import (
	"fmt"
	"slices"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
)

func (r *rally) setUpServer(s *tickwire.Server) error {
	w := s.World
	r.world = w
	s.OnReady(func(p tickwire.Peer) error {
		owner := components.OwnedBy(p.ID)
		for _, e := range allOf(steeredKinds, w) {
			if replica.OwnerOf(w, e) == owner {
				r.startTenure(e)
			}
		}
		return replica.SetViewpoint(w, p.ID, r.spawn(pick(r, steeredKinds[:2]), owner))
	})
	for _, kind := range rallyKinds {
		kind.OnDespawn(w, r.noteLastHitches)
	}
	pad.Simulate(w, r.stepOnServer)
	rocket.Simulate(w, func(s replica.Step) {
		if stepRocket(s) {
			r.despawn(s.Entity)
		} else if r.chance(8) {
			r.call(s.Entity)
		}
	})
	w.AddSystem("hitches", r.noteHitches, ecs.In(ecs.AfterUpdate))
	return nil
}

func (r *rally) stepOnServer(s replica.Step, in Pad) {
	r.noteActs(s, in)
	if bool(in.Fire) && r.chance(6) {
		r.count("a refused spawn")
		r.tell("entity %d is refused its spawns", r.id(s.Entity))
		in.Fire = false
	}
	was, _, _ := replica.Parent(r.world, s.Entity)
	parent, _ := replica.Resolve(r.world, in.Ride)
	cycle := bool(in.Board) && isAny(attachableKinds, r.world, s.Entity) && r.hangsFrom(parent, s.Entity)
	r.checkCycle(stepPad(s, in), cycle)
	switch now, _, attached := replica.Parent(r.world, s.Entity); {
	case now == was:
	case attached:
		r.tell("entity %d boards entity %d", r.id(s.Entity), r.id(now))
		r.count("an attachment in a step")
	default:
		r.tell("entity %d steps off", r.id(s.Entity))
		r.count("a detachment in a step")
	}
}

func (r *rally) id(e ecs.Entity) components.NetID { return replica.IDOf(r.world, e) }

func (r *rally) populate() {
	for _, kind := range []*replica.Kind{truck, raft, parcel, trailer, flare} {
		r.spawn(kind, r.anyOwner())
	}
	if r.large {
		for range heavyEntities {
			r.spawn(pick(r, []*replica.Kind{parcel, trailer, flare}), components.Server(), ecs.With(Freight{make([]byte, ballastBytes)}))
		}
	}
}

func (r *rally) anyPose(reach int) components.Transform {
	return components.Transform{Position: components.Vec3{X: float32(r.below(reach)), Z: 1}, Rotation: yaw(float64(r.below(6)))}
}

func (r *rally) spawn(kind *replica.Kind, owner components.Owner, values ...ecs.Value) ecs.Entity {
	e := kind.Spawn(r.world, owner, append(values, ecs.With(r.anyPose(lineLength/2)), ecs.With(Tenure{}))...)
	r.tell("entity %d of kind %d spawns for %v", r.id(e), slices.Index(rallyKinds, kind), owner)
	if r.chance(2) {
		r.attach(e)
	}
	return e
}

func (r *rally) despawn(e ecs.Entity) {
	r.tell("entity %d despawns", r.id(e))
	if len(slices.Collect(replica.Children(r.world, e))) > 0 {
		r.count("a parent that despawns")
	}
	if slices.ContainsFunc(slices.Collect(rocket.All(r.world)), func(shot ecs.Entity) bool { return valueOf[Origin](r.world, shot).Shooter == r.id(e) }) {
		r.count("a spawner that despawns")
	}
	r.lastBang[r.id(e)] = r.callReliably(e)
	r.world.Despawn(e)
}

func (r *rally) actOnServer() {
	w, all := r.world, allOf(rallyKinds, r.world)
	if steered := allOf(steeredKinds, w); len(steered) > 0 && r.chance(3) {
		all = steered
	}
	if len(all) == 0 || r.chance(8) {
		if e := r.spawn(pick(r, rallyKinds[:7]), r.anyOwner()); r.chance(5) {
			r.despawn(e)
		}
		return
	}
	switch e, n := pick(r, all), r.below(100); {
	case n < 22:
		r.attach(e)
	case n < 30:
		r.detach(e)
	case n < 38:
		r.tell("entity %d is moved", r.id(e))
		*transformOf(w, e) = r.anyPose(lineLength / 2)
	case n < 42:
		r.tell("entity %d is teleported", r.id(e))
		r.must(replica.Teleport(w, e, r.anyPose(lineLength/2)))
	case n < 46:
		ecs.Set(w, e, Shield{2 * shieldTicks})
	case n < 50:
		ecs.Remove[Shield](w, e)
	case n < 62:
		r.call(e)
	case n < 69:
		r.despawn(e)
	case n < 85:
		r.changeOwner(e)
	case n < 98:
		r.changeVisibility(e)
	default:
		r.tell("the scene will change")
		r.match.Server.ChangeScene(fmt.Sprint(w.Tick()), func() error {
			r.count("a new scene")
			r.populate()
			return nil
		})
	}
}

func (r *rally) changeOwner(e ecs.Entity) {
	was, now := replica.OwnerOf(r.world, e), r.anyOwner()
	r.must(replica.SetOwner(r.world, e, now))
	switch {
	case was == now:
	case r.chance(3):
		r.tell("entity %d goes to %v and back", r.id(e), now)
		r.count("an owner there and back")
		r.must(replica.SetOwner(r.world, e, was))
	default:
		r.tell("entity %d goes to %v", r.id(e), now)
		r.count("a new owner")
		r.startTenure(e)
	}
}

func (r *rally) changeVisibility(e ecs.Entity) {
	switch peer, n := r.anyPeer(), r.below(5); {
	case peer == 0:
	case n < 3:
		r.tell("entity %d is hidden from peer %d", r.id(e), peer)
		r.count("a hidden entity")
		r.must(replica.Hide(r.world, e, peer))
		r.after(12, func() {
			// The entity or the peer may be gone by now.
			_ = replica.ResetVisibility(r.world, e, peer)
		})
	default:
		distance := pick(r, []float32{5, viewDistance, 1000})
		r.tell("the view distance is %v", distance)
		r.count("a view distance")
		r.must(replica.SetViewDistance(r.world, distance))
	}
}

package main

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/systems"
)

const (
	field   = 30 // Barrels stand up to so many metres from the middle.
	barrels = 8
)

var hand = components.At(components.Vec3{X: 0.4, Y: 0.5, Z: 0.3})

// Score is not declared, so it stays on the server.
type Score struct{ Hits int }

func server(s *tickwire.Server) error {
	w := s.World
	ride := truck.Spawn(w, components.Server(), ecs.With(Engine{}), ecs.With(systems.Box(bed, decks)))
	for range barrels {
		spawnBarrel(w)
	}
	s.OnJoin(func(p tickwire.Peer) error {
		owner := components.OwnedBy(p.ID)
		e := player.Spawn(w, owner, ecs.With(Score{}))
		if err := replica.Attach(w, e, ride, components.At(anywhere(w, bed.X/2))); err != nil {
			return err
		}
		return replica.Attach(w, weapon.Spawn(w, owner), e, hand)
	})
	useWheel.Handle(w, handleWheel)
	rocket.OnSpawn(w, func(e ecs.Entity) {
		w.After(e, w.TickRate(), func() { w.Despawn(e) }) // It burns out in a second.
	})
	s.Standings(func() []tickwire.Standing { return standings(w) })
	return nil
}

func spawnBarrel(w *ecs.World) {
	barrel.Spawn(w, components.Server(), ecs.With(components.At(anywhere(w, field))), ecs.With(systems.Sphere(1, targets)))
}

func explode(w *ecs.World, shot, target ecs.Entity) {
	for e, score := range ecs.Each[Score](w) {
		if replica.OwnerOf(w, e) == replica.OwnerOf(w, shot) {
			score.Hits++
		}
	}
	w.Despawn(shot)
	w.Despawn(target)
	spawnBarrel(w)
}

func standings(w *ecs.World) (all []tickwire.Standing) {
	for e, score := range ecs.Each[Score](w) {
		peer, _ := replica.OwnerOf(w, e).Peer()
		all = append(all, tickwire.Standing{Peer: peer, Score: float64(score.Hits)})
	}
	return all
}

// anywhere returns a random point on the ground, at most so far from the origin along each axis.
func anywhere(w *ecs.World, reach float32) components.Vec3 {
	return components.Vec3{X: 2*w.Rand().Float32() - 1, Z: 2*w.Rand().Float32() - 1}.Scale(reach)
}

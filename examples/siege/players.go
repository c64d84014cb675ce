package main

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/systems"
)

const (
	fullHealth   = 100
	shotRange    = 30 // metres
	shotsASecond = 10
)

// reloading is on a player who has just shot. It is not declared, so it stays on the server.
type reloading struct{}

func addPlayers(s *tickwire.Server) {
	w := s.World
	s.OnJoin(func(p tickwire.Peer) error {
		player.Spawn(w, components.OwnedBy(p.ID), ecs.With(spawnPoint(w, p.ID)), ecs.With(Health{fullHealth}), ecs.With(Score{}),
			ecs.With(systems.Character{}), ecs.With(mover.Collider(players)))
		return nil
	})
	w.AddSystem("respawn players", respawnPlayers)
	s.Standings(func() (all []tickwire.Standing) {
		for e, score := range ecs.Each[Score](w) {
			all = append(all, tickwire.Standing{
				Peer: peerOf(w, e), Score: float64(score.Kills), Details: map[string]float64{"deaths": float64(score.Deaths)},
			})
		}
		return all
	})
}

func spawnPoint(w *ecs.World, peer components.PeerID) components.Transform {
	spawns := keep.Named("spawn")
	return somewhereIn(w, spawns[int(peer)%len(spawns)])
}

func respawnPlayers(w *ecs.World) error {
	for e := range player.All(w) {
		if health := get[Health](w, e); health.Points == 0 {
			health.Points = fullHealth
			get[Score](w, e).Deaths++
			ecs.Set(w, e, systems.Character{})
			if err := replica.Teleport(w, e, spawnPoint(w, peerOf(w, e))); err != nil {
				return err
			}
		}
	}
	return nil
}

// shoot judges a shot by where the player saw the monsters. Walls stop it, and other players do not.
func shoot(w *ecs.World, e ecs.Entity, aim components.Vec3) {
	if ecs.Has[reloading](w, e) {
		return
	}
	ecs.Set(w, e, reloading{})
	w.After(e, w.TickRate()/shotsASecond, func() { ecs.Remove[reloading](w, e) })

	from, _ := systems.TransformAs(w, peerOf(w, e), e)
	hit, _ := systems.TraceAs(w, peerOf(w, e), lineOfFire(from.Position, aim))
	if monster.Is(w, hit.Entity) && hurt(w, hit.Entity, rules.Get(w).Shot) {
		get[Score](w, e).Kills++
		w.Despawn(hit.Entity)
	}
	if err := onShot.Call(w, e, hit.Point); err != nil {
		panic(err) // The engine logs it, and the match goes on.
	}
}

// lineOfFire starts at shoulder height, which clears a parapet, and passes as far above the aim.
func lineOfFire(center, aim components.Vec3) systems.Line {
	from := center.Add(components.Vec3{Y: 0.4})
	return systems.Line{From: from, To: from.Add(aim.Sub(center).Unit().Scale(shotRange)), Radius: 0.2, Layers: walls | lifts | monsters}
}

// hurt takes health from a player or a monster, and reports whether none is left.
func hurt(w *ecs.World, e ecs.Entity, points int) bool {
	health := get[Health](w, e)
	health.Points = max(health.Points-points, 0)
	return health.Points == 0
}

func peerOf(w *ecs.World, e ecs.Entity) components.PeerID {
	peer, _ := replica.OwnerOf(w, e).Peer()
	return peer
}

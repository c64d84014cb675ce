package arena

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/systems"
)

const (
	tankRadius = 1.2
	tankSpeed  = 9 // metres a second
	fullHealth = 100
	// skin keeps a tank further from a wall than the rounding of its position can undo.
	skin = 0.02

	wreckSeconds = 1
	// shieldSeconds outlasts the default rewind, so that a late shot at the wreck does no harm.
	shieldSeconds = 0.6
)

// clocks is the ticks of a tank that only the server knows.
type clocks struct{ shieldedUntil, steadyAt, reportAt components.Tick }

// damageTally is the health that a tank has taken from others, and lost. It stays on the server.
type damageTally struct{ dealt, taken int }

// garage finds a peer's tank on the server.
type garage map[components.PeerID]ecs.Entity

func tankOf(w *ecs.World, peer components.PeerID) (ecs.Entity, bool) {
	tank := (*ecs.Resource[garage](w))[peer]
	return tank, w.Alive(tank)
}

func serveTanks(s *tickwire.Server) {
	w, byPeer := s.World, garage{}
	*ecs.Resource[garage](w) = byPeer
	s.OnJoin(func(p tickwire.Peer) error {
		team, err := joinTeam(w, p.ID)
		byPeer[p.ID] = tanks.Spawn(w, components.OwnedBy(p.ID),
			ecs.With(components.At(freeSpot(w))), ecs.With(systems.Sphere(tankRadius, tankLayer)),
			ecs.With(Crew{Name: p.Name, Team: team}), ecs.With(Health{HP: fullHealth}),
			ecs.With(Aim{}), ecs.With(Guns{}), ecs.With(Score{}), ecs.With(clocks{}), ecs.With(damageTally{}))
		return err
	})
	s.OnLeave(func(p tickwire.Peer, _ *netsys.Disconnect) error {
		delete(byPeer, p.ID)
		return nil
	})
}

// driveTank runs on the server and, ahead of it, on the owner. Tanks pass through each other: a
// client sees the others in the past, so it could not predict a bump.
func driveTank(step replica.Step, in Drive) {
	w, way := step.World, vec{X: in.X, Z: in.Z}
	if way == (vec{}) || wrecked(w, step.Entity) {
		return
	}
	at := get[components.Transform](w, step.Entity)
	at.Rotation = facing(way)
	at.Position = confine(slide(w, at.Position, way.Scale(tankSpeed*w.Dt()/max(1, way.Len()))), edge(w))
}

// slide moves a tank until it meets a wall, and then along the wall.
func slide(w *ecs.World, from, move vec) vec {
	for range 2 {
		hit, blocked := systems.Trace(w, systems.Line{From: from, To: from.Add(move), Radius: tankRadius, Layers: wallLayer})
		if !blocked {
			return hit.Point
		}
		move = move.Sub(hit.Point.Sub(from))
		move = move.Sub(hit.Normal.Scale(move.Dot(hit.Normal)))
		from = hit.Point.Add(hit.Normal.Scale(skin))
	}
	return from
}

func wrecked(w *ecs.World, tank ecs.Entity) bool { return get[Health](w, tank).HP == 0 }

// hurt takes health from a tank, unless it is shielded or the attacker is a friend or has left.
func hurt(w *ecs.World, tank, attacker ecs.Entity, amount int) error {
	if !tanks.Is(w, tank) || !w.Alive(attacker) || !enemies(w, tank, attacker) ||
		wrecked(w, tank) || w.Tick() < get[clocks](w, tank).shieldedUntil {
		return nil
	}
	health := get[Health](w, tank)
	amount = min(amount, health.HP)
	health.HP -= amount
	get[damageTally](w, attacker).dealt += amount
	get[damageTally](w, tank).taken += amount
	if health.HP == 0 {
		get[Score](w, attacker).Kills++
		get[Score](w, tank).Deaths++
		get[Aim](w, tank).On = false
		w.After(tank, ticks(w, wreckSeconds), func() { respawn(w, tank) })
	}
	if owner, _ := replica.OwnerOf(w, tank).Peer(); !replica.Observes(w, owner, tank) {
		return nil // its owner is away, or has yet to get the tank
	}
	return onDamage.Call(w, tank, Damage{Amount: uint8(amount), By: replica.IDOf(w, attacker)})
}

func respawn(w *ecs.World, tank ecs.Entity) {
	get[Health](w, tank).HP = fullHealth
	get[clocks](w, tank).shieldedUntil = after(w, shieldSeconds)
	_ = replica.Teleport(w, tank, components.At(freeSpot(w))) // the timer would not outlive the tank
}

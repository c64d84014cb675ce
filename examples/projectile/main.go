// Projectile fires rockets: a server call, a multicast for the flash, and an impact that clients
// play from the despawn. That holds even for a rocket that lives less than a tick.
package main

import (
	"fmt"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/internal/demo"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/systems"
)

// Shot is the point that the shooter's own trace gave, to the centimetre.
type Shot struct {
	Target components.Vec3 `net:"step=0.01,range=300"`
}

const rocketSpeed = 60

var (
	proto  = schema.New("projectile")
	_      = replica.Declare[systems.Collider](proto, "Collider")
	block  = replica.DeclareKind(proto, "Block")
	player = replica.DeclareKind(proto, "Player")
	rocket = replica.DeclareKind(proto, "Rocket")

	fire   = rpc.Server[Shot](proto, "Player.Fire", rpc.Reliable)
	onFire = rpc.Multicast[Shot](proto, "Player.OnFire", rpc.Reliable)
)

func server(s *tickwire.Server) error {
	w := s.World
	build := func(at, size components.Vec3) {
		block.Spawn(w, components.Nobody(), ecs.With(components.At(at)), ecs.With(systems.Box(size, 0)))
	}
	build(components.Vec3{Y: -0.5}, components.Vec3{X: 100, Y: 1, Z: 100})   // the floor
	build(components.Vec3{Y: 2, Z: 20}, components.Vec3{X: 8, Y: 4, Z: 0.5}) // a wall, thinner than a rocket's step

	s.OnJoin(func(p tickwire.Peer) error {
		player.Spawn(w, components.OwnedBy(p.ID), ecs.With(components.At(components.Vec3{Y: 1})))
		return nil
	})
	fire.Handle(w, func(call rpc.Call, shot Shot) error {
		from := position(w, call.Entity)
		velocity := systems.Velocity{Linear: shot.Target.Sub(from).Unit().Scale(rocketSpeed)}
		e := rocket.Spawn(w, components.Server(), ecs.With(components.At(from)), ecs.With(velocity))
		w.After(e, 3*w.TickRate(), func() { w.Despawn(e) })
		return onFire.Call(w, call.Entity, shot)
	})
	w.AddSystem("Collide", collide)
	w.AddSystem("Move", systems.Move)
	return nil
}

// collide traces the step that each rocket is about to take, so that none passes through a wall.
func collide(w *ecs.World) error {
	for e, row := range ecs.Each2[components.Transform, systems.Velocity](w) {
		from := row.A.Position
		step := systems.Line{From: from, To: from.Add(row.B.Linear.Scale(w.Dt())), Radius: 0.1}
		if hit, ok := systems.Trace(w, step); ok {
			row.A.Position = hit.Point
			w.Despawn(e)
		}
	}
	return nil
}

func client(c *tickwire.Client) error {
	w := c.World
	onFire.Handle(w, func(_ rpc.Call, shot Shot) error {
		fmt.Printf("  tick %d: peer %d sees a shot at %v\n", w.Tick(), c.ID(), shot.Target)
		return nil
	})
	rocket.OnDespawn(w, func(e ecs.Entity, why replica.DespawnReason) {
		if why == replica.Destroyed {
			fmt.Printf("  tick %d: peer %d plays an impact at %v\n", w.Tick(), c.ID(), position(w, e))
		}
	})
	return nil
}

// shoot fires at whatever lies in a direction, as this client sees it.
func shoot(w *ecs.World, direction components.Vec3) {
	for me := range player.Mine(w) {
		from := position(w, me)
		hit, _ := systems.Trace(w, systems.Line{From: from, To: from.Add(direction.Scale(100))})
		demo.Check(fire.Call(w, me, Shot{Target: hit.Point}))
	}
}

func position(w *ecs.World, e ecs.Entity) components.Vec3 {
	transform, _ := ecs.Get[components.Transform](w, e)
	return transform.Position
}

func main() {
	s := demo.New(tickwire.Game{Schema: proto, Server: server, Client: client}, 0)
	shooter := s.Join("shooter")
	s.Join("bystander")

	fmt.Println("Peer 1 fires at the wall.")
	shoot(shooter.World, components.Vec3{Z: 1})
	s.Step(20)

	fmt.Println("Peer 1 fires at its own feet.")
	shoot(shooter.World, components.Vec3{Y: -1})
	s.Step(20)
}

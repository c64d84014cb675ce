// Package testgame uses each feature that a page can reach through WebAssembly.
package testgame

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// Steer is a runner's input. Throw spawns a ball.
type Steer struct {
	X     float32 `net:"step=0.01,range=1"`
	Throw replica.Press
}

// Badge is a component that comes and goes.
type Badge struct{ Text string }

// The declarations.
var (
	proto   = schema.New("yard")
	_       = replica.DeclareSettings(proto, struct{ Laps int }{Laps: 3})
	_       = replica.Declare[Badge](proto, "Badge")
	steer   = replica.DeclareInput[Steer](proto, "Steer")
	Runners = replica.DeclareKind(proto, "Runner", replica.Predicted(), replica.Interpolated)
	Balls   = replica.DeclareKind(proto, "Ball", replica.PredictedSpawn, replica.Predicted())
	Crates  = replica.DeclareKind(proto, "Crate", replica.Shared(900))
	Flashes = replica.DeclareKind(proto, "Flash")

	Pin    = rpc.Server[string](proto, "Runner.Pin", rpc.Reliable)
	Wave   = rpc.Relay[int](proto, "Runner.Wave", rpc.Reliable)
	Bang   = rpc.Multicast[int](proto, "Flash.Bang", rpc.Reliable)
	Note   = rpc.Message[string](proto, "Note", rpc.Reliable)
	Double = rpc.Request[int, int](proto, "Double")
)

// Game returns the game. Each player gets a runner in each scene.
func Game() tickwire.Game { return tickwire.Game{Schema: proto, Shared: shared, Server: server} }

func shared(w *ecs.World) error {
	steer.Simulate(w, func(s replica.Step, in Steer) {
		at, _ := ecs.Get[components.Transform](s.World, s.Entity)
		at.Position.X += in.X * 3.7 * s.World.Dt()
		if in.Throw {
			Balls.Spawn(s.World, replica.OwnerOf(s.World, s.Entity), ecs.With(*at))
		}
	})
	return nil
}

func server(s *tickwire.Server) error {
	s.OnReady(func(p tickwire.Peer) error {
		Runners.Spawn(s.World, components.OwnedBy(p.ID))
		return nil
	})
	Pin.Handle(s.World, func(call rpc.Call, text string) error {
		if text == "" {
			ecs.Remove[Badge](s.World, call.Entity)
		} else {
			ecs.Set(s.World, call.Entity, Badge{text})
		}
		return nil
	})
	Double.Handle(s.World, func(_ rpc.Call, n int) (int, error) {
		if n == 0 {
			return 0, rpc.Refuse("nothing to double")
		}
		return 2 * n, nil
	})
	return nil
}

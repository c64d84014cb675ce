package house

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// Where a guest and the cat are: the guest upstairs, and the cat under it.
var (
	GuestAt = components.Vec3{X: 8, Y: 3.9, Z: -3}
	CatAt   = components.Vec3{X: 7, Y: 0.9, Z: 3}
)

// Game has the house as the level "House", a red cat, and a green guest for each player, with the method Guest.Point.
type Game struct {
	tickwire.Game
	// Manor is a second level, with a yard of 40, which the game does not spawn.
	Manor *replica.Kind
}

// NewGame returns the game, with a yard of that length.
func NewGame(yard float32) Game {
	s := schema.New("house")
	home, manor := level.Declare(s, "House", Level(yard), 1), level.Declare(s, "Manor", Level(40), 1)
	cat, guest := replica.DeclareKind(s, "Cat", replica.Look{Color: "#ff0000"}), replica.DeclareKind(s, "Guest", replica.Look{Color: "#00ff00"})
	rpc.Server[struct{ At components.Vec3 }](s, "Guest.Point", rpc.Reliable)
	return Game{Manor: manor, Game: tickwire.Game{Schema: s, Server: func(server *tickwire.Server) error {
		home.Spawn(server.World, components.Server())
		cat.Spawn(server.World, components.Server(), ecs.With(components.At(CatAt)))
		server.OnJoin(func(p tickwire.Peer) error {
			guest.Spawn(server.World, components.OwnedBy(p.ID), ecs.With(components.At(GuestAt)))
			return nil
		})
		return nil
	}}}
}

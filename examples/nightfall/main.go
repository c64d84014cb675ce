// Nightfall tells 32 players that night has come, in three ways, and counts what each costs.
//
// A call on every player runs N² times, since everyone observes everyone. A call on one entity
// that stands for the scene, or a message, runs N times.
package main

import (
	"fmt"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/examples/internal/demo"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

const players = 32

var (
	proto  = schema.New("nightfall")
	player = replica.DeclareKind(proto, "Player")
	sky    = replica.DeclareKind(proto, "Sky", replica.AlwaysVisible)

	lightTorch = rpc.Multicast[struct{}](proto, "Player.LightTorch", rpc.Reliable)
	darken     = rpc.Multicast[struct{}](proto, "Sky.Darken", rpc.Reliable)
	night      = rpc.Message[struct{}](proto, "Night", rpc.Reliable)
)

func server(s *tickwire.Server) error {
	sky.Spawn(s.World, components.Server())
	s.OnJoin(func(p tickwire.Peer) error {
		player.Spawn(s.World, components.OwnedBy(p.ID))
		return nil
	})
	return nil
}

// counter counts the runs of a handler.
type counter int

func (n *counter) count(rpc.Call, struct{}) error {
	*n++
	return nil
}

func main() {
	var runs counter
	client := func(c *tickwire.Client) error {
		lightTorch.Handle(c.World, runs.count)
		darken.Handle(c.World, runs.count)
		night.Handle(c.World, runs.count)
		return nil
	}

	s := demo.New(tickwire.Game{Schema: proto, Server: server, Client: client}, 0)
	for range players {
		s.Join("sleeper")
	}
	tally := func(how, method string) {
		s.Step(1)
		sent := s.Server.Stats().Calls[method]
		fmt.Printf("%-24s %5d %5d %5d\n", how, sent.Calls, runs, sent.Bytes)
		runs = 0
	}
	fmt.Printf("%-24s calls  runs bytes\n", fmt.Sprint(players, " players"))

	w := s.Server.World
	for e := range player.All(w) {
		demo.Check(lightTorch.Call(w, e, struct{}{}))
	}
	tally("a call on every player", "Player.LightTorch")

	scene, _ := sky.One(w)
	demo.Check(darken.Call(w, scene, struct{}{}))
	tally("a call on the sky", "Sky.Darken")

	demo.Check(night.Broadcast(w, struct{}{}))
	tally("a message", "Night")
}

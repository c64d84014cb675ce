// Crate has three clients grab one object in the same tick. One wins and moves it, and the others
// snap back.
package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/internal/demo"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

var (
	proto = schema.New("crate")
	// A holder that leaves the crate still for 90 ticks loses it.
	crate = replica.DeclareKind(proto, "Crate", replica.Shared(90))
)

func server(s *tickwire.Server) error {
	crate.Spawn(s.World, components.Nobody())
	crate.ValidateMove(s.World, func(move replica.Write[components.Transform]) error {
		if move.Now.Position.Len() > 50 {
			return errors.New("the crate must stay in the room")
		}
		return nil
	})
	return nil
}

func theCrate(c *tickwire.Client) (ecs.Entity, *components.Transform) {
	e, _ := crate.One(c.World)
	transform, _ := ecs.Get[components.Transform](c.World, e)
	return e, transform
}

// push moves the crate. Writing its Transform is all that it takes.
func push(c *tickwire.Client, x float32) {
	_, transform := theCrate(c)
	transform.Position.X = x
}

func main() {
	s := demo.New(tickwire.Game{Schema: proto, Server: server}, 40*time.Millisecond)
	clients := []*tickwire.Client{s.Join("first"), s.Join("second"), s.Join("third")}
	show := func(afterTicks int) {
		s.Step(afterTicks)
		for _, c := range clients {
			e, transform := theCrate(c)
			fmt.Printf("  peer %d sees it at x=%v", c.ID(), transform.Position.X)
			if holder, held := replica.HolderOf(c.World, e); held {
				fmt.Printf(", held by peer %d", holder)
			}
			fmt.Println()
		}
	}

	fmt.Println("Each asks for the crate, and pushes it without waiting.")
	var winner *tickwire.Client
	for _, c := range clients {
		e, _ := theCrate(c)
		demo.Check(replica.TakeControl(c.World, e, func(won bool) {
			if won {
				winner = c
			}
		}))
		push(c, float32(10*c.ID()))
	}
	show(0)

	fmt.Println("The server picks one.")
	show(15)

	fmt.Println("The winner pushes it through the wall, and the server refuses.")
	push(winner, 99)
	show(15)

	fmt.Println("The winner puts it down at x=5.")
	push(winner, 5)
	e, _ := theCrate(winner)
	demo.Check(replica.ReleaseControl(winner.World, e))
	show(15)
}

// Aiming shows a flag that its owner sets at once, the server confirms, and everyone else sees.
// When the server refuses, the owner is put right.
package main

import (
	"fmt"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/examples/internal/demo"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// Aim is replicated to every observer.
type Aim struct{ On bool }

// stunned marks, on the server alone, a soldier who cannot aim.
type stunned struct{}

var (
	proto   = schema.New("aiming")
	aim     = replica.Declare[Aim](proto, "Aim")
	soldier = replica.DeclareKind(proto, "Soldier")
	setAim  = rpc.Server[Aim](proto, "Soldier.SetAim", rpc.Reliable)
)

func server(s *tickwire.Server) error {
	setAim.Handle(s.World, func(call rpc.Call, want Aim) error {
		if ecs.Has[stunned](call.World, call.Entity) {
			return rpc.Refuse("the soldier is stunned")
		}
		ecs.Set(call.World, call.Entity, want)
		return nil
	})
	return nil
}

// press is what the owner does when the button goes down or up.
func press(w *ecs.World, on bool) {
	me, _ := soldier.One(w)
	demo.Check(setAim.Call(w, me, Aim{On: on}))
	demo.Check(aim.Assume(w, me, Aim{On: on}))
}

func aiming(w *ecs.World) bool {
	e, _ := soldier.One(w)
	flag, _ := ecs.Get[Aim](w, e)
	return flag.On
}

func main() {
	s := demo.New(tickwire.Game{Schema: proto, Server: server}, 60*time.Millisecond)
	owner, other := s.Join("owner"), s.Join("other")
	e := soldier.Spawn(s.Server.World, components.OwnedBy(owner.ID()), ecs.With(Aim{}))
	s.Step(10)

	// watch prints who sees the soldier aiming, whenever that changes.
	watch := func() {
		last := ""
		for tick := range 10 {
			now := fmt.Sprintf("owner %-5v  server %-5v  other %v", aiming(owner.World), aiming(s.Server.World), aiming(other.World))
			if now != last {
				fmt.Printf("  tick %d: %s\n", tick, now)
			}
			last = now
			s.Step(1)
		}
	}

	fmt.Println("The owner aims.")
	press(owner.World, true)
	watch()

	fmt.Println("The owner stops.")
	press(owner.World, false)
	watch()

	fmt.Println("The owner aims while stunned, and the server refuses.")
	ecs.Set(s.Server.World, e, stunned{})
	press(owner.World, true)
	watch()
}

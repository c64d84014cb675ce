// Faulty is a game that misbehaves as its setting says, for the tests of the Python package.
package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/cli"
	"github.com/tickwire/tickwire/match/train"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

type settings struct {
	Fault string `help:"exit, panic, hang, print, kick or end"`
}

var (
	proto = schema.New("faulty")
	rules = replica.DeclareSettings(proto, settings{})
)

func server(s *tickwire.Server) error {
	w := s.World
	w.After(ecs.Entity{}, 6+w.Rand().IntN(10), func() {
		switch rules.Get(w).Fault {
		case "exit":
			os.Exit(3)
		case "panic":
			panic("the rules are broken")
		case "hang":
			fmt.Println("hanging")
			time.Sleep(time.Minute)
		case "print":
			fmt.Print(strings.Repeat("chatter\n", 1<<16)) // more than a pipe holds
		case "kick":
			s.Kick(s.Peers()[0].ID, "out")
		case "end":
			s.End("enough")
		}
	})
	return nil
}

// agent observes a random number.
type agent struct{ w *ecs.World }

func (a agent) Observe(out []float32) { out[0] = a.w.Rand().Float32() }
func (agent) Act([]float32) error     { return nil }

func main() {
	cli.Main(tickwire.Game{Schema: proto, Server: server}, cli.Environment(train.Env{
		Name: "idle", Observations: 1, Choices: []int{2},
		NewAgent: func(w *ecs.World) train.Agent { return agent{w} },
		Reward:   func(w *ecs.World, _ components.PeerID) float64 { return float64(w.Tick()) },
	}))
}

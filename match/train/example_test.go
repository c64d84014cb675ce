package train_test

import (
	"fmt"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/train"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

type Climb struct{ Up float32 }

var (
	proto   = schema.New("climbing")
	climber = replica.DeclareKind(proto, "Climber", replica.Predicted())
	climb   = replica.DeclareInput[Climb](proto, "Climb")
)

var climbing = tickwire.Game{
	Schema: proto,
	Shared: func(w *ecs.World) error {
		climb.Simulate(w, func(step replica.Step, in Climb) {
			at, _ := ecs.Get[components.Transform](w, step.Entity)
			at.Position.Y += in.Up
		})
		return nil
	},
	Server: func(s *tickwire.Server) error {
		s.OnJoin(func(p tickwire.Peer) error {
			climber.Spawn(s.World, components.OwnedBy(p.ID))
			return nil
		})
		return nil
	},
}

var climbingEnv = train.Env{
	Name: "climber-1", Observations: 1, Axes: 1,
	NewAgent: func(w *ecs.World) train.Agent { return climbingAgent{w} },
	Reward:   func(w *ecs.World, _ components.PeerID) float64 { return float64(height(w)) },
}

type climbingAgent struct{ w *ecs.World }

func (a climbingAgent) Observe(out []float32) { out[0] = height(a.w) }

func (a climbingAgent) Act(action []float32) error {
	for me := range climber.Mine(a.w) {
		return climb.Set(a.w, me, Climb{Up: action[0]})
	}
	return nil
}

func height(w *ecs.World) float32 {
	for e := range climber.All(w) {
		at, _ := ecs.Get[components.Transform](w, e)
		return at.Position.Y
	}
	return 0
}

// Two matches step together. One agent climbs, and the other goes down.
func Example() {
	batch, err := train.NewBatch(climbing, climbingEnv, train.Config{Matches: 2, Repeat: 10})
	if err != nil {
		panic(err)
	}
	defer batch.Close()
	if err := batch.Reset(map[int]uint64{0: 1, 1: 2}); err != nil {
		panic(err)
	}
	for range 5 {
		if err := batch.Step([]float32{1, -0.5}); err != nil {
			panic(err)
		}
	}
	fmt.Println(batch.Results[0].Reward, batch.Results[1].Reward)
	// Output: 10 -5
}

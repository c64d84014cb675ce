package testgame

import (
	"errors"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/train"
	"github.com/tickwire/tickwire/netsys/replica"
)

// Env has an agent that observes where its runner is, how often it has shouted, and the sum of where
// the other runners are. It chooses to walk back, stand or walk on, and whether to shout, which earns 1.
func (g *Game) Env() train.Env {
	return train.Env{
		Name: "runner-1", Observations: 3, Choices: []int{3, 2},
		NewAgent: func(w *ecs.World) train.Agent { return agent{g, w} },
		Reward: func(w *ecs.World, peer components.PeerID) float64 {
			for e, count := range ecs.Each[tally](w) {
				if replica.OwnerOf(w, e) == components.OwnedBy(peer) {
					return float64(count.Shouts)
				}
			}
			return 0
		},
	}
}

type agent struct {
	game *Game
	w    *ecs.World
}

func (a agent) Observe(out []float32) {
	for e, row := range ecs.Each2[components.Transform, tally](a.w) {
		if replica.OwnerOf(a.w, e) == replica.Self(a.w) {
			out[0], out[1] = row.A.Position.X, float32(row.B.Shouts)
		} else {
			out[2] += row.A.Position.X
		}
	}
}

func (a agent) Act(action []float32) (err error) {
	for e := range a.game.runner.Mine(a.w) {
		err = a.game.walk.Set(a.w, e, stride{X: int8(action[0]) - 1})
		if action[1] == 1 {
			err = errors.Join(err, a.game.shout.Call(a.w, e, word{}))
		}
	}
	return err
}

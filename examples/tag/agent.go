//go:build !js

package main

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/train"
	"github.com/tickwire/tickwire/netsys/replica"
)

var env = train.Env{
	Name:         "runner-1",
	Observations: 6,
	Axes:         3, // the way to run, and whether to sprint
	NewAgent:     func(w *ecs.World) train.Agent { return agent{w} },
	Reward:       secondsFree,
}

type agent struct{ w *ecs.World }

func (a agent) Observe(out []float32) {
	for me := range runner.Mine(a.w) {
		here, fence := position(a.w, me), rules.Get(a.w).Field
		lungs, _ := ecs.Get[Stamina](a.w, me)
		out[0], out[1], out[2] = here.X/fence, here.Z/fence, float32(lungs.Breath)/100
		if there, ok := nearestRival(a.w, me); ok {
			out[3], out[4] = (there.X-here.X)/fence, (there.Z-here.Z)/fence
		}
		if statusOf(a.w, me).It {
			out[5] = 1
		}
	}
}

func (a agent) Act(action []float32) error {
	for me := range runner.Mine(a.w) {
		there, ok := nearestRival(a.w, me)
		if ok && statusOf(a.w, me).It && there.Distance(position(a.w, me)) < rules.Get(a.w).Reach {
			if err := touch.Call(a.w, me, there); err != nil {
				return err
			}
		}
		return steer.Set(a.w, me, Steer{X: action[0], Z: action[1], Sprint: action[2] > 0})
	}
	return nil
}

func secondsFree(server *ecs.World, peer components.PeerID) float64 {
	for e, score := range ecs.Each[Score](server) {
		if replica.OwnerOf(server, e) == components.OwnedBy(peer) {
			return float64(score.TicksFree) / float64(server.TickRate())
		}
	}
	return 0
}

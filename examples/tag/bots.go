//go:build !js

package main

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
)

var (
	jogger   = match.Bot{Name: "jogger", Setup: sprintWithin(0)}
	sprinter = match.Bot{Name: "sprinter", Setup: sprintWithin(5)}
)

func sprintWithin(near float32) func(*tickwire.Client) error {
	return func(c *tickwire.Client) error {
		c.World.AddSystem("play", func(w *ecs.World) error {
			for me := range runner.Mine(w) {
				return play(w, me, near)
			}
			return nil
		})
		return nil
	}
}

func play(w *ecs.World, me ecs.Entity, near float32) error {
	here, mine := position(w, me), statusOf(w, me)
	there, ok := nearestRival(w, me)
	if !ok {
		return steer.Set(w, me, Steer{})
	}
	toward, gap := there.Sub(here).Unit(), there.Distance(here)
	if !mine.It { // Run away, and bend towards the middle so as not to be cornered.
		inward, aside := here.Scale(-0.9/rules.Get(w).Field), toward.Cross(components.Vec3{Y: 0.5})
		toward = inward.Add(aside).Sub(toward).Unit()
	} else if !mine.Frozen && gap < rules.Get(w).Reach {
		if err := touch.Call(w, me, there); err != nil {
			return err
		}
	}
	return steer.Set(w, me, Steer{X: toward.X, Z: toward.Z, Sprint: gap < near})
}

// nearestRival finds the closest free runner for It, and It for the others.
func nearestRival(w *ecs.World, me ecs.Entity) (at components.Vec3, found bool) {
	here := position(w, me)
	for e := range runner.All(w) {
		if statusOf(w, e).It == statusOf(w, me).It {
			continue
		}
		if p := position(w, e); !found || p.Distance(here) < at.Distance(here) {
			at, found = p, true
		}
	}
	return at, found
}

//go:build !js

package main

import (
	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/systems"
)

var (
	defender = match.Bot{Name: "defender", Setup: defend}
	runner   = match.Bot{Name: "runner", Setup: makeRounds}
)

// defend holds a post upstairs, and goes to the well when it is badly hurt.
func defend(c *tickwire.Client) error {
	paths, err := newPathfinder(c.World)
	if err != nil {
		return err
	}
	post, cure := paths.Goal(), paths.Goal()
	post.Set(spawnPoint(c.World, c.ID()).Position)
	for _, m := range keep.Named("well") {
		cure.Set(m.Transform.Position)
	}
	goal := post
	play(c.World, func(me ecs.Entity) Act {
		switch health := get[Health](c.World, me).Points; {
		case health < fullHealth/2:
			goal = cure
		case health == fullHealth:
			goal = post
		}
		here := position(c.World, me)
		if left, _ := goal.Distance(here); left < 0.5 {
			return Act{}
		}
		next, _ := goal.Next(here)
		return towards(here, next)
	})
	return nil
}

// makeRounds runs and jumps all through the level.
func makeRounds(c *tickwire.Client) error {
	round, err := newTour(c.World)
	if err != nil {
		return err
	}
	play(c.World, func(me ecs.Entity) Act {
		e, _ := lift.One(c.World)
		return round.next(position(c.World, me), position(c.World, e))
	})
	return nil
}

// play gives a bot's player its input in each tick: it moves as it is told to, and shoots at what it sees.
func play(w *ecs.World, move func(me ecs.Entity) Act) {
	w.AddSystem("play", func(w *ecs.World) error {
		for me := range player.Mine(w) {
			in := move(me)
			if at, ok := target(w, position(w, me)); ok {
				in.Aim, in.Fire = at, true
			}
			return act.Set(w, me, in)
		}
		return nil
	})
}

// target returns the nearest monster at about the bot's height, if a shot that way would hit a monster.
func target(w *ecs.World, here components.Vec3) (at components.Vec3, ok bool) {
	nearest := float32(shotRange)
	for e, t := range ecs.Each[components.Transform](w) {
		if p := t.Position; max(p.Y-here.Y, here.Y-p.Y) < 1 && p.Distance(here) < nearest && monster.Is(w, e) {
			at, nearest, ok = p, p.Distance(here), true
		}
	}
	if !ok {
		return at, false
	}
	hit, _ := systems.Trace(w, lineOfFire(here, at))
	return at, monster.Is(w, hit.Entity)
}

func towards(here, there components.Vec3) Act {
	direction := flat(there.Sub(here)).Unit()
	return Act{X: direction.X, Z: direction.Z, Aim: here.Add(direction.Scale(shotRange))}
}

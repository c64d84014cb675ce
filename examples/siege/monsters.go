package main

import (
	"cmp"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/systems"
)

const (
	biteReach = 0.6 // metres from a player's centre to a monster's skin
	// thinkTicks is how often a monster chooses its heading. In between it goes less than its own radius.
	thinkTicks = 3
)

// Monster is a lair's extras, and a component of the monsters that come from that lair.
type Monster struct {
	Speed   float32
	heading components.Vec3
	ticks   int
}

var lairs = keep.Named("lair")

func addMonsters(w *ecs.World, paths *level.Pathfinder) {
	prey := paths.Goal()
	w.AddSystem("breed", breed)
	w.AddSystem("chase", func(w *ecs.World) error { chase(w, prey); return nil })
	w.AddSystem("bite", bite, ecs.Every(max(w.TickRate()/2, 1)))
}

// breed makes up the monsters' number, in lairs chosen at random.
func breed(w *ecs.World) error {
	missing := rules.Get(w).Monsters
	for range monster.All(w) {
		missing--
	}
	for range missing {
		lair := lairs[w.Rand().IntN(len(lairs))]
		m, err := level.Extras[Monster](lair)
		if err != nil {
			return err
		}
		m.ticks = w.Rand().IntN(thinkTicks) // so that they do not all think in one tick
		monster.Spawn(w, components.Server(), ecs.With(somewhereIn(w, lair)), ecs.With(m), ecs.With(Health{fullHealth}),
			ecs.With(systems.Character{}), ecs.With(mover.Collider(monsters)))
	}
	return nil
}

// chase sends each monster towards the nearest player. They share one goal, so one search serves them all.
func chase(w *ecs.World, prey *level.Goal) {
	var points []components.Vec3
	for e := range player.All(w) {
		points = append(points, position(w, e))
	}
	prey.Set(points...)

	for e := range monster.All(w) {
		m := get[Monster](w, e)
		m.ticks++
		if m.ticks%thinkTicks == 0 {
			here := position(w, e)
			next, ok := prey.Next(here)
			if !ok { // No path leads to a player who is on a crate or on the lift.
				next = nearest(here, points)
			}
			m.heading = next.Sub(here)
		}
		walk(w, e, &monsterMover, m.heading, m.Speed)
	}
}

// nearest returns the nearest of the points, or here if there are none.
func nearest(here components.Vec3, points []components.Vec3) components.Vec3 {
	if len(points) == 0 {
		return here
	}
	return slices.MinFunc(points, func(a, b components.Vec3) int { return cmp.Compare(a.Distance(here), b.Distance(here)) })
}

// bite hurts each player once for every monster that touches it.
func bite(w *ecs.World) error {
	for e := range player.All(w) {
		biters := systems.Overlap(w, systems.Ball{Center: position(w, e), Radius: biteReach, Layers: monsters}, nil)
		hurt(w, e, len(biters)*rules.Get(w).Bite)
	}
	return nil
}

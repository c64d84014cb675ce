package systems_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/systems"
)

// watchTriggers logs a world's visits by the names of their entities.
func watchTriggers(w *ecs.World, names map[ecs.Entity]string) (step func() []string) {
	var log []string
	note := func(verb string) func(trigger, e ecs.Entity) {
		return func(trigger, e ecs.Entity) {
			if ecs.Has[systems.Trigger](w, trigger) && ecs.Has[components.Transform](w, e) {
				log = append(log, names[e]+verb+names[trigger])
			}
		}
	}
	systems.OnTrigger(w, note(" enters "), note(" leaves "))
	return func() (since []string) {
		if err := w.Step(); err != nil {
			panic(err)
		}
		since, log = log, nil
		return since
	}
}

func TestATriggerTellsOfEachEnterAndLeaveOnce(t *testing.T) {
	w := ecs.NewWorld(ecs.Config{})
	turned := components.Transform{Rotation: components.Yaw(math.Pi / 4)}
	gate := w.Spawn(ecs.With(turned), ecs.With(systems.Trigger{HalfSize: vec{X: 1, Y: 1, Z: 1}, Layers: players}))
	ann, crate := place(w, vec{X: 1.1, Z: 1.1}, person.Collider(players)), place(w, vec{X: 1.95}, systems.Box(vec{X: 1, Y: 9, Z: 9}, players))
	place(w, vec{}, systems.Sphere(1, walls))
	step := watchTriggers(w, map[ecs.Entity]string{gate: "gate", ann: "ann", crate: "crate"})

	assert.Empty(t, step())
	transformOf(w, ann).Position = vec{X: 0.9, Z: 0.9}
	assert.Equal(t, []string{"ann enters gate"}, step())
	assert.Empty(t, step())
	transformOf(w, ann).Position, transformOf(w, crate).Position = vec{Y: 2}, vec{X: 1.9}
	assert.Equal(t, []string{"ann leaves gate", "crate enters gate"}, step())
	ecs.Remove[systems.Collider](w, crate)
	transformOf(w, ann).Position = vec{Y: 1.8}
	assert.Equal(t, []string{"crate leaves gate", "ann enters gate"}, step())
	w.Despawn(gate)
	assert.Equal(t, []string{"ann leaves gate"}, step())

	_, hit := systems.Trace(w, systems.Line{From: vec{Z: -9}, To: vec{Z: 9}, Layers: players})
	assert.False(t, hit)
}

func TestAPickupThatDespawnsOnEnterIsTakenOnce(t *testing.T) {
	w := ecs.NewWorld(ecs.Config{})
	coin := w.Spawn(ecs.With(components.Transform{}), ecs.With(systems.Trigger{Radius: 1}))
	ann, bob := place(w, vec{}, person.Collider(players)), place(w, vec{}, person.Collider(players))
	names := map[ecs.Entity]string{coin: "coin", ann: "ann", bob: "bob"}
	var taken []string
	systems.OnTrigger(w, func(trigger, e ecs.Entity) {
		taken = append(taken, names[e])
		w.Despawn(trigger)
	}, nil)
	step := watchTriggers(w, names)
	assert.Empty(t, step(), "a later listener finds the coin gone")
	assert.Equal(t, []string{"ann"}, taken)
}

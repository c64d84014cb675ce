package prediction_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/systems"
)

func TestACharacterThatIsPushedIsNotCorrected(t *testing.T) {
	t.Run("with inputs from a system", func(t *testing.T) { testPush(t, false) })
	// Such an input has the view of the last frame, and not that of the step.
	t.Run("with inputs between steps", func(t *testing.T) { testPush(t, true) })
}

func testPush(t *testing.T, betweenSteps bool) {
	const crowd = 1
	s := schema.New("push")
	replica.Declare[systems.Collider](s, "Collider")
	steer := replica.DeclareInput[liftInput](s, "Steer")
	hero := replica.DeclareKind(s, "Hero", replica.Predicted(replica.Declare[systems.Character](s, "Character")))
	bully := replica.DeclareKind(s, "Bully", replica.Interpolated)
	mover := systems.Mover{Radius: 0.4, Height: 1.8, Characters: crowd}

	m := matchtest.NewWith(t, fixture.Game(s, func(w *ecs.World) {
		steer.Simulate(w, func(step replica.Step, _ liftInput) { mover.Step(w, step.Entity) })
	}), matchtest.Config{Link: netsys.Conditions{Latency: 50 * time.Millisecond}})
	w, c := m.Server.World, m.Join()
	w.AddSystem("Move", systems.Move)
	setInput := func(w *ecs.World) (err error) {
		for e := range hero.Mine(w) {
			err = steer.Set(w, e, liftInput{})
		}
		return err
	}
	play := m.Step
	if betweenSteps {
		play = func(ticks int) {
			for range ticks {
				assert.NoError(t, setInput(c.World))
				m.Step(1)
			}
		}
	} else {
		c.World.AddSystem("Steer", setInput)
	}
	e := hero.Spawn(w, fixture.Owner(c), ecs.With(systems.Character{}))
	// The bully's positions fall between those that the wire holds.
	bully.Spawn(w, components.Server(), ecs.With(components.At(components.Vec3{X: -6})),
		ecs.With(systems.Collider{Radius: 3, Layers: crowd}), ecs.With(systems.Velocity{Linear: components.Vec3{X: 1.0137}}))
	play(60)
	before := c.Stats().Corrections
	play(150)

	assert.Greater(t, fixture.Get[components.Transform](t, w, e).Position.Len(), float32(2), "it was pushed")
	assert.Equal(t, before, c.Stats().Corrections)
}

package prediction_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys/replica"
)

// frames returns how far an entity is drawn to move along X in each frame of a second, at five frames a tick.
func (s *scene) frames(e ecs.Entity) (moves []float32) {
	last := drawn(s.player, e, 0.8).X
	for range 30 {
		s.Step(1)
		for frame := range 5 {
			x := drawn(s.player, e, float32(frame)/5).X
			moves, last = append(moves, x-last), x
		}
	}
	return moves
}

func TestOwnAndOthersEntitiesAreDrawnEvenlyBetweenTicks(t *testing.T) {
	s := play(t, clean)
	other := target.Spawn(s.world, components.Server())
	s.eachTick(func(int) { at(s.world, other).Position.X += 0.5 })
	s.hold(Steer{X: 1})
	s.frames(s.avatar)

	for e, perTick := range map[ecs.Entity]float32{s.avatar: 0.137, other: 0.5} {
		for _, move := range s.frames(e) {
			require.InDelta(t, perTick/5, move, 1e-3)
		}
	}
}

func TestACorrectionIsEasedAndATeleportIsNot(t *testing.T) {
	s := play(t, clean)
	s.hold(Steer{})
	s.frames(s.avatar)

	at(s.world, s.avatar).Position.X = 2
	moves := s.frames(s.avatar)
	assert.GreaterOrEqual(t, slices.Min(moves), float32(0))
	assert.Less(t, slices.Max(moves), float32(0.25))
	assert.InDelta(t, 2, drawn(s.player, s.avatar, 0).X, 1e-3)

	require.NoError(t, replica.Teleport(s.world, s.avatar, components.At(components.Vec3{X: 4})))
	assert.InDelta(t, 2, slices.Max(s.frames(s.avatar)), 1e-3)
}

func TestGainingAndLosingAMovingEntityIsEased(t *testing.T) {
	s := play(t, clean)
	s.step = func(step replica.Step, _ Steer) { at(step.World, step.Entity).Position.X += 0.3 }
	s.hold(Steer{})
	s.frames(s.avatar)
	for _, owner := range []components.Owner{components.Server(), fixture.Owner(s.player)} {
		require.NoError(t, replica.SetOwner(s.world, s.avatar, owner))
		moves := s.frames(s.avatar)
		assert.Greater(t, slices.Min(moves), float32(-0.2))
		assert.Less(t, slices.Max(moves), float32(0.3))
	}
}

package prediction_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

func TestTheServersStateIsWhatTheStepsComputedAndTheOwnerIsNotCorrected(t *testing.T) {
	for _, c := range []struct {
		degreesPerSecond float32
		tickRate         int
	}{{2, 30}, {3, 30}, {7, 30}, {4, 60}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			s := newScene(t, clean, tickwire.ServerConfig{TickRate: c.tickRate})
			var want components.Transform
			turn := func(pose *components.Transform) {
				pose.Rotation = components.Yaw(c.degreesPerSecond * math.Pi / 180 / float32(c.tickRate)).Mul(pose.Rotation)
				pose.Position.X += 0.001
			}
			want = *at(s.world, s.avatar)
			s.step = func(step replica.Step, _ Steer) {
				turn(at(step.World, step.Entity))
				if fixture.IsServer(step.World) {
					turn(&want)
				}
			}
			s.hold(Steer{})
			s.Step(5 * c.tickRate)

			assert.Equal(t, want, *at(s.world, s.avatar))
			assert.InEpsilon(t, 5*c.degreesPerSecond, want.Rotation.Yaw()*180/math.Pi, 0.05)
			assert.Zero(t, s.corrections())
		})
	}
}

func TestOneNudgeCostsOneCorrectionThatNamesBothValues(t *testing.T) {
	s := play(t, clean)
	s.step = func(step replica.Step, _ Steer) { fixture.Get[Speed](t, step.World, step.Entity).X += 0.0137 }
	var heard []replica.Correction
	replica.OnCorrection(s.player.World, func(c replica.Correction) { heard = append(heard, c) })
	s.hold(Steer{})
	s.Step(30)
	before := fixture.Get[Speed](t, s.world, s.avatar).X
	fixture.Get[Speed](t, s.world, s.avatar).X += 5.0321
	tick := s.world.Tick() + 1
	s.Step(300)

	tenths := func(x float32) string { return fmt.Sprintf(`{"X":%.1f}`, x) }
	assert.Equal(t, []replica.Correction{
		{Entity: s.own(), Tick: tick, Component: "Speed", Predicted: tenths(before + 0.0137), Actual: tenths(before + 5.0458)},
	}, heard)
}

func TestARightPredictionCostsNoExactState(t *testing.T) {
	bytesAt := func(revision int) (bytes int) {
		s := play(t, clean)
		c := s.join(tickwire.ClientConfig{Revision: revision})
		require.NoError(t, replica.SetOwner(s.world, s.avatar, fixture.Owner(c)))
		s.hold(Steer{X: 1})
		s.Step(30)
		c.Link.Down.Tap(func(_ []byte, datagrams [][]byte) { bytes += len(slices.Concat(datagrams...)) })
		s.Step(100)
		return bytes
	}
	assert.Less(t, bytesAt(2), bytesAt(1), "exact state in every tick would double the bytes")
}

// shieldOnPress adds a Shield for five ticks, unless the walker is stunned.
func shieldOnPress(step replica.Step, in Steer) {
	w, e := step.World, step.Entity
	if up, ok := ecs.Get[Shield](w, e); ok {
		up.Ticks--
		if up.Ticks == 0 {
			ecs.Remove[Shield](w, e)
		}
	}
	if bool(in.Fire) && !ecs.Has[Stun](w, e) {
		ecs.Set(w, e, Shield{5})
	}
}

func TestAComponentThatBothSidesAddAndRemoveCostsNoCorrection(t *testing.T) {
	s := play(t, netsys.Conditions{Latency: 150 * time.Millisecond})
	s.step = shieldOnPress
	var journal []string
	ecs.OnAdd(s.player.World, func(ecs.Entity, *Shield) { journal = append(journal, "add") })
	ecs.OnRemove(s.player.World, func(ecs.Entity, *Shield) { journal = append(journal, "remove") })
	s.hold(Steer{})
	s.press()
	s.Step(60)

	assert.Equal(t, []string{"add", "remove"}, journal)
	assert.Zero(t, s.corrections())
}

func TestAComponentThatTheServerDoesNotAddIsTakenBack(t *testing.T) {
	s := play(t, clean)
	s.step = func(step replica.Step, in Steer) {
		if bool(in.Fire) && !ecs.Has[Stun](step.World, step.Entity) {
			ecs.Set(step.World, step.Entity, Shield{5})
		}
	}
	s.hold(Steer{})
	s.Step(10)
	ecs.Set(s.world, s.avatar, Stun{})
	s.press()
	s.Step(1)
	require.True(t, ecs.Has[Shield](s.player.World, s.own()))
	s.Step(30)

	assert.False(t, ecs.Has[Shield](s.player.World, s.own()))
	assert.Equal(t, 1, s.corrections())
	assert.True(t, s.Finish())
}

func TestAnAssumedValueOutlastsCorrectionsAndEndsWithTheAnswer(t *testing.T) {
	s := play(t, netsys.Conditions{Latency: 150 * time.Millisecond})
	boost.Handle(s.world, func(rpc.Call, struct{}) error { return nil }) // it grants nothing
	s.eachTick(func(int) { at(s.world, s.avatar).Position.Z++ })
	s.hold(Steer{})
	s.Step(30)
	require.NoError(t, boost.Call(s.player.World, s.own(), struct{}{}))
	require.NoError(t, speed.Assume(s.player.World, s.own(), Speed{9}))

	var seen []float32
	for range 30 {
		s.Step(1)
		seen = append(seen, fixture.Get[Speed](t, s.player.World, s.own()).X)
	}
	assert.GreaterOrEqual(t, slices.Index(seen, 0), 9, "it holds for the round trip")
	assert.Equal(t, []float32{9, 0}, slices.Compact(seen))
}

func TestADespawnCallbackSeesTheFinalStateOfAPredictedEntity(t *testing.T) {
	s := play(t, clean)
	var last float32
	walker.OnDespawn(s.player.World, func(e ecs.Entity, _ replica.DespawnReason) { last = at(s.player.World, e).Position.X })
	s.hold(Steer{X: 1})
	s.Step(30)
	final := at(s.world, s.avatar).Position.X
	s.world.Despawn(s.avatar)
	s.Step(10)
	assert.InDelta(t, final, last, 0.006)
}

func TestAnEntityPassesBetweenOwnersOfBothRevisionsWithNoCorrection(t *testing.T) {
	s := play(t, clean)
	old := s.join(tickwire.ClientConfig{Revision: 1})
	s.give = func(w *ecs.World) Steer { return Steer{X: w.Rand().Float32()} }
	for _, owner := range []*matchtest.Client{old, s.player, old, s.player} {
		s.Step(60)
		require.NoError(t, replica.SetOwner(s.world, s.avatar, fixture.Owner(owner)))
	}
	s.Step(60)

	assert.Zero(t, old.Stats().Corrections)
	assert.Zero(t, s.corrections())
	assert.True(t, s.Finish())
}

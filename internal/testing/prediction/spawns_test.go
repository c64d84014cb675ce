package prediction_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// armed is a scene in which a press fires rockets, with a journal of the player's callbacks for them.
type armed struct {
	*scene
	journal []string
	// salvo is how many rockets one press fires.
	salvo int
}

func arm(t *testing.T, link netsys.Conditions) *armed {
	t.Helper()
	a := &armed{scene: play(t, link), salvo: 1}
	a.step = func(step replica.Step, in Steer) {
		w := step.World
		for i := 0; i < a.salvo && bool(in.Fire) && !ecs.Has[Stun](w, step.Entity); i++ {
			muzzle := at(w, step.Entity).Position.Add(components.Vec3{Y: float32(i)})
			rocket.Spawn(w, replica.OwnerOf(w, step.Entity), ecs.With(components.At(muzzle)))
		}
	}
	rocket.OnSpawn(a.player.World, func(ecs.Entity) { a.journal = append(a.journal, "spawn") })
	rocket.OnDespawn(a.player.World, func(_ ecs.Entity, why replica.DespawnReason) { a.journal = append(a.journal, why.String()) })
	a.hold(Steer{})
	a.Step(10)
	return a
}

// fire returns the rockets that the player has in the tick of its press.
func (a *armed) fire() []ecs.Entity {
	a.press()
	a.Step(1)
	return slices.Collect(rocket.All(a.player.World))
}

func TestTheServersSpawnsTakeThePlacesOfThePredictedOnes(t *testing.T) {
	a := arm(t, clean)
	a.salvo = 3
	w, predicted := a.player.World, a.fire()
	require.Len(t, predicted, 3)
	assert.Zero(t, replica.IDOf(w, predicted[0]))
	assert.ErrorContains(t, boost.Call(w, predicted[0], struct{}{}), "has not confirmed")

	for tick := 1; tick <= 20; tick++ {
		a.Step(1)
		for i, e := range predicted {
			require.Equal(t, components.Vec3{Y: float32(i), Z: float32(tick)}, at(w, e).Position)
		}
	}
	for i, e := range slices.Collect(rocket.All(a.world)) {
		assert.Equal(t, predicted[i], a.player.Replica(e))
	}
	assert.Equal(t, []string{"spawn", "spawn", "spawn"}, a.journal)
	assert.Zero(t, a.corrections())
	assert.True(t, a.Finish())
}

func TestASpawnThatTheServerDoesNotMakeIsWithdrawn(t *testing.T) {
	a := arm(t, clean)
	ecs.Set(a.world, a.avatar, Stun{})
	require.Len(t, a.fire(), 1)
	a.Step(10)
	assert.Equal(t, []string{"spawn", "withdrawn"}, a.journal)
}

func TestACorrectionBeforeTheConfirmationMovesTheSameSpawn(t *testing.T) {
	a := arm(t, clean)
	at(a.world, a.avatar).Position.X = 3
	predicted := a.fire()[0]
	a.Until(func() bool { return a.corrections() > 0 })
	require.Zero(t, replica.IDOf(a.player.World, predicted))
	assert.EqualValues(t, 3, at(a.player.World, predicted).Position.X)
	a.Step(10)

	assert.NotZero(t, replica.IDOf(a.player.World, predicted))
	assert.Equal(t, []string{"spawn"}, a.journal)
	assert.Equal(t, 1, a.corrections())
}

func TestASpawnWhosePressIsLateKeepsItsEntity(t *testing.T) {
	for lost := 1; lost <= 8; lost++ {
		a := arm(t, clean)
		a.player.Link.Up.DropDatagrams(lost)
		predicted := a.fire()[0]
		a.Step(30)

		e, _ := rocket.One(a.world)
		assert.Equal(t, 1, count(a.world, rocket))
		assert.Equal(t, []string{"spawn"}, a.journal, "%d inputs lost", lost)
		assert.Equal(t, predicted, a.player.Replica(e))
	}
}

func TestALatePressSpawnsOnceWhileTheStreamIsHeldUp(t *testing.T) {
	for _, stages := range []int{1, 2} {
		a := arm(t, clean)
		a.onFlight = func(step replica.Step) {
			if w, place := step.World, at(step.World, step.Entity).Position; stages == 2 && place.Y == 0 && place.Z == rocketSpeed {
				rocket.Spawn(w, replica.OwnerOf(w, step.Entity), ecs.With(components.At(components.Vec3{Y: 1})))
			}
		}
		a.eachTick(func(tick int) { at(a.world, a.avatar).Position.X = float32(tick) })
		// The player goes on hearing that its press has not acted, and cannot know what the server has spawned.
		a.player.Link.Down.HoldStream()
		prop.Spawn(a.world, components.Server())
		a.player.Link.Up.DropDatagrams(6)
		a.fire()
		for range 20 {
			a.Step(1)
			require.LessOrEqual(t, count(a.player.World, rocket), stages)
		}
		a.player.Link.Down.ReleaseStream()
		a.Step(20)
		assert.Equal(t, stages, count(a.world, rocket))
		assert.Equal(t, stages, count(a.player.World, rocket))
	}
}

func TestASpawnThatTheServerDestroysAtOnceIsConfirmedAndDestroyed(t *testing.T) {
	a := arm(t, clean)
	a.eachTick(func(int) {
		for e := range rocket.All(a.world) {
			a.world.Despawn(e)
		}
	})
	a.fire()
	a.Step(10)
	assert.Equal(t, []string{"spawn", "destroyed"}, a.journal)
}

func TestASpawnGoesIfItsMakerWasDespawnedFirst(t *testing.T) {
	a := arm(t, clean)
	a.press()
	a.world.Despawn(a.avatar)
	a.Step(15)
	assert.Equal(t, []string{"spawn", "withdrawn"}, a.journal)
}

func TestASpawnThatArrivesBeforeItIsPredictedExistsOnce(t *testing.T) {
	a := arm(t, netsys.Conditions{})
	fuse := a.world.Tick() + 4
	a.step = func(step replica.Step, _ Steer) {
		if step.Tick == fuse {
			rocket.Spawn(step.World, replica.OwnerOf(step.World, step.Entity))
		}
	}
	for range 6 { // the client stalls
		require.NoError(t, a.Server.Step())
		a.Network.Advance(time.Second / 30)
	}
	a.Step(30)
	assert.Equal(t, []string{"spawn"}, a.journal)
	assert.Equal(t, 1, count(a.player.World, rocket))
}

func TestAnUnconfirmedSpawnDoesNotSpoilTheEnd(t *testing.T) {
	a := arm(t, clean)
	a.fire()
	assert.True(t, a.Finish())
	assert.Equal(t, []string{"spawn", "withdrawn"}, a.journal)
}

func TestOnViewTimeARocketLeavesTheMuzzleAndReachesItsImpact(t *testing.T) {
	s := play(t, netsys.Conditions{Latency: 50 * time.Millisecond, Jitter: 60 * time.Millisecond})
	w := s.player.World
	var path []float32
	var burstAt float32
	burst.Handle(w, func(c rpc.Call, _ struct{}) error { burstAt = at(w, c.Entity).Position.Z; return nil })
	e := rocket.Spawn(s.world, components.Server())
	for tick := range 40 {
		if tick == 20 {
			require.NoError(t, burst.Call(s.world, e, struct{}{}))
			s.world.Despawn(e)
		}
		s.Step(1)
		if mine, ok := rocket.One(w); ok {
			path = append(path, at(w, mine).Position.Z)
			require.Zero(t, burstAt)
		}
	}

	require.NotEmpty(t, path)
	for i := 1; i < len(path); i++ {
		assert.InDelta(t, rocketSpeed, path[i]-path[i-1], 0.13, "it never hangs")
	}
	assert.Less(t, path[0], float32(2*rocketSpeed))
	assert.GreaterOrEqual(t, path[len(path)-1], float32(19*rocketSpeed))
	assert.EqualValues(t, 20*rocketSpeed, burstAt)
}

func TestABurstOfLatePressesWithdrawsNoSpawn(t *testing.T) {
	for _, lost := range []int{5, 14} {
		a := arm(t, clean)
		passer := target.Spawn(a.world, components.Server())
		a.eachTick(func(int) { at(a.world, passer).Position.X++ }) // so the server's frames keep coming
		a.player.Link.Up.DropDatagrams(lost)
		for range 20 {
			a.fire()
		}
		a.Step(60)
		assert.Equal(t, slices.Repeat([]string{"spawn"}, 20), a.journal, "%d inputs lost", lost)
		assert.Equal(t, 20, count(a.world, rocket))
	}
}

func TestUnderBurstLossNoSpawnIsWithdrawn(t *testing.T) {
	fixture.SkipIfShort(t)
	bursty := jittery
	bursty.Burst, bursty.Loss = 4, 0.05
	a := arm(t, bursty)
	a.eachTick(func(int) {
		for e := range rocket.All(a.world) {
			if at(a.world, e).Position.Z > 20*rocketSpeed {
				a.world.Despawn(e)
			}
		}
	})
	for range 3000 {
		a.fire()
		a.Step(4)
	}
	a.Step(90)
	slices.Sort(a.journal)
	assert.Equal(t, []string{"destroyed", "spawn"}, slices.Compact(slices.Clone(a.journal)))
	assert.Len(t, a.journal, 2*3000)
}

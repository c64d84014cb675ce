package prediction_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/systems"
)

var hand = components.At(components.Vec3{X: 0.5, Y: 1})

func assertOn(t *testing.T, parent, child, local components.Transform) {
	t.Helper()
	require.Less(t, parent.Position.Add(parent.Rotation.Rotate(local.Position)).Distance(child.Position), float32(0.002))
}

func TestAChainSitsOnItsParentInEveryWorld(t *testing.T) {
	for name, mover := range map[string]func(s *scene) ecs.Entity{
		"predicted": func(s *scene) ecs.Entity {
			s.step = func(step replica.Step, _ Steer) { circle(step.World, step.Entity) }
			s.hold(Steer{})
			return s.avatar
		},
		"interpolated": func(s *scene) ecs.Entity {
			e := target.Spawn(s.world, components.Server())
			s.eachTick(func(int) { circle(s.world, e) })
			return e
		},
		"moved by its owner": func(s *scene) ecs.Entity {
			s.player.World.AddSystem("row", func(w *ecs.World) error {
				for e := range raft.Mine(w) {
					circle(w, e)
				}
				return nil
			})
			return raft.Spawn(s.world, fixture.Owner(s.player))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := play(t, jittery)
			watcher := s.join(tickwire.ClientConfig{})
			chain := []ecs.Entity{mover(s), prop.Spawn(s.world, components.Server()), target.Spawn(s.world, components.Server()), prop.Spawn(s.world, components.Server())}
			for i := 1; i < len(chain); i++ {
				require.NoError(t, replica.Attach(s.world, chain[i], chain[i-1], hand))
			}
			s.Step(30)
			for range 200 {
				s.Step(1)
				for i := 1; i < len(chain); i++ {
					assertOn(t, *at(s.world, chain[i-1]), *at(s.world, chain[i]), hand)
					for _, c := range []*matchtest.Client{s.player, watcher} {
						parent, child := c.Replica(chain[i-1]), c.Replica(chain[i])
						assertOn(t, *at(c.World, parent), *at(c.World, child), hand)
						drawnParent, _ := replica.TransformAt(c.World, parent, 0.4)
						drawnChild, _ := replica.TransformAt(c.World, child, 0.4)
						assertOn(t, drawnParent, drawnChild, hand)
					}
				}
			}
			assert.Greater(t, at(s.world, chain[3]).Position.Len(), float32(5))
			assert.True(t, s.Finish())
		})
	}
}

func TestAPlayerStepsOntoAMovingPlatformWalksAndStepsOffWithNoCorrection(t *testing.T) {
	s := play(t, clean)
	platform := target.Spawn(s.world, components.Server())
	s.eachTick(func(int) { circle(s.world, platform) })
	s.step = func(step replica.Step, in Steer) {
		w, e := step.World, step.Entity
		walk(step, in)
		_, _, riding := replica.Parent(w, e)
		switch under, _ := target.One(w); {
		case bool(in.Fire) && riding:
			assert.NoError(t, replica.Detach(w, e))
		case bool(in.Fire):
			assert.NoError(t, replica.AttachInPlace(w, e, under))
		}
	}
	s.give = func(w *ecs.World) Steer { return Steer{X: w.Rand().Float32()*2 - 1} }
	for round := range 6 {
		s.Step(40)
		_, _, riding := replica.Parent(s.world, s.avatar)
		require.Equal(t, round%2 == 1, riding)
		s.press()
	}
	assert.Zero(t, s.corrections())
}

func TestBadAttachmentsAreErrors(t *testing.T) {
	s := play(t, clean)
	w := s.world
	a, b := prop.Spawn(w, components.Server()), prop.Spawn(w, components.Server())
	require.NoError(t, replica.Attach(w, b, a, hand))
	s.Step(10)

	assert.ErrorContains(t, replica.Attach(w, a, b, hand), "cycle")
	assert.ErrorContains(t, replica.Attach(w, a, a, hand), "cycle")
	assert.ErrorContains(t, replica.Attach(w, raft.Spawn(w, components.Server()), a, hand), "replica.Attachable")
	assert.ErrorContains(t, replica.Attach(w, a, s.avatar, components.At(components.Vec3{X: float32(math.NaN())})), "Position")
	assert.ErrorContains(t, replica.Attach(s.player.World, s.own(), s.player.Replica(a), hand), "own step")
	assert.Equal(t, []ecs.Entity{b}, slices.Collect(replica.Children(w, a)))
}

func TestChildrenAreObservedWithTheirParentAndAfterIt(t *testing.T) {
	s := play(t, clean)
	w := s.player.World
	child := prop.Spawn(s.world, components.Server())
	parent := target.Spawn(s.world, components.Server())
	require.NoError(t, replica.Attach(s.world, child, parent, hand))
	var order []string
	target.OnSpawn(w, func(ecs.Entity) { order = append(order, "parent") })
	prop.OnSpawn(w, func(ecs.Entity) { order = append(order, "child") })
	s.Step(10)
	assert.Equal(t, []string{"parent", "child"}, order)

	require.NoError(t, replica.Hide(s.world, parent, s.player.ID()))
	s.Step(10)
	assert.False(t, s.player.Sees(child))

	require.NoError(t, replica.Attach(s.world, s.avatar, child, hand))
	s.Step(10)
	assert.True(t, s.player.Sees(parent) && s.player.Sees(child), "the player hangs from both")
}

func TestAParentThatDespawnsLeavesItsChildrenWhereTheyAre(t *testing.T) {
	s := play(t, clean)
	parent, child := target.Spawn(s.world, components.Server()), prop.Spawn(s.world, components.Server())
	require.NoError(t, replica.Attach(s.world, child, parent, hand))
	s.Step(10)
	at(s.world, parent).Position.Z = 7
	s.world.Despawn(parent)
	s.Step(10)

	_, _, attached := replica.Parent(s.player.World, s.player.Replica(child))
	assert.False(t, attached)
	assert.Equal(t, components.Vec3{X: 0.5, Y: 1, Z: 7}, shown(s.player, child))
}

func TestAHandlerCanFindARiderWhereItsOwnerSawIt(t *testing.T) {
	s := play(t, clean)
	truck := target.Spawn(s.world, components.Server())
	s.eachTick(func(int) { circle(s.world, truck) })
	require.NoError(t, replica.Attach(s.world, s.avatar, truck, hand))
	var asSeen, asItIs float32
	shoot.Handle(s.world, func(c rpc.Call, from components.Vec3) error {
		seen, _ := systems.TransformAs(s.world, c.From, c.Entity)
		asSeen, asItIs = seen.Position.Distance(from), at(s.world, c.Entity).Position.Distance(from)
		return nil
	})
	s.Step(30)
	require.NoError(t, shoot.Call(s.player.World, s.own(), shown(s.player, s.avatar)))
	s.Step(10)
	assert.Less(t, asSeen, float32(0.002))
	assert.Greater(t, asItIs, float32(0.2))
}

func TestAStepFindsItsWeaponWhereItHasJustMovedIt(t *testing.T) {
	s := play(t, clean)
	require.NoError(t, replica.Attach(s.world, prop.Spawn(s.world, components.Server()), s.avatar, hand))
	s.Step(10)
	steps := 0
	s.step = func(step replica.Step, _ Steer) {
		w := step.World
		circle(w, step.Entity)
		gun, _ := prop.One(w)
		muzzle, _ := systems.TransformAs(w, s.player.ID(), gun)
		assertOn(t, *at(w, step.Entity), muzzle, hand)
		steps++
	}
	s.hold(Steer{})
	s.Step(30)
	assert.Greater(t, steps, 30)
}

func TestBothSidesOfAStepTraceTheSameWorld(t *testing.T) {
	s := play(t, clean)
	lift := target.Spawn(s.world, components.Server(), ecs.With(systems.Sphere(1, 1)))
	s.eachTick(func(tick int) { at(s.world, lift).Position.Y = float32(tick%50) / 10 })
	require.NoError(t, replica.Attach(s.world, prop.Spawn(s.world, components.Server()), lift, hand))
	s.Step(30)
	ecs.Set(s.player.World, s.player.Replica(lift), systems.Sphere(1, 1))
	heights := map[components.Tick][]float32{}
	s.step = func(step replica.Step, _ Steer) {
		hit, _ := systems.TraceAs(step.World, s.player.ID(), systems.Line{From: components.Vec3{Y: 10}})
		heights[step.Tick] = append(heights[step.Tick], hit.Point.Y)
	}
	for tick := range 100 {
		drawn(s.player, lift, float32(tick%3)/3)
		require.NoError(t, steer.Set(s.player.World, s.own(), Steer{}))
		if tick%10 == 5 {
			at(s.world, s.avatar).Position.X++ // for a replay
		}
		s.Step(1)
	}
	require.Positive(t, s.corrections())
	for tick, seen := range heights {
		require.Equal(t, slices.Min(seen), slices.Max(seen), "tick %d", tick)
	}
}

func TestATeleportLeavesTheParent(t *testing.T) {
	s := play(t, clean)
	require.NoError(t, replica.Attach(s.world, s.avatar, target.Spawn(s.world, components.Server()), hand))
	require.NoError(t, replica.Teleport(s.world, s.avatar, components.At(components.Vec3{X: 900})))
	_, _, attached := replica.Parent(s.world, s.avatar)
	assert.False(t, attached)
}

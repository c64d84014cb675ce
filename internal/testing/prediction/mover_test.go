package prediction_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/course"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/level"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/systems"
)

// liftGame has a floor, a shelf 3 high from X = 2 on, and a lift beside the shelf.
type liftGame struct {
	*matchtest.Match
	player     *matchtest.Client
	hero, lift ecs.Entity
	wish       liftInput
	// around, if it is set, is given each step of the mover to run.
	around func(w *ecs.World, step func())
}

type liftInput struct {
	X    float32 `net:"step=0.1,range=10"`
	Jump replica.Press
}

func newLiftGame(t *testing.T, link netsys.Conditions) *liftGame {
	const stone, lifts = 1, 2
	ground := slices.Concat(
		course.Tiles(components.Vec3{X: -30, Z: -30}, components.Vec3{X: 30, Z: 30}, 10),
		course.Box(components.Vec3{X: 2, Z: -9}, components.Vec3{X: 20, Y: 3, Z: 9}))
	s := schema.New("lift")
	replica.Declare[systems.Collider](s, "Collider")
	steer := replica.DeclareInput[liftInput](s, "Steer")
	hero := replica.DeclareKind(s, "Hero", replica.Predicted(replica.Declare[systems.Character](s, "Character")), replica.Attachable)
	lift, hall := replica.DeclareKind(s, "Lift", replica.Interpolated), level.Declare(s, "Hall", ground.Level(), stone)
	mover := systems.Mover{Radius: 0.4, Height: 1.8, StepHeight: 0.35, MaxSlope: 0.8, Gravity: 20, Solid: stone, Platforms: lifts}

	g := &liftGame{}
	g.Match = matchtest.NewWith(t, fixture.Game(s, func(w *ecs.World) {
		steer.Simulate(w, func(step replica.Step, in liftInput) {
			c := fixture.Get[systems.Character](t, w, step.Entity)
			c.Velocity.X = in.X
			if in.Jump {
				c.Velocity.Y = 6
			}
			if g.around == nil {
				mover.Step(w, step.Entity)
			} else {
				g.around(w, func() { mover.Step(w, step.Entity) })
			}
		})
	}), matchtest.Config{Link: link})
	w := g.Server.World
	w.AddSystem("Move", systems.Move)
	hall.Spawn(w, components.Server())
	g.lift = lift.Spawn(w, components.Server(), ecs.With(systems.Box(components.Vec3{X: 3.8, Y: 0.4, Z: 4}, lifts)))
	g.player = g.Join(func(c *tickwire.Client) error {
		c.World.AddSystem("Steer", func(w *ecs.World) (err error) {
			for e := range hero.Mine(w) {
				err, g.wish.Jump = steer.Set(w, e, g.wish), false
			}
			return err
		})
		return nil
	})
	g.hero = hero.Spawn(w, fixture.Owner(g.player), ecs.With(components.At(mover.Above(components.Vec3{X: -4}))), ecs.With(systems.Character{}))
	g.Step(60)
	return g
}

func (g *liftGame) walk(x float32, ticks int) {
	g.wish.X = x
	g.Step(ticks)
	g.wish.X = 0
	g.Step(15)
}

func (g *liftGame) moveLift(velocity components.Vec3, ticks int) {
	ecs.Set(g.Server.World, g.lift, systems.Velocity{Linear: velocity})
	g.Step(ticks)
	ecs.Remove[systems.Velocity](g.Server.World, g.lift)
	g.Step(15)
}

func TestACharacterBoardsRidesAndLeavesAPlatform(t *testing.T) {
	g := newLiftGame(t, netsys.Conditions{Latency: 50 * time.Millisecond})
	expect := func(what string, feet components.Vec3, riding bool) {
		t.Helper()
		for w, e := range map[*ecs.World]ecs.Entity{g.Server.World: g.hero, g.player.World: g.player.Replica(g.hero)} {
			at := fixture.Get[components.Transform](t, w, e).Position
			_, _, attached := replica.Parent(w, e)
			assert.InDelta(t, 0, at.Distance(feet.Add(components.Vec3{Y: 0.91})), 0.03, "%s, on the %s at %v", what, fixture.Side(w), at)
			assert.Equal(t, riding, attached, "%s, on the %s", what, fixture.Side(w))
		}
	}
	before := g.player.Stats().Corrections
	g.walk(4, 30)
	expect("boarded", components.Vec3{Y: 0.2}, true)
	g.moveLift(components.Vec3{Y: 2.8, Z: 3}, 30)
	expect("lifted", components.Vec3{Y: 3, Z: 3}, true)
	g.wish.Jump = true
	g.moveLift(components.Vec3{Z: -6}, 30)
	expect("after a jump on the moving lift", components.Vec3{Y: 3, Z: -3}, true)
	g.walk(4, 30)
	expect("on the shelf", components.Vec3{X: 4, Y: 3, Z: -3}, false)
	g.walk(-8, 45)
	expect("over the lift and off its far side", components.Vec3{X: -8, Z: -3}, false)
	assert.LessOrEqual(t, g.player.Stats().Corrections-before, uint64(2))
	assert.True(t, g.Finish())
}

func TestAPlatformThatLosesItsColliderLosesItsRider(t *testing.T) {
	g := newLiftGame(t, netsys.Conditions{})
	g.walk(4, 30)
	ecs.Remove[systems.Collider](g.Server.World, g.lift)
	g.Step(10)
	g.moveLift(components.Vec3{Z: 5}, 30)
	at := fixture.Get[components.Transform](t, g.Server.World, g.hero).Position
	assert.InDelta(t, 0, at.Distance(components.Vec3{Y: 0.91}), 0.02, "it is at %v", at)
}

func TestAPlatformDoesNotCarryARiderThroughAWall(t *testing.T) {
	g := newLiftGame(t, netsys.Conditions{})
	g.walk(4, 30)
	g.moveLift(components.Vec3{X: 5}, 60)
	at := fixture.Get[components.Transform](t, g.Server.World, g.hero).Position
	assert.InDelta(t, 0, at.Distance(components.Vec3{X: 1.59, Y: 0.91}), 0.02, "it is at %v", at)
}

func TestARidersStepAllocatesNothingOnEitherSide(t *testing.T) {
	g := newLiftGame(t, netsys.Conditions{Latency: 50 * time.Millisecond})
	g.walk(4, 30)
	allocations := map[*ecs.World]float64{}
	g.around = func(w *ecs.World, step func()) { allocations[w] += testing.AllocsPerRun(5, step) }
	g.wish.Jump = true
	g.Step(10)
	assert.Equal(t, map[*ecs.World]float64{g.Server.World: 0, g.player.World: 0}, allocations)
}

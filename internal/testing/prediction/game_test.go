package prediction_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

type (
	Steer struct {
		X    float32 `net:"step=0.01,range=1"`
		Fire replica.Press
	}
	Speed struct {
		X float32 `net:"step=0.1"`
	}
	Shield struct{ Ticks uint8 }
	Stun   struct{}
	Charge struct{ Level float32 }
)

var (
	proto  = schema.New("range")
	steer  = replica.DeclareInput[Steer](proto, "Steer")
	speed  = replica.Declare[Speed](proto, "Speed")
	shield = replica.Declare[Shield](proto, "Shield")
	_      = replica.Declare[Stun](proto, "Stun")
	charge = replica.Declare[Charge](proto, "Charge")

	walker = replica.DeclareKind(proto, "Walker", replica.Predicted(speed, shield), replica.Interpolated, replica.Attachable, replica.OutlivesOwner)
	faller = replica.DeclareKind(proto, "Faller", replica.Predicted(), replica.SteppedBy(steer))
	target = replica.DeclareKind(proto, "Target", replica.Interpolated, replica.Attachable)
	prop   = replica.DeclareKind(proto, "Prop", replica.Attachable)
	raft   = replica.DeclareKind(proto, "Raft", replica.OwnerMoves, replica.Interpolated)
	rocket = replica.DeclareKind(proto, "Rocket", replica.PredictedSpawn, replica.Predicted(), replica.Interpolated, replica.OnViewTime)

	boost = rpc.Server[struct{}](proto, "Boost", rpc.Reliable)
	shoot = rpc.Server[components.Vec3](proto, "Shoot", rpc.Reliable, rpc.InInputTick)
	burst = rpc.Multicast[struct{}](proto, "Burst", rpc.Reliable)
)

// rocketSpeed is in units a tick.
const rocketSpeed = 1

var (
	clean   = netsys.Conditions{Latency: 50 * time.Millisecond}
	jittery = netsys.Conditions{Latency: 50 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.02}
)

// scene is a match whose one player owns a walker.
type scene struct {
	*matchtest.Match
	t      *testing.T
	world  *ecs.World
	game   tickwire.Game
	player *matchtest.Client
	avatar ecs.Entity
	// step is the step function of Steer in every world, and give chooses the player's inputs.
	step func(replica.Step, Steer)
	give func(w *ecs.World) Steer
	// onFlight, if set, follows the step function of a rocket in every world.
	onFlight func(replica.Step)
}

func newScene(t *testing.T, link netsys.Conditions, server tickwire.ServerConfig) *scene {
	t.Helper()
	s := &scene{t: t, step: walk}
	s.game = tickwire.Game{Schema: proto, Shared: func(w *ecs.World) error {
		steer.Simulate(w, func(step replica.Step, in Steer) { s.step(step, in) })
		rocket.Simulate(w, func(step replica.Step) {
			at(w, step.Entity).Position.Z += rocketSpeed
			if s.onFlight != nil {
				s.onFlight(step)
			}
		})
		return nil
	}}
	s.Match = matchtest.NewWith(t, s.game, matchtest.Config{Server: server, Link: link})
	s.world = s.Server.World
	s.player = s.join(tickwire.ClientConfig{})
	s.avatar = walker.Spawn(s.world, fixture.Owner(s.player), ecs.With(Speed{}))
	s.Step(3 * s.world.TickRate())
	return s
}

func play(t *testing.T, link netsys.Conditions) *scene {
	t.Helper()
	return newScene(t, link, tickwire.ServerConfig{})
}

// join adds a client that gives each of its walkers an input in every tick, once give is set.
func (s *scene) join(config tickwire.ClientConfig) *matchtest.Client {
	config.Setup = func(c *tickwire.Client) error {
		c.World.AddSystem("give", func(w *ecs.World) (err error) {
			for e := range walker.Mine(w) {
				if s.give != nil {
					err = errors.Join(err, steer.Set(w, e, s.give(w)))
				}
			}
			return err
		})
		return nil
	}
	c := s.Connect(s.game, config)
	s.Await(c)
	return c
}

func (s *scene) hold(in Steer) { s.give = func(*ecs.World) Steer { return in } }

// press has the player press Fire in its next tick only.
func (s *scene) press() {
	require.NoError(s.t, steer.Set(s.player.World, s.own(), Steer{Fire: true}))
}

// own returns the player's copy of its walker.
func (s *scene) own() ecs.Entity { return s.player.Replica(s.avatar) }

func (s *scene) corrections() int { return int(s.player.Stats().Corrections) }

func walk(step replica.Step, in Steer) { at(step.World, step.Entity).Position.X += in.X * 0.137 }

func at(w *ecs.World, e ecs.Entity) *components.Transform {
	t, _ := ecs.Get[components.Transform](w, e)
	return t
}

func shown(c *matchtest.Client, onServer ecs.Entity) components.Vec3 {
	return at(c.World, c.Replica(onServer)).Position
}

func drawn(c *matchtest.Client, onServer ecs.Entity, fraction float32) components.Vec3 {
	t, _ := replica.TransformAt(c.World, c.Replica(onServer), fraction)
	return t.Position
}

func count(w *ecs.World, k *replica.Kind) int { return len(slices.Collect(k.All(w))) }

// eachTick runs a function in the server's Update.
func (s *scene) eachTick(f func(tick int)) {
	ticks := 0
	s.world.AddSystem(fmt.Sprintf("script %p", &ticks), func(*ecs.World) error {
		ticks++
		f(ticks)
		return nil
	})
}

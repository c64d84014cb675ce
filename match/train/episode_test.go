package train_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/match/train"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// playOut repeats an action for so many steps, or until an error.
func playOut(b *train.Batch, steps int, action []float32) error {
	err := b.Reset(map[int]uint64{0: 1})
	for ; err == nil && steps > 0; steps-- {
		err = b.Step(action)
	}
	return err
}

func TestAFailedStepFunctionOrHandlerFailsTheMatch(t *testing.T) {
	game := climbing
	game.Shared = func(w *ecs.World) error {
		climb.Simulate(w, func(replica.Step, Climb) { panic("no foothold") })
		return nil
	}
	assert.ErrorContains(t, playOut(newBatch(t, game, climbingEnv, train.Config{}), 20, []float32{1}), "no foothold", "long before its end")

	game = climbing
	game.Server = func(s *tickwire.Server) error {
		s.OnJoin(func(tickwire.Peer) error { return errors.New("no room") })
		return nil
	}
	assert.ErrorContains(t, playOut(newBatch(t, game, climbingEnv, train.Config{Ticks: 10}), 20, []float32{1}), "no room")

	game = climbing
	game.Shared = nil
	game.Client = func(c *tickwire.Client) error {
		climb.Simulate(c.World, func(replica.Step, Climb) { panic("no prediction") })
		return nil
	}
	assert.ErrorContains(t, playOut(newBatch(t, game, climbingEnv, train.Config{Ticks: 20}), 20, []float32{1}), "no prediction")
}

func TestAnAgentThatIsDisconnectedForFloodingFailsTheMatch(t *testing.T) {
	g := testgame.New()
	env := g.Env()
	env.NewAgent = func(w *ecs.World) train.Agent {
		agent := g.Env().NewAgent(w)
		return funcAgent{agent.Observe, func(action []float32) (err error) {
			for range 200 {
				err = errors.Join(err, agent.Act(action))
			}
			return err
		}}
	}
	err := playOut(newBatch(t, g.Game, env, train.Config{Ticks: 300}), 300, shout)
	why, disconnected := errors.AsType[*netsys.Disconnect](err)
	require.True(t, disconnected, "%v", err)
	assert.Equal(t, netsys.OverLimit, why.Reason)
}

func TestAnAgentThatIsDisconnectedForAnInvalidCallFailsTheMatch(t *testing.T) {
	proto := schema.New("jumping")
	jumper, jump := replica.DeclareKind(proto, "Jumper"), rpc.Server[Climb](proto, "Jumper.Jump", rpc.Reliable)
	game := tickwire.Game{Schema: proto, Server: func(s *tickwire.Server) error {
		jump.Handle(s.World, func(rpc.Call, Climb) error { return nil })
		jump.Validate(s.World, func(rpc.Call, Climb) error { return errors.New("too high") })
		s.OnJoin(func(p tickwire.Peer) error {
			jumper.Spawn(s.World, components.OwnedBy(p.ID))
			return nil
		})
		return nil
	}}
	env := climbingEnv
	env.Reward = func(*ecs.World, components.PeerID) float64 { return 0 }
	env.NewAgent = func(w *ecs.World) train.Agent {
		return funcAgent{func([]float32) {}, func([]float32) error {
			for me := range jumper.Mine(w) {
				return jump.Call(w, me, Climb{})
			}
			return nil
		}}
	}
	assert.ErrorContains(t, playOut(newBatch(t, game, env, train.Config{}), 20, []float32{0}), "too high")
}

func TestAnObservationStartsAsZeros(t *testing.T) {
	env := climbingEnv
	env.NewAgent = func(*ecs.World) train.Agent {
		return funcAgent{func(out []float32) { out[0]++ }, func([]float32) error { return nil }}
	}
	b := newBatch(t, climbing, env, train.Config{})
	require.NoError(t, playOut(b, 3, []float32{0}))
	assert.Equal(t, []float32{1}, b.Observations)
}

func TestWhatAnAgentHadBeforeItsFirstActionIsNoReward(t *testing.T) {
	env := climbingEnv
	env.Reward = func(*ecs.World, components.PeerID) float64 { return 100 }
	for steps := range 2 {
		b := newBatch(t, climbing, env, train.Config{})
		require.NoError(t, playOut(b, steps, []float32{0}))
		assert.Zero(t, b.Results[0].Reward)
	}
}

func TestTheTickRateAndTheSendRateReachTheMatch(t *testing.T) {
	datagrams := func(sendRate int) (sent uint64) {
		g := onTick(testgame.New(), 120, func(s *tickwire.Server) error {
			assert.Equal(t, 60, s.World.TickRate())
			sent = s.Stats().Traffic.DatagramsSent
			return nil
		})
		require.NoError(t, playOut(newBatch(t, g.Game, g.Env(), train.Config{TickRate: 60, SendRate: sendRate}), 120, []float32{2, 0}))
		return sent
	}
	assert.Less(t, datagrams(10), datagrams(60)/2)
}

package prediction_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

// countPresses returns how often the server's step has had the press.
func (s *scene) countPresses() *int {
	acted := new(int)
	s.step = func(step replica.Step, in Steer) {
		if bool(in.Fire) && fixture.IsServer(step.World) {
			*acted++
		}
	}
	return acted
}

func TestEachPressActsExactlyOnce(t *testing.T) {
	fixture.SkipIfShort(t)
	bursty := jittery
	bursty.Burst = 4
	for name, link := range map[string]netsys.Conditions{"jitter": jittery, "bursts": bursty} {
		t.Run(name, func(t *testing.T) {
			s := play(t, link)
			acted := s.countPresses()
			s.hold(Steer{})
			for made := range 2000 {
				s.press()
				s.Until(func() bool { return *acted > made })
				s.Step(made % 3)
				require.Equal(t, made+1, *acted)
			}
			s.Step(30)
			assert.Equal(t, 2000, *acted)
			if link.Burst > 0 {
				assert.Positive(t, s.Server.Stats().LateInputs+s.Server.Stats().GuessedInputs)
			}
		})
	}
}

func TestPressesInAnOutageActAfterItThoughNoInputFollows(t *testing.T) {
	s := play(t, clean)
	acted := s.countPresses()
	s.player.Link.Up.LoseDatagrams(true)
	for range 5 {
		s.press()
		s.Step(10)
	}
	s.player.Link.Up.LoseDatagrams(false)
	s.Step(30)
	assert.Equal(t, 5, *acted)
}

func TestEarlierPressesDoNotActAgain(t *testing.T) {
	for name, interrupt := range map[string]func(*scene){
		"after a resume": func(s *scene) { s.player.Resume() },
		"after another owner": func(s *scene) {
			require.NoError(t, replica.SetOwner(s.world, s.avatar, components.Server()))
			s.Step(1)
			require.NoError(t, replica.SetOwner(s.world, s.avatar, fixture.Owner(s.player)))
		},
		"after another owner within one tick": func(s *scene) {
			require.NoError(t, replica.SetOwner(s.world, s.avatar, components.Server()))
			require.NoError(t, replica.SetOwner(s.world, s.avatar, fixture.Owner(s.player)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, clean, tickwire.ServerConfig{ResumeGrace: time.Minute})
			acted := s.countPresses()
			s.hold(Steer{})
			for range 3 {
				s.press()
				s.Step(10)
			}
			interrupt(s)
			s.Step(60)
			s.press()
			s.Step(10)
			assert.Equal(t, 4, *acted)
		})
	}
}

func TestInputsWorkUpToARoundTripOfTwoSeconds(t *testing.T) {
	for _, c := range []struct {
		roundTrip time.Duration
		tickRate  int
	}{{500 * time.Millisecond, 240}, {time.Second, 128}, {2 * time.Second, 128}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			s := newScene(t, netsys.Conditions{Latency: c.roundTrip / 2}, tickwire.ServerConfig{TickRate: c.tickRate})
			acted := s.countPresses()
			s.hold(Steer{})
			s.Step(5 * c.tickRate)
			for range 20 {
				s.press()
				s.Step(10)
			}
			s.Step(3 * c.tickRate)
			assert.Equal(t, 20, *acted)
			assert.Zero(t, s.Server.Stats().LateInputs)
		})
	}
}

func TestAVehicleRollsOnThroughAChangeOfOwner(t *testing.T) {
	s := play(t, netsys.Conditions{Latency: 100 * time.Millisecond})
	next := s.join(tickwire.ClientConfig{})
	s.step = func(step replica.Step, _ Steer) { at(step.World, step.Entity).Position.X += 0.31 }
	s.hold(Steer{})
	s.Step(60)
	require.NoError(t, replica.SetOwner(s.world, s.avatar, fixture.Owner(next)))
	for range 30 {
		before := at(s.world, s.avatar).Position.X
		s.Step(1)
		require.InDelta(t, 0.31, at(s.world, s.avatar).Position.X-before, 1e-4)
	}
	assert.Zero(t, next.Stats().Corrections)
}

func TestAKindCanBeSteppedFromItsSpawn(t *testing.T) {
	s := play(t, clean)
	s.step = func(step replica.Step, _ Steer) { at(step.World, step.Entity).Position.Y -= 0.123 }
	e := faller.Spawn(s.world, fixture.Owner(s.player))
	s.Step(30)

	assert.InDelta(t, -30*0.123, at(s.world, e).Position.Y, 1e-4)
	assert.Less(t, shown(s.player, e).Y, at(s.world, e).Position.Y, "its owner predicts the fall")
	assert.Zero(t, s.corrections())
	assert.Zero(t, s.Server.Stats().GuessedInputs)
}

func TestAPressInACollectionIsRefusedByName(t *testing.T) {
	type pad struct{ Keys [2]replica.Press }
	assert.Contains(t, fixture.Panic(func() { replica.DeclareInput[pad](schema.New("g"), "Pad") }), "a press in the collection Pad.Keys")
}

func TestALatePressActsWithItsOwnAim(t *testing.T) {
	for _, lost := range []int{0, 3, 6, 25} {
		s := play(t, clean)
		var aims []float32
		s.step = func(step replica.Step, in Steer) {
			if bool(in.Fire) && fixture.IsServer(step.World) {
				aims = append(aims, in.X)
			}
		}
		s.hold(Steer{X: 1})
		s.Step(10)
		s.player.Link.Up.DropDatagrams(lost)
		for _, aim := range []float32{0.25, 0.5, 0.75} {
			require.NoError(t, steer.Set(s.player.World, s.own(), Steer{X: aim, Fire: true}))
			s.Step(1)
		}
		s.Step(60)
		assert.Equal(t, []float32{0.25, 0.5, 0.75}, aims, "%d inputs lost", lost)
	}
}

package prediction_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/systems"
)

// shootAlways has the player shoot at where it shows the mark in each of so many ticks, and returns
// the hits and the shots. It shoots from above, so that nothing is in the way.
func (s *scene) shootAlways(mark ecs.Entity, ticks int) (hits, shots int) {
	ecs.Set(s.world, mark, systems.Sphere(0.4, 1))
	shoot.Handle(s.world, func(c rpc.Call, aim components.Vec3) error {
		shots++
		if hit, _ := systems.TraceAs(s.world, c.From, systems.Line{From: aim.Add(components.Vec3{Y: 5}), To: aim}); hit.Entity == mark {
			hits++
		}
		return nil
	})
	s.Step(30)
	for tick := range ticks {
		s.Step(1)
		if s.player.Sees(mark) {
			require.NoError(s.t, shoot.Call(s.player.World, s.own(), drawn(s.player, mark, float32(tick%4)/4)))
		}
	}
	s.Step(30)
	return hits, shots
}

// circle drives an entity round, and changes its speed and its turning every second.
func circle(w *ecs.World, e ecs.Entity) {
	t, phase := at(w, e), float64(w.Tick()/30)
	t.Rotation = components.Yaw(float32(math.Sin(phase*7)) * w.Dt()).Mul(t.Rotation)
	t.Position = t.Position.Add(t.Forward().Scale(float32(8+6*math.Sin(phase*3)) * w.Dt()))
}

func TestShotsAtTheShownPositionHit(t *testing.T) {
	fixture.SkipIfShort(t)
	marks := map[string]func(s *scene, mark ecs.Entity){
		"that dodges": func(s *scene, mark ecs.Entity) {
			s.eachTick(func(tick int) {
				if tick%20 == 0 {
					at(s.world, mark).Position.X += 2
				}
			})
		},
		"that starts and stops": func(s *scene, mark ecs.Entity) {
			s.eachTick(func(tick int) { at(s.world, mark).Position.X += 0.3 * float32(tick/10%2) })
		},
		"that teleports": func(s *scene, mark ecs.Entity) {
			s.eachTick(func(tick int) {
				at(s.world, mark).Position.X += 0.3
				if tick%20 == 0 {
					require.NoError(s.t, replica.Teleport(s.world, mark, components.At(components.Vec3{Z: float32(tick % 100)})))
				}
			})
		},
		"that enters the view": func(s *scene, mark ecs.Entity) {
			s.eachTick(func(tick int) {
				at(s.world, mark).Position.X += 0.3
				switch tick % 30 {
				case 0:
					require.NoError(s.t, replica.Hide(s.world, mark, s.player.ID()))
				case 15:
					require.NoError(s.t, replica.Show(s.world, mark, s.player.ID()))
				}
			})
		},
		"that rides a truck": func(s *scene, mark ecs.Entity) {
			truck := target.Spawn(s.world, components.Server())
			require.NoError(s.t, replica.Attach(s.world, mark, truck, components.At(components.Vec3{X: 2})))
			s.eachTick(func(tick int) {
				circle(s.world, truck)
				at(s.world, mark).Position.Z += 0.1 * float32(tick/10%2*2-1)
			})
		},
		"that rides the shooter's truck": func(s *scene, mark ecs.Entity) {
			s.step = func(step replica.Step, _ Steer) { at(step.World, step.Entity).Position.X += 0.3 }
			s.hold(Steer{})
			require.NoError(s.t, replica.Attach(s.world, mark, s.avatar, components.At(components.Vec3{Z: 2})))
		},
	}
	for name, move := range marks {
		for link, least := range map[netsys.Conditions]float64{clean: 1, jittery: 0.99} {
			t.Run(fmt.Sprint(name, " at a loss of ", link.Loss), func(t *testing.T) {
				s := play(t, link)
				mark := target.Spawn(s.world, components.Server())
				move(s, mark)
				hits, shots := s.shootAlways(mark, 3000)
				t.Logf("%d hits of %d", hits, shots)
				require.Greater(t, shots, 1000)
				assert.GreaterOrEqual(t, float64(hits), least*float64(shots))
			})
		}
	}
}

func TestAnOvertakenRecordStillShapesTheView(t *testing.T) {
	s := newScene(t, netsys.Conditions{Latency: 50 * time.Millisecond, Jitter: 40 * time.Millisecond}, tickwire.ServerConfig{TickRate: 60})
	mark := target.Spawn(s.world, components.Server())
	s.eachTick(func(tick int) { at(s.world, mark).Position.X = float32(tick % 2 * 2) })
	hits, shots := s.shootAlways(mark, 1000)
	assert.GreaterOrEqual(t, hits, shots*99/100)
}

func TestAGamesComponentIsShownAtTheViewsTime(t *testing.T) {
	s := play(t, jittery)
	w := s.player.World
	charge.Interpolate(w, func(a, b Charge, t float32) Charge { return Charge{a.Level + (b.Level-a.Level)*t} })
	e := target.Spawn(s.world, components.Server(), ecs.With(Charge{}))
	s.eachTick(func(tick int) {
		at(s.world, e).Position.X = float32(tick)
		ecs.Set(s.world, e, Charge{float32(tick)})
	})
	s.Step(30)
	for range 100 {
		s.Step(1)
		require.InDelta(t, shown(s.player, e).X, fixture.Seen[Charge](t, s.player, e).Level, 0.01)
		between, _ := charge.At(w, s.player.Replica(e), 0.3)
		require.InDelta(t, drawn(s.player, e, 0.3).X, between.Level, 0.01)
	}
	assert.True(t, s.Finish())
}

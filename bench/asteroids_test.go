package bench_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

// The scene follows the published figures of KinematicSoup's open benchmark of networking engines.
const (
	asteroidCount            = 250
	fieldRadius              = 31.5
	minSpeed, maxSpeed       = 1, 4
	maxSpin                  = 45 * math.Pi / 180
	rockRadius, planetRadius = 1, 3
)

// flight is how an asteroid moves. Only the server has it.
type flight struct {
	velocity, axis components.Vec3
	spin           float32
}

// field is a match whose clients watch asteroids fly, tumble and bounce.
type field struct {
	*matchtest.Match
	rocks   []ecs.Entity
	updates int
}

func randomDirection(w *ecs.World) components.Vec3 {
	r := w.Rand()
	return components.Vec3{X: float32(r.NormFloat64()), Y: float32(r.NormFloat64()), Z: float32(r.NormFloat64())}.Unit()
}

func startField(tb testing.TB, loss float64, client tickwire.ClientConfig, move func(*field, *ecs.World)) *field {
	s, f := schema.New("asteroids"), &field{}
	rock := replica.DeclareKind(s, "Asteroid", replica.Precision(0.01, 100))
	game := tickwire.Game{Schema: s, Client: func(c *tickwire.Client) error {
		rock.OnMove(c.World, func(ecs.Entity, components.Transform, components.Transform) { f.updates++ })
		return nil
	}}
	f.Match = matchtest.NewWith(tb, game, matchtest.Config{Link: netsys.Conditions{Latency: 50 * time.Millisecond, Loss: loss}})
	w := f.Server.World
	for range asteroidCount {
		r := w.Rand()
		at := randomDirection(w).Scale(fieldRadius * float32(math.Cbrt(r.Float64())))
		f.rocks = append(f.rocks, rock.Spawn(w, components.Nobody(),
			ecs.With(components.Transform{Position: at, Rotation: components.AxisAngle(randomDirection(w), 2*math.Pi*r.Float32())}),
			ecs.With(flight{randomDirection(w).Scale(minSpeed + (maxSpeed-minSpeed)*r.Float32()), randomDirection(w), maxSpin * r.Float32()})))
	}
	w.AddSystem("move", func(w *ecs.World) error { move(f, w); return nil })
	f.Await(f.Connect(game, client))
	f.Step(60)
	return f
}

func (f *field) parts(w *ecs.World, i int) (*components.Transform, *flight) {
	t, _ := ecs.Get[components.Transform](w, f.rocks[i])
	fl, _ := ecs.Get[flight](w, f.rocks[i])
	return t, fl
}

func fly(f *field, w *ecs.World) {
	for i := range f.rocks {
		t, fl := f.parts(w, i)
		t.Position = t.Position.Add(fl.velocity.Scale(w.Dt()))
		t.Rotation = components.AxisAngle(fl.axis, fl.spin*w.Dt()).Mul(t.Rotation)
		out, distance := t.Position.Unit(), t.Position.Len()
		if outwards := fl.velocity.Dot(out); distance > fieldRadius && outwards > 0 || distance < planetRadius+rockRadius && outwards < 0 {
			fl.velocity = fl.velocity.Sub(out.Scale(2 * outwards))
		}
		for j := range i {
			otherAt, other := f.parts(w, j)
			apart := t.Position.Sub(otherAt.Position)
			if apart.Dot(apart) > 4*rockRadius*rockRadius {
				continue
			}
			if closing := fl.velocity.Sub(other.velocity).Dot(apart.Unit()); closing < 0 {
				push := apart.Unit().Scale(closing)
				fl.velocity, other.velocity = fl.velocity.Sub(push), other.velocity.Add(push)
				fl.axis, other.axis = randomDirection(w), randomDirection(w)
			}
		}
	}
}

// jump is motion that nothing predicts.
func jump(f *field, w *ecs.World) {
	for i := range f.rocks {
		t, _ := f.parts(w, i)
		*t = components.Transform{Position: randomDirection(w).Scale(fieldRadius), Rotation: components.AxisAngle(randomDirection(w), 6*w.Rand().Float32())}
	}
}

// bytesPerUpdate plays some ticks, and divides all the UDP payload sent by the updates that the client's game heard of.
func (f *field) bytesPerUpdate(ticks int) float64 {
	before := f.Server.Stats().Traffic.BytesSent
	f.updates = 0
	f.Step(ticks)
	return float64(f.Server.Stats().Traffic.BytesSent-before) / float64(f.updates)
}

// BenchmarkAsteroids is 250 tumbling asteroids on a simulated link of 100 ms.
func BenchmarkAsteroids(b *testing.B) {
	for _, revision := range []int{1, 2} {
		for _, loss := range []float64{0, 0.05} {
			b.Run(fmt.Sprintf("revision=%d/loss=%v", revision, loss), func(b *testing.B) {
				f := startField(b, loss, tickwire.ClientConfig{Revision: revision}, fly)
				for b.Loop() {
					b.ReportMetric(f.bytesPerUpdate(1800), "B/update")
				}
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

func TestAnAsteroidsUpdateTakesFewBytes(t *testing.T) {
	skipIfShort(t)
	for loss, most := range map[float64]float64{0: 2.7, 0.05: 3.3} {
		f := startField(t, loss, tickwire.ClientConfig{}, fly)
		assert.LessOrEqual(t, f.bytesPerUpdate(150), most)
		assert.True(t, f.Finish())
	}
}

func TestNoiseCostsNoMoreThanInPlainRecords(t *testing.T) {
	plain := startField(t, 0, tickwire.ClientConfig{Revision: 1}, jump).bytesPerUpdate(60)
	assert.LessOrEqual(t, startField(t, 0, tickwire.ClientConfig{}, jump).bytesPerUpdate(60), 1.05*plain)
}

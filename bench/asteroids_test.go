package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
)

// field is a match whose clients watch asteroids fly, tumble and bounce.
type field struct {
	*matchtest.Match
	updates int
}

func startField(tb testing.TB, loss float64, client tickwire.ClientConfig, move func([]asteroid, *ecs.World)) *field {
	s, rock := declareAsteroids()
	f := &field{}
	game := tickwire.Game{Schema: s, Client: func(c *tickwire.Client) error {
		rock.OnMove(c.World, func(ecs.Entity, components.Transform, components.Transform) { f.updates++ })
		return nil
	}}
	f.Match = matchtest.NewWith(tb, game, matchtest.Config{Link: netsys.Conditions{Latency: 50 * time.Millisecond, Loss: loss}})
	spawnAsteroids(f.Server.World, rock, move)
	f.Await(f.Connect(game, client))
	f.Step(60)
	return f
}

// jump is motion that nothing predicts.
func jump(rocks []asteroid, w *ecs.World) {
	for _, rock := range rocks {
		*rock.Transform = components.Transform{Position: randomDirection(w).Scale(fieldRadius), Rotation: components.AxisAngle(randomDirection(w), 6*w.Rand().Float32())}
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
	fixture.SkipIfShort(t)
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

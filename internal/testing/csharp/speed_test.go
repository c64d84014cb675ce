package csharp_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
)

// The client steers, rides, writes and calls, and is corrected, among 250 entities that move.
func TestASteadyTickAllocatesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		m := newTable(t, lossy, config{})
		addDrones(m.w, 250, true)
		deck := glide(m.w, platform)
		p := m.join(r, "busy true", "move 0 0 ride", "quiet")
		me, _ := m.firstPawn()
		cursor.Spawn(m.w, components.OwnedBy(1))
		require.NoError(t, replica.Attach(m.w, hat.Spawn(m.w, components.Server()), deck, components.At(vec{Y: 1})))
		m.w.AddSystem("shove", func(w *ecs.World) error {
			get[Fuel](w, me).Used++
			return nil
		}, ecs.Every(20))
		m.step(400)
		require.Positive(t, p.number("allocated"))
		corrections := p.number("corrections")
		m.step(100)
		assert.Zero(t, p.number("allocated"))
		assert.Greater(t, p.number("corrections"), corrections)
	})
}

// BenchmarkStep gives the median step of a Go and a C# client in one match, each steering among 250 entities that move.
func BenchmarkStep(b *testing.B) {
	for _, r := range []runtime{dotnet, mono} {
		b.Run(string(r), func(b *testing.B) {
			m := newTable(b, far, config{})
			addDrones(m.w, 250, false)
			p := m.join(r, "move 0.5 0.5")
			client := m.Join(func(c *tickwire.Client) error {
				c.World.AddSystem("steer", func(w *ecs.World) error {
					for e := range pawn.Mine(w) {
						return move.Set(w, e, Move{X: 0.5, Z: 0.5})
					}
					return nil
				})
				return nil
			})
			client.Frozen = true
			var times []time.Duration
			step := func() {
				m.step(1)
				start := time.Now()
				err := client.Step()
				times = append(times, time.Since(start))
				require.NoError(b, err)
			}
			for range 3000 { // .NET compiles hot code again
				step()
			}
			times = nil
			p.do("median-step")
			for b.Loop() {
				step()
			}
			slices.Sort(times)
			inGo, inCSharp := float64(times[len(times)/2]), p.number("median-step")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(inGo/1000, "go-µs")
			b.ReportMetric(inCSharp/1000, "csharp-µs")
			b.ReportMetric(inCSharp/inGo, "ratio")
		})
	}
}

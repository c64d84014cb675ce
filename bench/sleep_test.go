package bench_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
)

// BenchmarkSleep is 100,000 entities that never change, awake and then asleep. One client sees them
// all, or those within 10 m.
func BenchmarkSleep(b *testing.B) {
	for _, distance := range []float32{0, 10} {
		p := idlers(100_000)
		p.viewDistance, p.avatars = distance, distance > 0
		g := p.start(b)
		for distance == 0 && g.spawns < p.entities {
			require.Less(b, g.ticks, 5000, "the view has not arrived")
			g.step(1)
		}
		for _, asleep := range []bool{false, true} {
			b.Run(fmt.Sprintf("distance=%v/asleep=%v", distance, asleep), func(b *testing.B) {
				if asleep {
					for e := range ecs.Each[heading](g.engine.World) {
						require.NoError(b, replica.Sleep(g.engine.World, e))
					}
				}
				g.step(10)
				g.reset()
				g.loop(b)
				b.ReportMetric(g.perTick(int(g.serverTime)), "server-ns/tick")
			})
		}
	}
}

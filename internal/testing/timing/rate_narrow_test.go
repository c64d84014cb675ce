package timing_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

// Freight makes a record fill most of a datagram.
type Freight struct{ Noise []byte }

// The link carries all the drones' updates in a second, but only a few of them in one send.
func TestASlowKindsUpdateThatFindsNoRoomLeavesInTheNextSends(t *testing.T) {
	const drones, updateRate = 8, 4
	for _, sendRate := range []int{60, 20} {
		g := newDrones(t, replica.UpdateRate(updateRate))
		replica.Declare[Freight](g.schema, "Freight")
		g.startAt(sendRate, netsys.Conditions{Latency: 50 * ms, Bandwidth: 60_000})
		w := g.Server.World
		var last ecs.Entity
		for range drones {
			last = g.drone.Spawn(w, components.Server(), ecs.With(Freight{make([]byte, 900)}))
		}
		g.eachTick(func() {
			for e := range g.drone.All(w) {
				noise := fixture.Get[Freight](t, w, e).Noise
				for i := range noise {
					noise[i] = byte(w.Rand().Uint32())
				}
			}
		})
		watcher, _ := g.join(g.puppet, tickwire.ClientConfig{})
		g.Step(240)
		moves := countMoves(watcher, g.drone)
		assert.Zero(t, g.uneven(watcher, last, 600), "at %d sends a second", sendRate)
		assert.Equal(t, 10*drones*updateRate, *moves, "at %d sends a second", sendRate)
	}
}

package timing_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys"
)

func TestAStallOfEitherSideIsOneHitchAndThenEvenMotion(t *testing.T) {
	for _, side := range []string{"server", "client"} {
		for _, stall := range []time.Duration{100 * ms, 200 * ms, 400 * ms} {
			for _, jitter := range []time.Duration{0, 20 * ms} {
				t.Run(fmt.Sprintf("the %s for %v with a jitter of %v", side, stall, jitter), func(t *testing.T) {
					g := newWalk(t).start(60, netsys.Conditions{Latency: 50 * ms, Jitter: jitter})
					drone := g.drone.Spawn(g.Server.World, components.Server())
					c, walker := g.join(g.walker, tickwire.ClientConfig{})
					delay := func() float32 { return *g.x(g.Server.World, drone) - g.shown(c, drone) }
					usualDelay := delay()

					if side == "server" {
						g.stallServer(g.ticks(stall))
					} else {
						c.Frozen = true
						g.Step(g.ticks(stall))
						c.Frozen = false
					}
					g.Step(g.ticks(stall + 200*ms))

					assert.InDelta(t, usualDelay, delay(), 2, "the view is back in its place")
					guessed, from, unevenView, unevenOwn := g.Server.Stats().GuessedInputs, g.shown(c, walker), 0, 0
					for range 300 {
						unevenView += g.uneven(c, drone, 1)
						if g.shown(c, walker) != from+1 {
							unevenOwn++
						}
						from = g.shown(c, walker)
					}
					assert.Zero(t, unevenView)
					assert.LessOrEqual(t, unevenOwn, int(jitter/g.period()))
					assert.Equal(t, guessed, g.Server.Stats().GuessedInputs)
				})
			}
		}
	}
}

func TestTheLeadThatADelaySpikeAddsIsGivenUpATickAtATime(t *testing.T) {
	g := newWalk(t).start(60, netsys.Conditions{Latency: 50 * ms})
	c, _ := g.join(g.walker, tickwire.ClientConfig{})
	lead := func() int { return int(c.World.Tick()) - int(g.Server.World.Tick()) }
	usual := lead()
	c.Link.Up.HoldDatagrams()
	g.Step(4)
	c.Link.Up.LoseDatagrams(true)
	g.Step(12)
	c.Link.Up.ReleaseDatagrams()
	c.Link.Up.LoseDatagrams(false)
	g.Step(30)
	require.Greater(t, lead(), usual+5)

	lastSkip := -100
	for i := range 600 {
		was := c.World.Tick()
		g.Step(1)
		if c.World.Tick() == was {
			require.GreaterOrEqual(t, i-lastSkip, 8)
			lastSkip = i
		}
	}
	assert.InDelta(t, usual, lead(), 1)
}

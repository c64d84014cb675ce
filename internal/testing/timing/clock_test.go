package timing_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys"
)

const tooLong = "the round trip is too long"

func TestTheClockLeadsTheServerAcrossARoundTripOfTwoSeconds(t *testing.T) {
	for _, rate := range []int{1, 10, 30, 43, 60, 128, 240} {
		t.Run(fmt.Sprint(rate, " Hz"), func(t *testing.T) {
			g := newWalk(t).start(rate, netsys.Conditions{Latency: time.Second})
			c := g.Connect(g.game, tickwire.ClientConfig{InputMargin: 500 * ms})
			// Until the welcome a step is a thirtieth of a second, whatever the server's rate.
			c.Frozen = true
			for !c.Ready() {
				g.Step(1)
				_, err := c.Advance(g.period())
				require.NoError(t, err)
			}
			c.Frozen = false
			g.Step(g.ticks(8 * time.Second))

			assert.GreaterOrEqual(t, int(c.World.Tick())-int(g.Server.World.Tick()), g.ticks(1500*ms))
			was := ecs.Resource[played](c.World).ticks
			g.Step(2 * rate)
			assert.Equal(t, was+2*rate, ecs.Resource[played](c.World).ticks)
			assert.NotContains(t, g.Log(), tooLong)
		})
	}
}

func TestARoundTripBeyondTheClocksReachIsLoggedNowAndThen(t *testing.T) {
	g := newWalk(t).start(60, netsys.Conditions{})
	c, _ := g.join(g.walker, tickwire.ClientConfig{})
	c.Link.Set(netsys.Conditions{Latency: 1600 * ms})
	g.Step(g.ticks(12 * time.Second))

	assert.InDelta(t, 2, strings.Count(g.Log(), tooLong), 1)
}

func TestAnInputMarginRidesOutABurstOfLoss(t *testing.T) {
	guessed := func(margin time.Duration) uint64 {
		g := newWalk(t).start(60, netsys.Conditions{Latency: 50 * ms})
		c, _ := g.join(g.walker, tickwire.ClientConfig{InputMargin: margin})
		was := g.Server.Stats().GuessedInputs
		c.Link.Up.DropDatagrams(6)
		g.Step(60)
		return g.Server.Stats().GuessedInputs - was
	}
	assert.Positive(t, guessed(0))
	assert.Zero(t, guessed(100*ms))
}

func TestAViewMarginRidesOutABurstOfLoss(t *testing.T) {
	uneven := func(margin time.Duration) int {
		g := newWalk(t).start(60, netsys.Conditions{Latency: 50 * ms})
		drone := g.drone.Spawn(g.Server.World, components.Server())
		c, _ := g.join(g.walker, tickwire.ClientConfig{ViewMargin: margin})
		c.Link.Down.DropDatagrams(5)
		return g.uneven(c, drone, 60)
	}
	assert.Positive(t, uneven(0))
	assert.Zero(t, uneven(100*ms))
}

func TestAMarginOutOfRangeIsRefused(t *testing.T) {
	g := newWalk(t).start(30, netsys.Conditions{})
	for _, config := range []tickwire.ClientConfig{{InputMargin: -1}, {ViewMargin: -1}, {InputMargin: 501 * ms}, {ViewMargin: time.Hour}} {
		_, err := tickwire.NewClient(g.game, g.Server.LocalConn(), config)
		assert.ErrorContains(t, err, "must be from 0 to 500ms")
	}
}

func TestARenderLoopDrivesAClientFromBeforeItsWelcome(t *testing.T) {
	g := newWalk(t).start(60, netsys.Conditions{})
	c := g.Connect(g.game, tickwire.ClientConfig{})
	c.Frozen = true
	var sinceTick time.Duration
	// frame returns the moment to draw, in ticks.
	frame := func() float64 {
		const elapsed = time.Second / 144
		for sinceTick += elapsed; sinceTick >= g.period(); sinceTick -= g.period() {
			g.Step(1)
		}
		fraction, err := c.Advance(elapsed)
		require.NoError(t, err)
		require.True(t, fraction >= 0 && fraction < 1, fraction)
		return float64(c.World.Tick()) + float64(fraction)
	}
	for range 5 * 144 {
		frame()
	}
	require.True(t, c.Ready())

	last := frame()
	for range 144 {
		now := frame()
		require.InDelta(t, 60.0/144, now-last, 1e-4)
		last = now
	}
}

func TestAdvanceMakesUpOnlyPartOfALongFrame(t *testing.T) {
	g := newWalk(t).start(60, netsys.Conditions{})
	c := g.Join()
	g.Step(60)
	steps := 0
	c.World.AddSystem("count", func(*ecs.World) error { steps++; return nil }, ecs.In(ecs.Receive))

	_, err := c.Advance(math.MaxInt64)
	require.NoError(t, err)
	assert.Equal(t, 6, steps)

	_, err = c.Advance(-ms)
	require.ErrorContains(t, err, "must not be negative")
	c.Close()
	_, err = c.Advance(0)
	var why *netsys.Disconnect
	assert.ErrorAs(t, err, &why)
}

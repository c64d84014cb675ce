package timing_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/systems"
)

func TestClampedRewindsAreCountedAndLoggedWithALimitThatEndsThem(t *testing.T) {
	play := func(rewind time.Duration) (*walk, tickwire.PeerStats) {
		g := newWalk(t)
		g.Match = matchtest.NewWith(t, g.game, matchtest.Config{
			Link: netsys.Conditions{Latency: 200 * ms, Loss: 0.02}, Server: tickwire.ServerConfig{Limits: tickwire.Limits{Rewind: rewind}},
		})
		g.drone.Spawn(g.Server.World, components.Server(), ecs.With(systems.Sphere(1, 1)))
		c, _ := g.join(g.walker, tickwire.ClientConfig{})
		require.Zero(t, g.Server.Stats().ClampedRewinds, "nothing has been traced yet")
		g.onStep = func(replica.Step) { systems.TraceAs(g.Server.World, c.ID(), systems.Line{To: components.Vec3{Z: 1}}) }
		g.Step(120)
		stats, _ := g.Server.PeerStats(c.ID())
		return g, stats
	}

	g, stats := play(0)
	assert.Greater(t, stats.ClampedRewinds, uint64(100))
	assert.Equal(t, stats.ClampedRewinds, g.Server.Stats().ClampedRewinds)
	lines := regexp.MustCompile(`raise Limits.Rewind \(--max-rewind\).* needed=(\w+)`).FindAllStringSubmatch(g.Log(), -1)
	require.Len(t, lines, 1)
	needed, err := time.ParseDuration(lines[0][1])
	require.NoError(t, err)

	g, stats = play(needed)
	assert.Zero(t, stats.ClampedRewinds)
	assert.NotContains(t, g.Log(), "Limits.Rewind")
}

func TestPeerStatsTellABadLinkFromAGoodOne(t *testing.T) {
	g := newWalk(t).start(60, netsys.Conditions{Latency: 10 * ms})
	a, _ := g.join(g.walker, tickwire.ClientConfig{})
	b, _ := g.join(g.walker, tickwire.ClientConfig{})
	b.Link.Set(netsys.Conditions{Latency: 100 * ms, Jitter: 50 * ms, Loss: 0.1})
	g.Step(1800)

	good, _ := g.Server.PeerStats(a.ID())
	bad, ok := g.Server.PeerStats(b.ID())
	require.True(t, ok)
	assert.Equal(t, 20*ms, good.RTT)
	assert.Zero(t, good.Jitter)
	assert.Zero(t, good.Loss)
	assert.InDelta(t, 250*ms, bad.RTT, float64(50*ms))
	assert.InDelta(t, 50*ms, bad.Jitter, float64(20*ms))
	assert.InDelta(t, 0.1, bad.Loss, 0.03)
	assert.Greater(t, bad.LateInputs, good.LateInputs)

	total := g.Server.Stats()
	assert.Equal(t, total.Inputs, good.Inputs+bad.Inputs)
	assert.Equal(t, total.GuessedInputs, good.GuessedInputs+bad.GuessedInputs)
	assert.Equal(t, total.Traffic.BytesSent, good.BytesSent+bad.BytesSent)
	assert.Equal(t, total.Traffic.BytesReceived, good.BytesReceived+bad.BytesReceived)

	_, ok = g.Server.PeerStats(99)
	assert.False(t, ok)
}

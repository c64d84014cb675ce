package behaviour_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
)

func TestASmallCallRateIsNotRoundedUpToOneATick(t *testing.T) {
	m, w := openYardWith(t, tickwire.ServerConfig{Limits: tickwire.Limits{CallsPerSecond: 5}})
	c := m.Join()
	for i := 0; i < 300 && c.Disconnected() == nil; i++ {
		require.NoError(t, say.Send(c.World, 1))
		m.Step(1)
	}
	assert.EqualError(t, c.Disconnected(), "over_limit: it made more than 5 calls a second")
	assert.InDelta(t, 24, len(ran(w, "say")), 2, "the burst, and what came in while it was spent")
}

func TestTheLargestRatesMeanNoLimit(t *testing.T) {
	m, w := openYardWith(t, tickwire.ServerConfig{Limits: tickwire.Limits{CallsPerSecond: math.MaxInt, BytesPerSecond: math.MaxInt}})
	c := m.Join()
	for _, n := range upTo(40) {
		require.NoError(t, say.Send(c.World, n))
		m.Step(2)
	}
	assert.Equal(t, upTo(40), ran(w, "say"))
}

func TestEqualArgumentsCountAgainstTheByteRateOnceForEachCall(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{Limits: tickwire.Limits{BytesPerSecond: 10_000}})
	c := m.Join()
	for range 100 {
		require.NoError(t, upload.Send(c.World, Cargo{noise(1000, 1)}))
	}

	assert.EqualError(t, awaitGoodbye(m, c), "over_limit: its calls held more than 10000 bytes a second")
	assert.Zero(t, m.Server.Stats().Calls["Upload"].Executed)
}

func TestAPeerThatNeverLoadsCannotHoldUpTheStartForEver(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{WaitFor: 2, Limits: tickwire.Limits{Loading: 5 * time.Second}})
	stuck := m.Connect(yardGame(), tickwire.ClientConfig{Setup: func(c *tickwire.Client) error {
		c.OnLoad(func(string, func()) {})
		return nil
	}})
	m.Join()
	m.Step(100)
	require.Zero(t, m.Server.Stats().Ticks)

	assert.EqualError(t, awaitGoodbye(m, stuck), "too_slow: it did not load the scene within 5 s")
	m.Step(2)
	assert.Positive(t, m.Server.Stats().Ticks)
}

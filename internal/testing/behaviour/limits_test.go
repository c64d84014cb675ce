package behaviour_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/netsys/rpc"
)

func TestAPeerMayCallAtItsRateAndNoFaster(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{Limits: tickwire.Limits{CallsPerSecond: 60}})
	steady, greedy := m.Join(), m.Join()
	for range 300 {
		require.NoError(t, errors.Join(say.Send(steady.World, 1), say.Send(steady.World, 1)))
		for i := 0; i < 4 && greedy.Disconnected() == nil; i++ {
			require.NoError(t, say.Send(greedy.World, 2))
		}
		m.Step(1)
	}
	assert.Nil(t, steady.Disconnected())
	assert.EqualError(t, greedy.Disconnected(), "over_limit: it made more than 60 calls a second")
}

func TestAPeerMaySendABurstOfFourSecondsOfBytes(t *testing.T) {
	m, w := openYardWith(t, tickwire.ServerConfig{Limits: tickwire.Limits{BytesPerSecond: 10_000}})
	c := m.Join()
	require.NoError(t, upload.Send(c.World, Cargo{noise(39_000, 1)}))
	m.Step(30)
	assert.Len(t, diaryOf(w).cargo, 1)
	assert.Nil(t, c.Disconnected())
	require.NoError(t, upload.Send(c.World, Cargo{noise(20_000, 1)}))
	assert.EqualError(t, awaitGoodbye(m, c), "over_limit: it sent more than 10000 bytes a second")
}

func TestEachSideGivesUpOnSilenceAfterItsOwnTimeout(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{Limits: tickwire.Limits{Timeout: 2 * time.Second}})
	c := m.Connect(yardGame(), tickwire.ClientConfig{Timeout: 4 * time.Second})
	m.Step(300)
	require.Nil(t, c.Disconnected(), "an idle link is not a silent one")
	c.Link.Cut()
	m.Step(40)
	assert.Len(t, m.Server.Peers(), 1)
	m.Step(25)
	assert.Empty(t, m.Server.Peers())
	assert.Nil(t, c.Disconnected())
	m.Step(60)
	assert.EqualError(t, c.Disconnected(), "timed_out: nothing arrived for 4s")
}

func TestAKickedPeerGetsTheTicksCallsAndRunsNoMoreOfItsOwn(t *testing.T) {
	m, w := openYard(t)
	c := m.Join()
	diaryOf(w).onCall = func(call rpc.Call, _ int32) {
		m.Server.Kick(call.From, "rude")
		m.Server.Kick(call.From, "the second reason is ignored")
		assert.NoError(t, say.SendTo(w, 9, call.From))
	}
	require.NoError(t, errors.Join(say.Send(c.World, 1), say.Send(c.World, 2)))
	m.Step(4)
	m.Server.Kick(c.ID(), "it has gone")
	m.Step(1)
	assert.Equal(t, []string{"join 1", "say 1", "leave 1 kicked"}, diaryOf(w).read())
	assert.Equal(t, []string{"say 9", "bye kicked: rude"}, diaryOf(c.World).read())
}

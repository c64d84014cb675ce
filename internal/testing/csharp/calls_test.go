package csharp_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/netsys/rpc"
)

func TestEveryKindOfCall(t *testing.T) {
	m, p := seated(t, far)
	e, id := m.firstPawn()
	require.True(t, p.is("hit", id, 40))
	require.True(t, p.is("nudge", id))
	require.True(t, p.is("chat héllo"))
	require.NoError(t, whisper.Call(m.w, e, "psst"))
	m.step(10)
	assert.Equal(t, []Hit{{Power: 40, At: vec{X: 1, Y: 2, Z: 3}}}, tallyOf(m.w).hits)
	assert.Equal(t, "1", p.do("pings"))
	assert.Subset(t, p.events, []string{"connected as 1 for 3 laps", "master 1", "whisper psst", "boom 40 on Pawn 1", "chat héllo"})

	late := m.join(mono)
	assert.Equal(t, []string{"boom 40 on Pawn 1"}, late.heard("boom"), "it was buffered")
	for _, target := range []string{"all", "via", "others", "owner", "rest", "master", "2"} {
		require.True(t, p.is("wave", id, target))
	}
	assert.Equal(t, []string{"wave all from 1"}, p.heard("wave"), "it runs here at once")
	m.step(10)
	assert.Equal(t, []string{"wave all from 1", "wave via from 1", "wave owner from 1", "wave master from 1"}, p.heard("wave"))
	assert.Equal(t, []string{"wave all from 1", "wave via from 1", "wave others from 1", "wave rest from 1", "wave 2 from 1"}, late.heard("wave"))

	p.do("leave")
	m.await(late, "master 2")
	assert.EqualValues(t, 1, m.Server.Stats().Disconnects["left"])
}

func TestACallThatCannotGoIsDroppedWithItsCause(t *testing.T) {
	m := newTable(t, far, config{Spectators: true})
	p := m.connect(dotnet)
	assert.False(t, p.is("chat early"))
	m.until(func() bool { return p.is("ready") })
	_, id := m.firstPawn()
	other := m.id(pawn.Spawn(m.w, components.Server()))
	watcher := m.join(dotnet, "spectate")
	assert.False(t, p.is("hit", id, 101))
	assert.False(t, p.is("hit", other, 1))
	assert.False(t, watcher.is("chat boo"))
	p.do("move 2 0")
	m.step(10)
	assert.Equal(t, []string{
		"tickwire: Chat dropped: not_ready",
		"tickwire: Pawn.Hit dropped: unencodable: 101 is outside 0 to 100",
		"tickwire: Pawn.Hit dropped: not_owner",
		"tickwire: Move dropped: unencodable: 2 is outside -1 to 1",
	}, p.heard("tickwire"))
	assert.Empty(t, tallyOf(m.w).hits)
	m.finish()
}

func TestRequestsEndExactlyOnce(t *testing.T) {
	m, p := seated(t, far)
	var answers []string
	for _, item := range []string{"rope", "moon", "bomb"} {
		require.True(t, p.is("price", item, 20))
		require.NoError(t, price.AskPeer(m.w, 1, item, 20, func(coins int, err error) {
			reason, _ := rpc.Refusal(err)
			answers = append(answers, fmt.Sprint(coins, err != nil && !rpc.TimedOut(err), reason))
		}))
	}
	m.step(25)
	assert.Equal(t, []string{"7 false", "0 truenever heard of it", "0 true"}, answers)

	p.do("price scene 100")
	m.Server.ChangeScene("next", func() error { return nil })
	m.step(20)
	p.do("price kick 100")
	m.Server.Kick(1, "bye")
	m.await(p, "disconnected kicked: bye")
	assert.Equal(t, []string{
		"price of rope: 12", "price of moon: refused: not for sale", "price of bomb: TimedOut", "price of scene: SceneChanged", "price of kick: Disconnected",
	}, p.heard("price"))
}

func TestADatagramsCallWaitsForItsEntitysSpawn(t *testing.T) {
	m, p := seated(t, far)
	p.link.Down.HoldStream()
	e := hat.Spawn(m.w, components.Server())
	m.step(1)
	require.NoError(t, ping.Call(m.w, e, struct{}{}))
	m.step(10)
	assert.Equal(t, "0", p.do("pings"))
	p.link.Down.ReleaseStream()
	m.step(3)
	assert.Equal(t, "1", p.do("pings"))
}

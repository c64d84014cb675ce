package timing_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

type flag struct{ On bool }

// shooting is a walk whose walker makes numbered calls, of which only shoot waits for its tick.
type shooting struct {
	*walk
	shoot, chat *rpc.ServerMethod[uint16]
	flag        *replica.Component[flag]
	client      *matchtest.Client
	me          ecs.Entity
	// ran lists the calls that the server has run, and foundAt where each found the walker.
	ran     []uint16
	foundAt []float32
}

func newShooting(t *testing.T, delivery rpc.Delivery, link netsys.Conditions) *shooting {
	g := &shooting{walk: newWalk(t)}
	g.shoot = rpc.Server[uint16](g.schema, "Walker.Shoot", delivery, rpc.InInputTick)
	g.chat = rpc.Server[uint16](g.schema, "Walker.Chat", rpc.Reliable)
	g.flag = replica.Declare[flag](g.schema, "Flag")
	g.start(60, link)
	handle := func(call rpc.Call, n uint16) error {
		g.ran, g.foundAt = append(g.ran, n), append(g.foundAt, *g.x(call.World, call.Entity))
		ecs.Set(call.World, call.Entity, flag{On: n == 1})
		return nil
	}
	g.shoot.Handle(g.Server.World, handle)
	g.chat.Handle(g.Server.World, handle)
	g.client, g.me = g.join(g.walker, tickwire.ClientConfig{InputMargin: 100 * ms})
	return g
}

func (g *shooting) call(m *rpc.ServerMethod[uint16], n uint16) {
	require.NoError(g.t, m.Call(g.client.World, g.client.Replica(g.me), n))
}

func TestACallInItsInputTickFindsTheWalkerWhereItsOwnerHadIt(t *testing.T) {
	for _, delivery := range []rpc.Delivery{rpc.Reliable, rpc.Unreliable} {
		g := newShooting(t, delivery, netsys.Conditions{Latency: 50 * ms, Jitter: 15 * ms})
		guessed := g.Server.Stats().GuessedInputs
		var want []float32
		for n := range uint16(200) {
			want = append(want, g.shown(g.client, g.me))
			g.call(g.shoot, n)
			g.Step(1)
		}
		g.Step(30)
		assert.Equal(t, want, g.foundAt)
		assert.Equal(t, guessed, g.Server.Stats().GuessedInputs)
	}
}

func TestReliableCallsKeepTheirOrderAroundHeldOnes(t *testing.T) {
	g := newShooting(t, rpc.Reliable, netsys.Conditions{Latency: 50 * ms, Jitter: 30 * ms, Loss: 0.05})
	var want []uint16
	for n := range uint16(300) {
		if n%5 == 0 {
			g.call(g.shoot, n)
		} else {
			g.call(g.chat, n)
		}
		want = append(want, n)
		g.Step(int(n % 3))
	}
	assert.True(t, g.Finish())
	assert.Equal(t, want, g.ran)
}

func TestAnAssumedEffectLastsWhileItsCallIsHeld(t *testing.T) {
	g := newShooting(t, rpc.Reliable, netsys.Conditions{})
	ecs.Set(g.Server.World, g.me, flag{})
	g.Step(5)
	g.call(g.shoot, 1)
	require.NoError(t, g.flag.Assume(g.client.World, g.client.Replica(g.me), flag{On: true}))
	for range 20 {
		g.drone.Spawn(g.Server.World, components.Server()) // so that each tick has a commit
		g.Step(1)
		require.True(t, fixture.Seen[flag](t, g.client, g.me).On)
	}
}

func TestHeldCallsRunIfTheirSenderLeavesButNotIfItIsKickedOrTheSceneChanges(t *testing.T) {
	for name, c := range map[string]struct {
		then func(*shooting)
		want []uint16
	}{
		"it leaves":   {func(g *shooting) { g.client.Close() }, []uint16{7}},
		"a kick":      {func(g *shooting) { g.Server.Kick(g.client.ID(), "out") }, nil},
		"a new scene": {func(g *shooting) { g.Server.ChangeScene("next", nil) }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			g := newShooting(t, rpc.Reliable, netsys.Conditions{})
			g.call(g.shoot, 7)
			g.Step(2)
			require.Empty(t, g.ran)
			c.then(g)
			g.Step(20)
			assert.Equal(t, c.want, g.ran)
		})
	}
}

func TestACallDatedFarAheadIsHeldForASecond(t *testing.T) {
	g := newShooting(t, rpc.Reliable, netsys.Conditions{})
	g.client.World.Advance(g.client.World.Tick() + 10_000)
	g.call(g.shoot, 7)
	g.Step(61)
	require.Empty(t, g.ran)
	g.Step(1)
	assert.Equal(t, []uint16{7}, g.ran)
}

func TestTooManyHeldCallsRunAtOnceAndInOrder(t *testing.T) {
	g := newShooting(t, rpc.Reliable, netsys.Conditions{})
	var want []uint16
	for n := range uint16(513) {
		g.call(g.shoot, n)
		want = append(want, n)
		require.NoError(t, g.client.Step())
	}
	g.Step(2)
	assert.Equal(t, want, g.ran)
}

func TestInInputTickIsForServerMethodsAndLeavesTheManifestAlone(t *testing.T) {
	with, without := schema.New("game"), schema.New("game")
	rpc.Server[bool](with, "Shoot", rpc.Reliable, rpc.InInputTick)
	rpc.Server[bool](without, "Shoot", rpc.Reliable)
	assert.Equal(t, without.Manifest(), with.Manifest())

	assert.Contains(t, fixture.Panic(func() { rpc.Multicast[bool](schema.New("game"), "Bang", rpc.Reliable, rpc.InInputTick) }),
		"InInputTick is for server methods")
}

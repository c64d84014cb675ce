package behaviour_test

import (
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
	"github.com/tickwire/tickwire/netsys/rpc"
)

// fairLink is about what QUIC carries at 100 ms and 1% loss.
var fairLink = netsys.Conditions{Latency: 50 * time.Millisecond, Loss: 0.01, Bandwidth: 150_000}

// crowd is a greedy peer on a perfect link, which owns one entity, and two victims on fair links.
type crowd struct {
	*matchtest.Match
	world      *ecs.World
	greedy     *matchtest.Client
	victims    []*matchtest.Client
	own, clock ecs.Entity
}

func gather(t *testing.T) *crowd {
	t.Helper()
	m, w := yardOn(t, tickwire.ServerConfig{}, fairLink)
	c := &crowd{Match: m, world: w, greedy: m.Join(), victims: []*matchtest.Client{m.Join(), m.Join()}}
	c.greedy.Link.Set(netsys.Conditions{})
	c.own, c.clock = crate.Spawn(w, components.OwnedBy(c.greedy.ID()), ecs.With(Sketch{})), spawnCrate(w, 0)
	m.Step(30)
	return c
}

// endure runs an abuse in each tick of 20 s, while the server writes state and makes calls. It
// returns the victims' worst delays of state and of reliable calls, in ticks.
func (c *crowd) endure(t *testing.T, abuse func(tick int32)) (stateAge, callAge int32) {
	t.Helper()
	for tick := int32(1); tick <= 600; tick++ {
		abuse(tick)
		valueOf[Health](c.world, c.clock).HP = tick
		require.NoError(t, say.Broadcast(c.world, tick))
		require.NoError(t, blink.Call(c.world, c.clock, tick))
		c.Step(1)
		for _, v := range c.victims {
			require.Nil(t, v.Disconnected())
			stateAge = max(stateAge, tick-seenBy[Health](v, c.clock).HP)
			callAge = max(callAge, tick-int32(len(ran(v.World, "say"))))
		}
	}
	require.Nil(t, c.greedy.Disconnected())
	return stateAge, callAge
}

func TestFairness(t *testing.T) {
	kilobyte := Cargo{noise(1000, 1)}
	for name, prepare := range map[string]func(t *testing.T, c *crowd) func(int32){
		"reliable relays": func(t *testing.T, c *crowd) func(int32) {
			return func(int32) {
				for range 30 {
					require.NoError(t, gossip.Call(c.greedy.World, c.greedy.Replica(c.own), rpc.Others, kilobyte))
				}
			}
		},
		"unreliable relays": func(t *testing.T, c *crowd) func(int32) {
			return func(int32) {
				for range 30 {
					require.NoError(t, murmur.Call(c.greedy.World, c.greedy.Replica(c.own), rpc.Others, kilobyte))
				}
			}
		},
		"a handler that multicasts": func(t *testing.T, c *crowd) func(int32) {
			diaryOf(c.world).onCall = func(call rpc.Call, _ int32) { assert.NoError(t, parcel.Call(c.world, call.Entity, kilobyte)) }
			return func(tick int32) {
				for range 60 {
					require.NoError(t, poke.Call(c.greedy.World, c.greedy.Replica(c.own), tick))
				}
			}
		},
		"a handler that spawns": func(t *testing.T, c *crowd) func(int32) {
			diaryOf(c.world).onCall = func(rpc.Call, int32) { c.world.Despawn(spawnCrate(c.world, 0, ecs.With(kilobyte))) }
			return func(tick int32) {
				for range 30 {
					require.NoError(t, poke.Call(c.greedy.World, c.greedy.Replica(c.own), tick))
				}
			}
		},
		"taking and releasing a large entity": func(t *testing.T, c *crowd) func(int32) {
			prize := statue.Spawn(c.world, components.Nobody(), ecs.With(Cargo{noise(30_000, 1)}))
			c.Step(30)
			return func(int32) {
				if w, e := c.greedy.World, c.greedy.Replica(prize); replica.RoleOf(w, e) == replica.OwningClient {
					require.NoError(t, replica.ReleaseOwnership(w, e))
				} else {
					require.NoError(t, replica.RequestOwnership(w, e, nil))
				}
			}
		},
		"large writes": func(_ *testing.T, c *crowd) func(int32) {
			return func(tick int32) { seenBy[Sketch](c.greedy, c.own).Bytes = noise(30_000, byte(tick)) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := gather(t)
			stateAge, callAge := c.endure(t, prepare(t, c))
			t.Logf("state %d ticks old, calls %d", stateAge, callAge)
			assert.LessOrEqual(t, stateAge, int32(9))
			assert.LessOrEqual(t, callAge, int32(45))
			assert.Greater(t, len(ran(c.victims[0].World, "blink")), 570, "the server's unreliable calls are not crowded out")
		})
	}
}

func TestAPeerPastItsShareLosesOnlyTheCostlyMethodAndEachLossIsCounted(t *testing.T) {
	c := gather(t)
	w, e := c.greedy.World, c.greedy.Replica(c.own)
	diaryOf(c.world).onCall = func(call rpc.Call, n int32) { assert.NoError(t, ring.Call(c.world, call.Entity, n)) }
	c.endure(t, func(tick int32) {
		require.NoError(t, gossip.Call(w, e, rpc.Others, Cargo{noise(20_000, 1)}))
		require.NoError(t, poke.Call(w, e, tick))
	})
	c.Step(90)
	victim, refused := c.victims[0].World, c.Server.Stats().Calls["Gossip"].Dropped[netsys.DropOverLimit]
	assert.Equal(t, upTo(600), ran(victim, "ring"))
	assert.EqualValues(t, 600, int(refused)+len(diaryOf(victim).cargo))
	assert.InDelta(t, 150_000/4*20/20_000, len(diaryOf(victim).cargo), 5, "it gets a quarter of the slowest link")
	assert.Contains(t, c.Log(), "raise Limits.FanOutBytesPerSecond")
}

func TestFastLinksCarryAllThatAPeerMaySendAndASlowOneLeavesItItsMinimum(t *testing.T) {
	for link, bytesPerTick := range map[netsys.Conditions]int{{}: 30_000, {Bandwidth: 500}: 250} {
		c := gather(t)
		c.victims[0].Link.Set(netsys.Conditions{})
		c.victims[1].Link.Set(link)
		c.Step(2)
		for range 300 {
			require.NoError(t, gossip.Call(c.greedy.World, c.greedy.Replica(c.own), rpc.Others, Cargo{noise(bytesPerTick, 1)}))
			c.Step(1)
		}
		c.Step(1)
		assert.Len(t, diaryOf(c.victims[0].World).cargo, 300)
	}
}

func TestOnePeerCannotUseUpAnEntitysBuffer(t *testing.T) {
	m, w := openYard(t)
	board := spawnCrate(w, 1)
	greedy, other := m.Join(), m.Join()
	for i := range int32(300) {
		require.NoError(t, notice.Call(greedy.World, greedy.Replica(board), rpc.Others, i))
	}
	m.Step(2)
	require.NoError(t, notice.Call(other.World, other.Replica(board), rpc.Others, -1))
	m.Step(2)
	heard := ran(m.Join().World, "notice")
	assert.Len(t, heard, 257)
	assert.Contains(t, heard, int32(-1))
}

func TestAPeerThatAsksForMoreThanItsLinkHoldsLeavesTheServerRoomToCall(t *testing.T) {
	c := gather(t)
	diaryOf(c.world).onCall = func(call rpc.Call, _ int32) {
		_ = upload.SendTo(c.world, Cargo{make([]byte, 60_000)}, call.From) // its own link may fail it
	}
	for range 2000 {
		require.NoError(t, poke.Call(c.greedy.World, c.greedy.Replica(c.own), 1))
	}
	c.world.AddSystem("call", func(w *ecs.World) error { return parcel.Call(w, c.clock, Cargo{make([]byte, 60_000)}) })
	c.Step(2)
	assert.Positive(t, c.Server.Stats().Calls["Poke"].Dropped[netsys.DropOverLimit])
}

func TestLeavingAndJoiningAgainPaysNoDebt(t *testing.T) {
	c := gather(t)
	for range 100 {
		greedy := c.Join()
		greedy.Link.Set(netsys.Conditions{})
		own := crate.Spawn(c.world, components.OwnedBy(greedy.ID()))
		c.Step(3)
		require.NoError(t, gossip.Call(greedy.World, greedy.Replica(own), rpc.Others, Cargo{noise(60_000, 1)}))
		c.Step(2)
		greedy.Close()
	}
	seconds := c.Server.Stats().Ticks / 30
	heard := int(c.victims[0].Stats().Calls["Gossip"].Executed)
	assert.Positive(t, heard)
	assert.Less(t, heard*60_000, seconds*fairLink.Bandwidth/3)
}

func TestASlowPeerDoesNotLimitCallsThatAreNotForIt(t *testing.T) {
	c := gather(t)
	c.victims[0].Link.Set(netsys.Conditions{})
	c.victims[1].Link.Set(netsys.Conditions{Bandwidth: 20_000})
	for range 300 {
		require.NoError(t, gossip.Call(c.greedy.World, c.greedy.Replica(c.own), rpc.Peers(c.victims[0].ID()), Cargo{noise(1000, 1)}))
		c.Step(1)
	}
	c.Step(10)
	assert.EqualValues(t, 300, c.victims[0].Stats().Calls["Gossip"].Executed)
}

func TestLargeStateThatAHandlerChangesIsCharged(t *testing.T) {
	c := gather(t)
	runs := 0
	diaryOf(c.world).onCall = func(call rpc.Call, n int32) {
		runs++
		ecs.Set(c.world, call.Entity, Cargo{noise(20_000, byte(n))})
	}
	c.endure(t, func(tick int32) { require.NoError(t, poke.Call(c.greedy.World, c.greedy.Replica(c.own), tick)) })
	assert.Less(t, runs*20_000, 20*fairLink.Bandwidth/3)
}

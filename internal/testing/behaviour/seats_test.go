package behaviour_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
)

func identifyByToken(_ context.Context, r tickwire.JoinRequest) (string, error) { return r.Token, nil }

func joinAs(m *matchtest.Match, c tickwire.ClientConfig) *matchtest.Client {
	client := m.Connect(yardGame(), c)
	m.Until(func() bool { return client.Disconnected() != nil || client.ViewProgress() == 1 })
	return client
}

func TestATokenTakesManySeatsUnlessEachIdentityHasOne(t *testing.T) {
	for oneSeat, want := range map[bool]int{false: 4, true: 1} {
		m, _ := openYardWith(t, tickwire.ServerConfig{Auth: identifyByToken, OneSeatPerIdentity: oneSeat})
		for range 4 {
			joinAs(m, tickwire.ClientConfig{Token: "ada"})
		}
		assert.Len(t, m.Server.Peers(), want)
	}
}

func TestAClientThatCrashedGetsItsSeatBackInAFullMatch(t *testing.T) {
	for name, again := range map[string]func(crashed *matchtest.Client) tickwire.ClientConfig{
		"by its saved secret": func(c *matchtest.Client) tickwire.ClientConfig {
			return tickwire.ClientConfig{Resume: c.ResumeSecret()}
		},
		"by its identity": func(*matchtest.Client) tickwire.ClientConfig { return tickwire.ClientConfig{Token: "ada"} },
	} {
		t.Run(name, func(t *testing.T) {
			m, w := openYardWith(t, tickwire.ServerConfig{
				Auth: identifyByToken, OneSeatPerIdentity: true, ResumeGrace: time.Minute, Limits: tickwire.Limits{Peers: 1},
			})
			crashed := joinAs(m, tickwire.ClientConfig{Token: "ada"})
			own := crate.Spawn(w, components.OwnedBy(crashed.ID()), ecs.With(Health{7}))
			crashed.Frozen = true
			m.Step(15 * 30)
			assert.EqualError(t, joinAs(m, tickwire.ClientConfig{Token: "eve"}).Disconnected(), "full: the server has its 1 peers")

			back := joinAs(m, again(crashed))
			require.Nil(t, back.Disconnected())
			assert.Equal(t, crashed.ID(), back.ID())
			assert.Equal(t, []string{"spawn #1 hp=7"}, diaryOf(back.World).read())
			require.NoError(t, poke.Call(back.World, back.Replica(own), 1))
			m.Step(2)
			assert.Equal(t, []string{"join 1", "poke 1 hp=7"}, diaryOf(w).read())
		})
	}
}

func TestAClientThatLostItsSeatToItsIdentityCannotTakeItBackWithItsSecret(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{Auth: identifyByToken, OneSeatPerIdentity: true, ResumeGrace: time.Minute})
	first, second := joinAs(m, tickwire.ClientConfig{Token: "ada"}), joinAs(m, tickwire.ClientConfig{Token: "ada"})
	assert.Equal(t, netsys.Replaced, first.Disconnected().Reason)
	first.Resume()
	assert.Equal(t, netsys.Unauthorized, awaitGoodbye(m, first).Reason)
	assert.Nil(t, second.Disconnected())
}

func TestResumesHaveARate(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{ResumeGrace: time.Minute})
	c, welcomed := m.Join(), 0
	for range 150 {
		c.Resume()
		m.Step(2)
		if why := c.Disconnected(); why == nil {
			welcomed++
		} else {
			require.EqualError(t, why, "over_limit: its place was resumed, or taken under the same identity, more than once a second: wait, and try again")
		}
	}
	assert.InDelta(t, 5+10, welcomed, 1)
	m.Step(30)
	c.Resume()
	m.Await(c)
}

func TestSpectatorsHaveTheirOwnPlaces(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{Spectators: true, Limits: tickwire.Limits{Peers: 1, Spectators: 2}})
	watch := tickwire.ClientConfig{Spectator: true}
	first := joinAs(m, watch)
	assert.Nil(t, joinAs(m, watch).Disconnected())
	assert.EqualError(t, joinAs(m, watch).Disconnected(), "full: the server has its 2 spectators")
	assert.Nil(t, joinAs(m, tickwire.ClientConfig{}).Disconnected())
	first.Close()
	m.Step(2)
	assert.Nil(t, joinAs(m, watch).Disconnected())
}

func TestAJoinWithAuthTakesTheSameTicksEveryTimeOnTheSimulatedNetwork(t *testing.T) {
	joinTick := func(work time.Duration) components.Tick {
		m, w := openYardWith(t, tickwire.ServerConfig{Auth: func(context.Context, tickwire.JoinRequest) (string, error) {
			<-time.After(work)
			return "ada", nil
		}})
		m.Join()
		return w.Tick()
	}
	synctest.Test(t, func(t *testing.T) {
		for range 50 {
			require.Equal(t, joinTick(0), joinTick(20*time.Millisecond))
		}
	})
}

func TestAMatchWhosePlayersAllLeaveWhileLoadingGoesOnWaiting(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{WaitFor: 2})
	neverLoads := tickwire.ClientConfig{Setup: func(c *tickwire.Client) error {
		c.OnLoad(func(string, func()) {})
		return nil
	}}
	a, b := m.Connect(yardGame(), neverLoads), m.Connect(yardGame(), neverLoads)
	m.Step(5)
	a.Close()
	b.Close()
	m.Step(5)
	m.Connect(yardGame(), tickwire.ClientConfig{})
	m.Step(30)
	assert.Zero(t, m.Server.Stats().Ticks)
	m.Join()
	assert.Positive(t, m.Server.Stats().Ticks)
}

func TestTheWelcomeNamesTheLesserRevision(t *testing.T) {
	for offered, named := range map[int]int{0: 0, 1: 0, 2: 2, 99: 2, -1: 0} {
		m, _ := openYard(t)
		hello := yardHello()
		hello.Revision = offered
		welcome := knock(t, m, wire.AppendHello(nil, hello)).welcome
		assert.NotZero(t, welcome.Peer)
		assert.Equal(t, named, welcome.Revision, "offered %d", offered)
	}
}

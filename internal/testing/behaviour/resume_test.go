package behaviour_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
)

func openResumableYard(t *testing.T) (*matchtest.Match, *ecs.World) {
	t.Helper()
	return openYardWith(t, tickwire.ServerConfig{ResumeGrace: 2 * time.Second, Limits: tickwire.Limits{Timeout: time.Second, Peers: 2}})
}

func TestResumingAtOnceKeepsOneSessionAndItsEntities(t *testing.T) {
	m, w := openResumableYard(t)
	c, _ := m.Join(), m.Join()
	e := crate.Spawn(w, components.OwnedBy(c.ID()), ecs.With(Dial{1}))
	resumes := 0
	c.OnResume(func() error { resumes++; return nil })
	m.Step(1)
	c.Link.Cut()
	c.Resume()
	m.Await(c)
	seenBy[Dial](c, e).Setting = 2
	m.Step(150)
	assert.EqualValues(t, 1, c.ID())
	assert.Equal(t, 1, resumes)
	assert.Equal(t, []string{"join 1", "join 2"}, diaryOf(w).read(), "the old connection's time-out removes nothing")
	assert.Equal(t, components.OwnedBy(c.ID()), replica.OwnerOf(w, e))
	assert.Equal(t, Dial{2}, *valueOf[Dial](w, e))
	assert.True(t, m.Finish())
}

func TestAPeerKeepsItsPlaceOnlyForTheGrace(t *testing.T) {
	m, w := openResumableYard(t)
	c := m.Join()
	e := crate.Spawn(w, components.OwnedBy(c.ID()), ecs.With(Health{1}))
	c.Link.Cut()
	m.Step(60)
	assert.Equal(t, []tickwire.Peer{{ID: 1}}, m.Server.Peers(), "it is away")
	valueOf[Health](w, e).HP = 2
	c.Resume()
	m.Await(c)
	assert.Equal(t, Health{2}, *seenBy[Health](c, e))

	c.Link.Cut()
	m.Step(100)
	assert.False(t, w.Alive(e))
	assert.Equal(t, []string{"join 1", "leave 1 timed_out"}, diaryOf(w).read())
	c.Resume()
	assert.ErrorContains(t, awaitGoodbye(m, c), "unauthorized: there is no session to resume")
}

func TestASecretServesOnlyItsOwnSession(t *testing.T) {
	m, _ := openResumableYard(t)
	first, second := joinForger(t, m), joinForger(t, m)
	resume := func(secret string) *forger {
		hello := yardHello()
		hello.Resume = secret
		return knock(t, m, wire.AppendHello(nil, hello))
	}
	require.NotEqual(t, first.welcome.Resume, second.welcome.Resume)
	assert.Equal(t, second.id, resume(second.welcome.Resume).welcome.Peer)
	first.listen()
	second.listen()
	assert.Empty(t, first.goodbye.Reason)
	assert.Equal(t, netsys.Replaced, second.goodbye.Reason)

	assert.Equal(t, netsys.Unauthorized, resume(first.welcome.Resume[1:]).goodbye.Reason)
	other, _ := openResumableYard(t)
	assert.Equal(t, netsys.Unauthorized, resume(joinForger(t, other).welcome.Resume).goodbye.Reason, "another match's secret")
}

func TestThoseWhoLeftOrWereKickedCannotResume(t *testing.T) {
	m, w := openResumableYard(t)
	left, kicked := m.Join(), m.Join()
	left.Close()
	kicked.Link.Cut()
	m.Step(40)
	m.Server.Kick(kicked.ID(), "while away")
	for _, c := range []*matchtest.Client{left, kicked} {
		c.Resume()
		assert.Equal(t, netsys.Unauthorized, awaitGoodbye(m, c).Reason)
	}
	assert.Equal(t, []string{"join 1", "join 2", "leave 1 left", "leave 2 kicked"}, diaryOf(w).read())
}

func TestResumeSaysWhyItCannotBeTried(t *testing.T) {
	m, _ := openYard(t)
	assert.ErrorContains(t, m.Join().Client.Resume(m.Server.LocalConn()), "the server has no ResumeGrace")

	m, _ = openResumableYard(t)
	c := m.Join()
	var err error
	c.World.After(ecs.Entity{}, 1, func() { err = c.Client.Resume(m.Server.LocalConn()) })
	m.Step(2)
	assert.ErrorContains(t, err, "from inside a tick")
	assert.Nil(t, c.Disconnected())
}

func TestASpectatorThatResumesLearnsThatTheMasterHasGone(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{Spectators: true, ResumeGrace: time.Minute})
	player, spectator := m.Join(), m.Connect(yardGame(), tickwire.ClientConfig{Spectator: true})
	m.Await(spectator)
	require.Equal(t, player.ID(), replica.Master(spectator.World))

	spectator.Link.Cut()
	player.Close()
	m.Step(3)
	spectator.Resume()
	m.Await(spectator)

	assert.Zero(t, replica.Master(spectator.World))
}

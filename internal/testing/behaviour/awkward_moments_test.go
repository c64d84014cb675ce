package behaviour_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

func TestAHookMayRemoveAComponentOfAnEntityThatIsBeingSpawned(t *testing.T) {
	m, w := openYard(t)
	c := m.Join()
	ecs.OnAdd(w, func(e ecs.Entity, _ *Purse) { ecs.Remove[Health](w, e) })
	e := crate.Spawn(w, components.Nobody(), ecs.With(Purse{1}), ecs.With(Health{2}))
	m.Step(2)
	assert.Equal(t, Purse{1}, *seenBy[Purse](c, e))
	assert.False(t, ecs.Has[Health](c.World, c.Replica(e)))
}

func TestTheServersComponentReplacesOneThatAClientAddedFirst(t *testing.T) {
	m, w := openYard(t)
	c := m.Join()
	e := spawnCrate(w, 1)
	m.Step(1)
	ecs.Set(c.World, c.Replica(e), Purse{1})
	ecs.Set(w, e, Purse{2})
	m.Step(2)
	assert.Equal(t, Purse{2}, *seenBy[Purse](c, e))
	valueOf[Purse](w, e).Gold = 3
	m.Step(2)
	assert.Equal(t, Purse{3}, *seenBy[Purse](c, e))
}

func TestACallDoesNotRunOnceItsValidatorHasRemovedItsEntityOrSender(t *testing.T) {
	m, w := openYard(t)
	c := m.Join()
	doomed, kept := crate.Spawn(w, components.OwnedBy(c.ID())), crate.Spawn(w, components.OwnedBy(c.ID()))
	poke.Validate(w, func(call rpc.Call, _ int32) error {
		if call.Entity == doomed {
			w.Despawn(doomed)
		} else {
			m.Server.Kick(call.From, "suspect")
		}
		return nil
	})
	m.Step(1)
	require.NoError(t, errors.Join(poke.Call(c.World, c.Replica(doomed), 1), poke.Call(c.World, c.Replica(kept), 2)))
	assert.Equal(t, netsys.Kicked, awaitGoodbye(m, c).Reason)
	assert.Empty(t, ran(w, "poke"))
	assert.EqualValues(t, 1, m.Server.Stats().Calls["Poke"].Dropped[netsys.DropDespawned])
}

func TestResumeIsRefusedInsideOnDisconnectAndWorksAfterIt(t *testing.T) {
	m, _ := openResumableYard(t)
	c := m.Connect(yardGame(), tickwire.ClientConfig{Timeout: time.Second})
	m.Await(c)
	var err error
	c.OnDisconnect(func(*netsys.Disconnect) {
		err = c.Client.Resume(m.Network.Dial(netsys.Conditions{}).Conn())
		c.Close()
	})
	c.Link.Cut()
	m.Step(40)
	require.ErrorContains(t, err, "from inside a tick")
	c.Resume()
	m.Await(c)
	assert.True(t, m.Finish())
}

func TestAClientWhoseSetUpFailedCannotResume(t *testing.T) {
	m, _ := openResumableYard(t)
	broken := errors.New("no textures")
	c, err := tickwire.NewClient(yardGame(), m.Server.LocalConn(), tickwire.ClientConfig{Setup: func(*tickwire.Client) error { return broken }})
	require.NoError(t, err)
	m.Step(1)
	require.ErrorIs(t, c.Step(), broken)
	assert.False(t, c.CanResume(), "a resume would skip the rest of the set-up")
}

func TestResumingDoesNotRenewTheTimeToLoad(t *testing.T) {
	m, _ := openYardWith(t, tickwire.ServerConfig{ResumeGrace: time.Minute, Limits: tickwire.Limits{Loading: time.Second}})
	hello := yardHello()
	hello.Resume = knock(t, m, wire.AppendHello(nil, hello)).welcome.Resume
	m.Step(20)
	again := knock(t, m, wire.AppendHello(nil, hello))
	m.Step(20)
	again.listen()
	assert.Equal(t, netsys.TooSlow, again.goodbye.Reason)
}

func TestAClientResumesAcrossAChangeOfScene(t *testing.T) {
	m, w := openResumableYard(t)
	c := m.Join()
	var e ecs.Entity
	c.Link.Cut()
	c.Resume()
	m.Server.ChangeScene("roof", func() error { e = spawnCrate(w, 1); return nil })
	m.Step(6)
	assert.True(t, c.Sees(e))
	assert.True(t, m.Finish())
}

func TestASpectatorsRequestsAreAnswered(t *testing.T) {
	m, w := openYardWith(t, tickwire.ServerConfig{Spectators: true})
	e := statue.Spawn(w, components.Nobody(), ecs.With(Health{1}))
	c := m.Connect(yardGame(), tickwire.ClientConfig{Spectator: true})
	m.Step(5)
	var answers []bool
	require.NoError(t, replica.RequestOwnership(c.World, c.Replica(e), func(granted bool) { answers = append(answers, granted) }))
	require.NoError(t, health.Assume(c.World, c.Replica(e), Health{9}))
	m.Step(5)
	assert.Equal(t, []bool{false}, answers)
	assert.Equal(t, Health{1}, *seenBy[Health](c, e))
}

func TestAskingForAGroupOutlastsAChangeOfScene(t *testing.T) {
	// With no step between, the request is on its way when the client hears of the scene. With one, it is still queued.
	for between := range 2 {
		m, w := openYard(t)
		replica.AllowGroups(w, func(components.PeerID, replica.Group) bool { return true })
		c := m.Join()
		var e ecs.Entity
		m.Server.ChangeScene("roof", func() error {
			e = spawnCrate(w, 1)
			return replica.SetGroup(w, e, 7)
		})
		m.Step(between)
		require.NoError(t, replica.JoinGroup(c.World, 7))
		m.Step(6)
		assert.True(t, c.Sees(e), "%d steps between", between)

		require.NoError(t, replica.LeaveGroup(c.World, 7))
		m.Step(3)
		assert.False(t, c.Sees(e))
	}
}

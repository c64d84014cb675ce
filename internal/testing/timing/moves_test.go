package timing_test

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

func TestAnOwnersJitterDoesNotShowToAWatcher(t *testing.T) {
	for _, jitter := range []time.Duration{15 * ms, 80 * ms} {
		g := newWalk(t).start(60, netsys.Conditions{Latency: 25 * ms})
		watcher := g.Join()
		owner, puppet := g.join(g.puppet, tickwire.ClientConfig{})
		owner.Link.Set(netsys.Conditions{Latency: 25 * ms, Jitter: jitter})
		g.Step(180)

		uneven := g.uneven(watcher, puppet, 1200)
		t.Logf("%d uneven ticks of 1,200 at a jitter of %v", uneven, jitter)
		assert.LessOrEqual(t, uneven, 12)
		assert.True(t, g.Finish())
	}
}

func TestMovesAreNotHeldOnACleanLink(t *testing.T) {
	g := newWalk(t).start(60, netsys.Conditions{})
	owner, puppet := g.join(g.puppet, tickwire.ClientConfig{})
	for range 100 {
		sent := g.shown(owner, puppet)
		g.Step(1)
		require.Equal(t, sent, *g.x(g.Server.World, puppet))
	}
}

// withHeldMoves starts a match on a perfect link, on which one datagram has just been 400 ms late.
func (g *walk) withHeldMoves() (*matchtest.Client, ecs.Entity) {
	g.start(60, netsys.Conditions{})
	owner, puppet := g.join(g.puppet, tickwire.ClientConfig{})
	owner.Link.Up.HoldDatagrams()
	g.Step(24)
	owner.Link.Up.ReleaseDatagrams()
	g.Step(30)
	require.Greater(g.t, g.shown(owner, puppet), *g.x(g.Server.World, puppet)+5)
	return owner, puppet
}

func TestAMoveIsHeldForAQuarterOfASecondAtMostAndTheDelayThenGoes(t *testing.T) {
	g := newWalk(t)
	owner, puppet := g.withHeldMoves()
	behind := func() float32 { return g.shown(owner, puppet) - *g.x(g.Server.World, puppet) }

	assert.EqualValues(t, 1+15, behind())
	g.Step(360)
	assert.EqualValues(t, 1, behind())
}

func TestACallFindsTheMovesThatWereMadeBeforeIt(t *testing.T) {
	for _, delivery := range []rpc.Delivery{rpc.Reliable, rpc.Unreliable} {
		g := newWalk(t)
		wave := rpc.Server[struct{}](g.schema, "Puppet.Wave", delivery)
		owner, puppet := g.withHeldMoves()
		var found float32
		wave.Handle(g.Server.World, func(rpc.Call, struct{}) error { found = *g.x(g.Server.World, puppet); return nil })

		require.NoError(t, wave.Call(owner.World, owner.Replica(puppet), struct{}{}))
		g.Step(1)
		sent := g.shown(owner, puppet)
		g.Step(1)
		assert.Equal(t, sent, found)
	}
}

func TestHeldMovesAreDroppedWithTheRightToMakeThem(t *testing.T) {
	for name, revoke := range map[string]func(*walk, ecs.Entity){
		"an overrule": func(g *walk, e ecs.Entity) { *g.x(g.Server.World, e) = -500 },
		"a new owner": func(g *walk, e ecs.Entity) {
			require.NoError(t, replica.SetOwner(g.Server.World, e, components.Server()))
		},
		"a new scene": func(g *walk, _ ecs.Entity) { g.Server.ChangeScene("next", nil) },
	} {
		t.Run(name, func(t *testing.T) {
			g := newWalk(t)
			owner, puppet := g.withHeldMoves()
			owner.Frozen = true
			revoke(g, puppet)
			g.Step(1)
			want := *g.x(g.Server.World, puppet)
			g.Step(30)
			assert.Equal(t, want, *g.x(g.Server.World, puppet))
		})
	}
}

func TestAnOwnerThatLeavesHasItsHeldMovesApplied(t *testing.T) {
	g := newWalk(t)
	owner, puppet := g.withHeldMoves()
	want := g.shown(owner, puppet)
	owner.Close()
	g.Step(3)
	assert.Equal(t, want, *g.x(g.Server.World, puppet))
}

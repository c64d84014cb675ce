package csharp_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys/replica"
)

func TestCallbacksFollowAnEntitysLife(t *testing.T) {
	m, p := seated(t, far)
	p.events = nil
	e := hat.Spawn(m.w, components.Server(), ecs.With(Health{HP: 100}), ecs.With(Secret{}))
	for _, change := range []func(){
		func() {},
		func() { get[Health](m.w, e).HP = 13 },
		func() { get[Health](m.w, e).HP = 90 },
		func() { ecs.Remove[Health](m.w, e); ecs.Set(m.w, e, Health{HP: 5}) },
		func() {
			assert.False(t, p.is("secret", m.id(e)))
			require.NoError(t, replica.SetOwner(m.w, e, components.OwnedBy(1)))
		},
		func() {
			assert.True(t, p.is("secret", m.id(e)))
			get[Health](m.w, e).HP = 0
			require.NoError(t, boom.Call(m.w, e, 1))
			m.w.Despawn(e)
		},
	} {
		change()
		m.step(5)
	}
	assert.Equal(t, []string{
		"start Hat 2",
		"tickwire: Health.OnChange failed: System.InvalidOperationException: unlucky",
		"health of Hat 2 from 13 to 90",
		"removed 90 from Hat 2", "added 5 to Hat 2", "health of Hat 2 from 0 to 5",
		"owner of Hat 2 from server to peer 1",
		"health of Hat 2 from 5 to 0", "boom 1 on Hat 2", "stop Hat 2 Destroyed",
	}, p.events)
	m.finish()
}

func TestCollectionsArriveAsPatches(t *testing.T) {
	m, p := seated(t, far)
	e := hat.Spawn(m.w, components.Server(), ecs.With(Bag{Stock: map[string]Item{"axe": {1, 9}, "😀": {2, 9}, "～": {3, 9}}}))
	for i := range 20 {
		p.link.Down.LoseDatagrams(i%4 == 1)
		bag := get[Bag](m.w, e)
		bag.Slots[i%12]++
		bag.Log = append(bag.Log[max(0, len(bag.Log)-5):], fmt.Sprint("line-", i))
		bag.Stock[fmt.Sprint(i)] = Item{Count: 10}
		delete(bag.Stock, fmt.Sprint(i-3))
		m.step(1)
	}
	m.step(10)
	assert.Equal(t, fmt.Sprint(get[Bag](m.w, e).Slots, get[Bag](m.w, e).Log, 36), p.do("bag", m.id(e)))
	m.finish()
}

func TestAnOwnerWritesAndIsOverruled(t *testing.T) {
	m, p := seated(t, far)
	e, id := m.firstPawn()
	pointer := cursor.Spawn(m.w, components.OwnedBy(1))
	m.step(5)
	p.link.Up.DropDatagrams(3)
	p.do("face", id, 4)
	p.do("place", m.id(pointer), 2.5)
	m.step(12)
	assert.EqualValues(t, 4, get[Emote](m.w, e).Face)
	assert.InDelta(t, 2.5, place(m.w, pointer).Position.X, 0.001)

	p.do("face", id, 10)
	m.step(12)
	assert.Equal(t, "4", p.do("face-of", id), "the validator refused it")
	get[Emote](m.w, e).Face = 8
	m.step(12)
	assert.Equal(t, "8", p.do("face-of", id), "the server's write wins")
	p.do("note", id, 3000)
	m.step(12)
	assert.Len(t, get[Emote](m.w, e).Note, 3000, "it is too large for a datagram")
	m.finish()
}

func TestAnAssumedValueLastsUntilTheServersWord(t *testing.T) {
	m, p := seated(t, far)
	_, id := m.firstPawn()
	require.True(t, p.is("aim", id, true))
	for range 12 {
		require.True(t, p.is("aiming", id))
		m.step(1)
	}
	tallyOf(m.w).refuses = true
	p.do("aim", id, false)
	m.step(2)
	assert.False(t, p.is("aiming", id))
	m.step(10)
	assert.True(t, p.is("aiming", id))
}

func TestOneOfTwoWinsASharedObject(t *testing.T) {
	m, first := seated(t, far)
	second := m.join(mono)
	e := crate.Spawn(m.w, components.Server())
	id := m.id(e)
	m.step(5)
	for i, p := range m.puppets {
		require.True(t, p.is("take", id))
		p.do("place", id, i+1)
		m.step(1)
	}
	for range 15 {
		m.step(1)
		require.EqualValues(t, 1, first.vec("at", id).X, "the winner's copy never snaps back")
	}
	assert.Equal(t, []string{"won True"}, first.heard("won"))
	assert.Equal(t, []string{"won False"}, second.heard("won"))
	assert.EqualValues(t, 1, second.vec("at", id).X)

	first.link.Up.LoseDatagrams(true)
	first.do("place", id, 5)
	require.True(t, first.is("release", id))
	m.step(10)
	first.link.Up.LoseDatagrams(false)
	assert.EqualValues(t, 5, second.vec("at", id).X)
	assert.Equal(t, []string{"holder of Crate 3 from 0 to 1", "holder of Crate 3 from 1 to 0"}, second.heard("holder"))
	assert.Equal(t, []string{"moved Crate 3 from 0 to 1", "moved Crate 3 from 1 to 5"}, second.heard("moved"))

	second.do("take", id)
	second.do("place", id, 7)
	require.True(t, second.is("release", id), "before it has heard that it holds the crate")
	m.step(10)
	assert.EqualValues(t, 7, first.vec("at", id).X)

	_, fixed := m.firstPawn()
	second.do("own", fixed)
	second.do("own", id)
	m.step(10)
	assert.Equal(t, []string{"granted False", "granted True"}, second.heard("granted"))
	require.True(t, second.is("disown", id))
	m.await(first, "owner of Crate 3 from peer 2 to server")
	m.finish()
}

func TestScenesAndGroups(t *testing.T) {
	m, p := seated(t, far)
	_, id := m.firstPawn()
	p.do("load-slowly")
	p.do("move 1 0 jump")
	var secret ecs.Entity
	m.Server.ChangeScene("cave", func() error {
		secret = hat.Spawn(m.w, components.Server())
		return replica.SetGroup(m.w, secret, 5)
	})
	m.await(p, "loading cave")
	require.True(t, p.is("group 5 true"))
	m.step(20)
	assert.False(t, p.is("has", id))
	p.do("loaded")
	p.do("move 0 1 jump")
	m.step(30)
	assert.True(t, p.is("has", m.id(secret)))
	assert.Equal(t, "1", p.do("jumps", id), "the press of the old scene is dropped, and the new one's acts")
	p.do("group 5 false")
	m.await(p, "stop Hat 2 OutOfView")
	m.finish()
}

func TestAClientResumesAsTheSamePeer(t *testing.T) {
	m, p := seated(t, far)
	p.do("busy true")
	p.link.Cut()
	m.await(p, "disconnected timed_out")
	assert.Equal(t, []string{"stop Pawn 1 Disconnected"}, p.heard("stop"))
	require.True(t, p.is("can-resume"))
	p.link = m.Network.Dial(far)
	p.do("resume")
	m.step(40)
	assert.Equal(t, []string{"connected as 1 for 3 laps", "connected as 1 for 3 laps"}, p.heard("connected"))
	assert.Positive(t, tallyOf(m.w).nudges)
	m.finish()
	assert.False(t, p.is("can-resume"))
}

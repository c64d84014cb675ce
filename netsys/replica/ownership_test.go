package replica_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
)

func noteOwners(j *fixture.Journal, k *replica.Kind) func(*ecs.World) {
	return func(w *ecs.World) {
		k.OnOwnerChange(w, func(_ ecs.Entity, was, now components.Owner) { j.Note(w, was, ">", now) })
	}
}

func TestOwnershipIsGivenAndRemovedAndEveryoneIsTold(t *testing.T) {
	s, j := schema.New("test"), new(fixture.Journal)
	car := replica.DeclareKind(s, "Car")
	m := fixture.New(t, s, noteOwners(j, car))
	e := m.Spawn(car, fixture.Owner(m.A))
	for _, now := range []components.Owner{fixture.Owner(m.B), components.Nobody(), components.Server()} {
		was := replica.OwnerOf(m.World, e)
		require.NoError(t, errors.Join(replica.SetOwner(m.World, e, now), replica.SetOwner(m.World, e, now)))
		m.Settle()
		assert.Equal(t, fmt.Sprintf("server %[1]v > %[2]v, A %[1]v > %[2]v, B %[1]v > %[2]v, C %[1]v > %[2]v", was, now), j.Take())
	}
	assert.ErrorContains(t, replica.SetOwner(m.World, e, components.OwnedBy(99)), "peer 99 is not in the match")
}

func TestARequestForOwnershipFollowsTheEntitysPolicy(t *testing.T) {
	s := schema.New("test")
	car := replica.DeclareKind(s, "Car")
	m := fixture.NewWith(t, s, nil, fixture.Slow())
	e := m.Spawn(car, fixture.Owner(m.A))
	granted := func(c *matchtest.Client) bool {
		var answers []bool
		require.NoError(t, replica.RequestOwnership(c.World, c.Replica(e), func(ok bool) { answers = append(answers, ok) }))
		m.Settle()
		require.Len(t, answers, 1)
		require.Equal(t, answers[0], replica.OwnerOf(m.World, e) == fixture.Owner(c))
		return answers[0]
	}
	assert.False(t, granted(m.B), "fixed by default")
	require.NoError(t, replica.ReleaseOwnership(m.A.World, m.A.Replica(e)))
	m.Settle()
	assert.Equal(t, fixture.Owner(m.A), replica.OwnerOf(m.World, e))

	require.NoError(t, replica.SetTransfer(m.World, e, replica.FreeToTake))
	assert.True(t, granted(m.B))

	require.NoError(t, replica.SetTransfer(m.World, e, replica.OnRequest))
	assert.False(t, granted(m.C), "the server has no say yet")
	car.AllowTransfer(m.World, func(asked ecs.Entity, to components.PeerID) bool { return asked == e && to == m.C.ID() })
	assert.False(t, granted(m.A))
	assert.True(t, granted(m.C))

	assert.ErrorContains(t, replica.ReleaseOwnership(m.A.World, m.A.Replica(e)), "belongs to peer 3")
	require.NoError(t, replica.ReleaseOwnership(m.C.World, m.C.Replica(e)))
	m.Settle()
	assert.Equal(t, components.Server(), replica.OwnerOf(m.A.World, m.A.Replica(e)))
}

func TestALeaversEntitiesAreDestroyedOrHandedToTheServer(t *testing.T) {
	s, j := schema.New("test"), new(fixture.Journal)
	avatar, house := replica.DeclareKind(s, "Avatar"), replica.DeclareKind(s, "House", replica.OutlivesOwner)
	m := fixture.New(t, s, noteOwners(j, house))
	gone, kept := m.Spawn(avatar, fixture.Owner(m.A)), m.Spawn(house, fixture.Owner(m.A))
	m.A.Close()
	m.Settle()
	assert.False(t, m.World.Alive(gone))
	assert.True(t, m.B.Sees(kept))
	assert.Equal(t, 1, m.B.Stats().Entities)
	assert.Equal(t, "server peer 1 > the server, B peer 1 > the server, C peer 1 > the server", j.Take())
}

type emote struct{ Face int }

// emoting is a match on a slow link, in which A owns an entity and writes its emote.
type emoting struct {
	*fixture.Stage
	t      *testing.T
	emotes *replica.Component[emote]
	e      ecs.Entity
}

func newEmoting(t *testing.T) emoting {
	s := schema.New("test")
	hero, emotes := replica.DeclareKind(s, "Hero", replica.OwnerMoves), replica.Declare[emote](s, "Emote", replica.OwnerWrites)
	m := fixture.NewWith(t, s, nil, fixture.Slow())
	return emoting{m, t, emotes, m.Spawn(hero, fixture.Owner(m.A), ecs.With(emote{}))}
}

// faces settles, and returns the value on the server, on A and on B.
func (m emoting) faces() []int {
	m.Settle()
	return []int{fixture.Get[emote](m.t, m.World, m.e).Face, fixture.Seen[emote](m.t, m.A, m.e).Face, fixture.Seen[emote](m.t, m.B, m.e).Face}
}

func TestTheOwnerWritesAComponentAndTheServerOverrules(t *testing.T) {
	m := newEmoting(t)
	m.A.Link.Up.DropDatagrams(3)
	fixture.Seen[emote](t, m.A, m.e).Face = 1
	fixture.Seen[components.Transform](t, m.A, m.e).Position.X = 4
	fixture.Seen[emote](t, m.C, m.e).Face = 66
	assert.Equal(t, []int{1, 1, 1}, m.faces())
	assert.InDelta(t, 4, fixture.Seen[components.Transform](t, m.B, m.e).Position.X, 0.005)

	fixture.Seen[emote](t, m.A, m.e).Face = 2
	fixture.Get[emote](t, m.World, m.e).Face = 3
	assert.Equal(t, []int{3, 3, 3}, m.faces())
}

func TestAWriteThatFailsValidationIsUndone(t *testing.T) {
	m := newEmoting(t)
	var writes []replica.Write[emote]
	m.emotes.Validate(m.World, func(w replica.Write[emote]) error {
		writes = append(writes, w)
		if w.Now.Face > 9 {
			return errors.New("no such face")
		}
		return nil
	})
	for _, face := range []int{9, 10} {
		fixture.Seen[emote](t, m.A, m.e).Face = face
		assert.Equal(t, []int{9, 9, 9}, m.faces())
	}
	assert.Equal(t, []replica.Write[emote]{
		{Entity: m.e, From: m.A.ID(), Was: emote{0}, Now: emote{9}}, {Entity: m.e, From: m.A.ID(), Was: emote{9}, Now: emote{10}},
	}, writes)
	assert.EqualValues(t, 1, m.Server.Stats().RefusedWrites)
	assert.Nil(t, m.A.Disconnected())
}

func TestAWriteFromAnEarlierPeriodOfOwnershipIsIgnored(t *testing.T) {
	m := newEmoting(t)
	m.A.Link.Up.HoldDatagrams()
	fixture.Seen[emote](t, m.A, m.e).Face = 1
	for _, owner := range []*matchtest.Client{m.B, m.A} {
		require.NoError(t, replica.SetOwner(m.World, m.e, fixture.Owner(owner)))
		m.Settle()
	}
	m.A.Link.Up.ReleaseDatagrams()
	assert.Equal(t, []int{0, 0, 0}, m.faces())
	fixture.Seen[emote](t, m.A, m.e).Face = 2
	assert.Equal(t, []int{2, 2, 2}, m.faces())
}

func TestAPrivateEntitysOwnersHearOfATransferAsDespawnAndSpawn(t *testing.T) {
	s, j := schema.New("test"), new(fixture.Journal)
	card := replica.DeclareKind(s, "Card", replica.Private)
	m := fixture.New(t, s, func(w *ecs.World) {
		card.OnSpawn(w, func(e ecs.Entity) { j.Note(w, "spawn for", replica.OwnerOf(w, e)) })
		card.OnDespawn(w, func(_ ecs.Entity, why replica.DespawnReason) { j.Note(w, why) })
	})
	require.NoError(t, replica.SetOwner(m.World, m.Spawn(card, fixture.Owner(m.A)), fixture.Owner(m.B)))
	m.Settle()
	assert.Equal(t, "server spawn for peer 1, A spawn for peer 1, A out of view, B spawn for peer 2", j.Take())
}

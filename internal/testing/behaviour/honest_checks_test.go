package behaviour_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/rpc"
)

func TestSpoilingAReplicaInAnyWayTurnsConvergedFalse(t *testing.T) {
	for name, spoil := range map[string]func(w *ecs.World, e ecs.Entity){
		"":                       func(w *ecs.World, e ecs.Entity) { valueOf[Dial](w, e).Setting = 9 }, // the client may
		"a value":                func(w *ecs.World, e ecs.Entity) { valueOf[Health](w, e).HP = 999 },
		"an element":             func(w *ecs.World, e ecs.Entity) { valueOf[Bag](w, e).Items[1]++ },
		"a spawn-only value":     func(w *ecs.World, e ecs.Entity) { valueOf[Brand](w, e).Mark++ },
		"an unencodable value":   func(w *ecs.World, e ecs.Entity) { valueOf[Heat](w, e).Degrees = float32(math.NaN()) },
		"the position":           func(w *ecs.World, e ecs.Entity) { valueOf[components.Transform](w, e).Position.Y++ },
		"the owner":              func(w *ecs.World, e ecs.Entity) { *valueOf[components.Owner](w, e) = components.Server() },
		"the identity":           func(w *ecs.World, e ecs.Entity) { valueOf[components.NetworkIdentity](w, e).ID++ },
		"a component that went":  ecs.Remove[Health],
		"an entity that is gone": (*ecs.World).Despawn,
	} {
		m := matchtest.NewWith(t, yardGame(), matchtest.Config{AllowFaults: true})
		c := m.Join()
		e := crate.Spawn(m.Server.World, components.OwnedBy(c.ID()),
			ecs.With(Health{5}), ecs.With(Bag{[]int32{1, 2}}), ecs.With(Brand{3}), ecs.With(Heat{}), ecs.With(Dial{}))
		m.Step(3)
		spoil(c.World, c.Replica(e))
		assert.Equal(t, name == "", m.Finish(), name)
		assert.Equal(t, name != "", strings.Contains(m.Log(), "the replica has not converged"), name)
	}
}

func TestAMatchThatEveryClientHasDroppedOutOfHasNotConverged(t *testing.T) {
	m, _ := openYard(t)
	m.Join().Link.Cut()
	m.Step(11 * 30)
	assert.False(t, m.Finish())
}

func TestAnErrorIsIgnoredOnlyIfAllOfItIsExpected(t *testing.T) {
	errDatabase, no := errors.New("the database is down"), rpc.Refuse("no")
	drop := &netsys.DropError{Reason: netsys.DropNotReady}
	for i, c := range []struct {
		err    error
		faults uint64
	}{
		{errors.Join(drop, fmt.Errorf("again: %w", drop)), 0},
		{errors.Join(drop, no), 0},
		{errors.Join(errDatabase, drop), 2},
		{fmt.Errorf("%w, and %w", no, errDatabase), 2},
	} {
		m := matchtest.NewWith(t, yardGame(), matchtest.Config{AllowFaults: true})
		riddle.Handle(m.Server.World, func(call rpc.Call, _ int32) (int32, error) {
			call.After(1, func() error { return c.err })
			return 0, c.err
		})
		require.NoError(t, riddle.Ask(m.Join().World, 1, 10, func(int32, error) {}))
		m.Step(4)
		assert.Equal(t, c.faults, m.Server.Stats().Faults, "case %d", i)
		assert.Equal(t, c.faults > 0, strings.Contains(m.Log(), "the database is down"), "case %d", i)
	}
}

func TestAMatchEndsInGoodOrderBeforeItsTickNumbersRunOut(t *testing.T) {
	m, w := openYard(t)
	w.Advance(math.MaxUint32 - 1<<24 - 1<<16 - 100)
	spawnCrate(w, 1)
	c := m.Join()
	assert.EqualError(t, awaitGoodbye(m, c), "match_ended: the match has used up its tick numbers")
	assert.True(t, c.Converged())
}

// slowToClose is a transport whose Close waits until it is let go.
type slowToClose struct{ letGo chan error }

func (slowToClose) Accept() (netsys.Conn, bool) { return nil, false }
func (s slowToClose) Close() error              { return <-s.letGo }

func TestCloseFromInsideATickWaitsForNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transport := slowToClose{make(chan error)}
		s, err := tickwire.NewServer(yardGame(), transport, tickwire.ServerConfig{})
		require.NoError(t, err)
		s.World.AddSystem("close", func(*ecs.World) error { return s.Close() })
		require.NoError(t, s.Step())
		_, over := s.Outcome()
		assert.True(t, over)
		transport.letGo <- io.ErrClosedPipe
		assert.ErrorIs(t, s.Close(), io.ErrClosedPipe)
	})
}

package rpc_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

func TestARelayReachesItsTarget(t *testing.T) {
	// A is the master, B the owner and C the caller.
	targets := []struct {
		name                    string
		to                      rpc.Target
		atOnce, later, byServer string
	}{
		{"all", rpc.All, "C 1", "server 1, A 1, B 1", "server 2, A 2, B 2, C 2"},
		{"all via the server", rpc.AllViaServer, "", "server 1, A 1, B 1, C 1", "server 2, A 2, B 2, C 2"},
		{"others", rpc.Others, "", "server 1, A 1, B 1", "A 2, B 2, C 2"},
		{"the owner", rpc.Owner, "", "B 1", "B 2"},
		{"all but the owner", rpc.AllButOwner, "", "server 1, A 1, C 1", "server 2, A 2, C 2"},
		{"the master", rpc.Master, "", "A 1", "A 2"},
		{"chosen peers", rpc.Peers(3, 1), "", "A 1, C 1", "A 2, C 2"},
		{"a peer named twice", rpc.Peers(1, 1), "", "A 1", "A 2"},
		{"no peers", rpc.Peers(), "", "", ""},
	}
	for _, delivery := range []rpc.Delivery{rpc.Reliable, rpc.Unreliable} {
		s, tank, j := newGame()
		wave := rpc.Relay[int](s, "Wave", delivery, rpc.AnyCaller)
		m := fixture.New(t, s, func(w *ecs.World) { wave.Handle(w, fixture.Record[int](j)) })
		e := m.Spawn(tank, fixture.Owner(m.B))
		for _, target := range targets {
			require.NoError(t, wave.Call(m.C.World, m.C.Replica(e), target.to, 1))
			assert.Equal(t, target.atOnce, j.Take(), target.name)
			m.Settle()
			assert.Equal(t, target.later, j.Take(), target.name)
			require.NoError(t, wave.Call(m.World, e, target.to, 2))
			m.Settle()
			assert.Equal(t, target.byServer, j.Take(), target.name)
		}
		for _, unknown := range []rpc.Target{nil, rpc.Audience(99)} {
			requireDrop(t, netsys.DropMalformed, wave.Call(m.World, e, unknown, 3))
			requireDrop(t, netsys.DropMalformed, wave.Call(m.C.World, m.C.Replica(e), unknown, 3))
		}
		m.Settle()
		assert.Empty(t, j.Take())
	}
}

func TestOnlyTheOwnerRelaysAndTheServerMayVeto(t *testing.T) {
	s, tank, j := newGame()
	say := rpc.Relay[uint8](s, "Say", rpc.Reliable)
	m := fixture.New(t, s, func(w *ecs.World) { say.Handle(w, fixture.Record[uint8](j)) })
	say.Veto(m.World, func(_ rpc.Call, n uint8) error {
		if n == 13 {
			return errors.New("unlucky")
		}
		return nil
	})
	e := m.Spawn(tank, fixture.Owner(m.A))
	requireDrop(t, netsys.DropNotOwner, say.Call(m.B.World, m.B.Replica(e), rpc.All, 1))
	forger := m.JoinForger(nil)
	forger.Send(wire.Call{Method: forger.Method("Say"), Entity: 1, Args: append(wire.AppendTarget(nil, wire.Target{Audience: wire.ToAll}), 1)})
	assert.Empty(t, j.Take())

	require.NoError(t, say.Call(m.A.World, m.A.Replica(e), rpc.Others, 13))
	require.NoError(t, say.Call(m.A.World, m.A.Replica(e), rpc.Others, 14))
	m.Settle()
	assert.Equal(t, "server 14, B 14, C 14", j.Take())
	assert.Equal(t, map[netsys.Drop]uint64{netsys.DropNotOwner: 1, netsys.DropVetoed: 1}, m.Server.Stats().Calls["Say"].Dropped)
	assert.Nil(t, m.A.Disconnected())
}

func TestViaTheServerEveryoneSeesOneOrder(t *testing.T) {
	s, board, _ := newGame()
	move := rpc.Relay[int](s, "Move", rpc.Reliable, rpc.AnyCaller)
	order := map[string][]int{}
	m := fixture.NewWith(t, s, func(w *ecs.World) {
		move.Handle(w, func(_ rpc.Call, n int) error { order[fixture.Side(w)] = append(order[fixture.Side(w)], n); return nil })
	}, matchtest.Config{Link: netsys.Conditions{Latency: 30 * time.Millisecond, Jitter: 80 * time.Millisecond}})
	e := m.Spawn(board, components.Nobody())
	for n := range 30 {
		c := m.Clients[n%3]
		require.NoError(t, move.Call(c.World, c.Replica(e), rpc.AllViaServer, n))
		m.Step(n % 2)
	}
	m.Settle()
	require.Len(t, order["server"], 30)
	for _, side := range []string{"A", "B", "C"} {
		assert.Equal(t, order["server"], order[side], side)
	}
}

func TestTheLongestConnectedClientIsTheMaster(t *testing.T) {
	s, tank, j := newGame()
	plea := rpc.Relay[string](s, "Plea", rpc.Reliable)
	m := fixture.New(t, s, func(w *ecs.World) {
		plea.Handle(w, fixture.Record[string](j))
		replica.OnMasterChange(w, func(master components.PeerID) { j.Note(w, master) })
	})
	assert.Equal(t, "server 1, A 1, B 1, C 1", j.Take())
	e := m.Spawn(tank, fixture.Owner(m.C))

	m.A.Close()
	m.Settle()
	assert.Equal(t, "server 2, B 2, C 2", j.Take())
	assert.Equal(t, m.B.ID(), replica.Master(m.C.World))
	require.NoError(t, plea.Call(m.C.World, m.C.Replica(e), rpc.Master, "help"))
	m.Settle()
	assert.Equal(t, "B help", j.Take())

	m.C.Close()
	m.Settle()
	assert.Empty(t, j.Take(), "the master stays when another leaves")
	m.B.Close()
	m.Settle()
	assert.Equal(t, "server 0", j.Take())
}

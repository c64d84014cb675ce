package rpc_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// firingRange is a match in which A owns a tank, entity 1, and nothing is handled but Fire and Say.
type firingRange struct {
	*fixture.Stage
	t            *testing.T
	tank         ecs.Entity
	mine         ecs.Entity
	fire, reload *rpc.ServerMethod[float32]
	spray        *rpc.MulticastMethod[[]byte]
	say          *rpc.RelayMethod[int]
	hint         *rpc.ClientMethod[int]
}

func newFiringRange(t *testing.T) *firingRange {
	s, tank, j := newGame()
	r := &firingRange{
		t:      t,
		fire:   rpc.Server[float32](s, "Fire", rpc.Reliable, rpc.BoundTo(replica.Declare[ammo](s, "Ammo"))),
		reload: rpc.Server[float32](s, "Reload", rpc.Reliable),
		spray:  rpc.Multicast[[]byte](s, "Spray", rpc.Unreliable),
		say:    rpc.Relay[int](s, "Say", rpc.Reliable),
		hint:   rpc.Client[int](s, "Hint", rpc.Reliable),
	}
	r.Stage = fixture.New(t, s, nil)
	r.fire.Handle(r.World, fixture.Record[float32](j))
	r.say.Veto(r.World, func(rpc.Call, int) error { return errors.New("hush") })
	r.tank = r.Spawn(tank, fixture.Owner(r.A), ecs.With(ammo{}))
	r.mine = r.A.Replica(r.tank)
	t.Cleanup(func() { assert.Empty(t, j.Take(), "a dropped call must not run") })
	return r
}

// thrice makes a call three times from A. Whether A itself drops them shows in the counters.
func (r *firingRange) thrice(method *rpc.ServerMethod[float32], v float32) {
	for range 3 {
		_ = method.Call(r.A.World, r.mine, v)
	}
}

func (r *firingRange) forge(f *fixture.Forger, entity components.NetID, args ...byte) {
	call := wire.Call{Method: f.Method("Fire"), Entity: entity, Args: args}
	f.Send(call, call, call)
}

func TestEachDropHasItsReasonCounterAndOneLogLine(t *testing.T) {
	const byA, byForger, byServer = `entity=1 from="peer 1"`, `entity=1 from="peer 4"`, `entity=1 from="the server"`
	for _, c := range []struct {
		reason         netsys.Drop
		method, detail string
		names          string
		onA            bool
		count          uint64
		provoke        func(*firingRange)
	}{
		{netsys.DropMalformed, "Fire", "its arguments do not decode", byForger, false, 3, func(r *firingRange) {
			f := r.JoinForger(nil)
			require.NoError(r.t, replica.SetOwner(r.World, r.tank, components.OwnedBy(f.ID())))
			r.forge(f, 1, 0xff)
		}},
		{netsys.DropUnencodable, "Fire", "NaN", byA, true, 3, func(r *firingRange) { r.thrice(r.fire, float32(math.NaN())) }},
		{netsys.DropTooLarge, "Spray", "an unreliable call holds 1024", byServer, false, 3, func(r *firingRange) {
			for range 3 {
				require.Error(r.t, r.spray.Call(r.World, r.tank, make([]byte, 2000)))
			}
		}},
		{netsys.DropNoHandler, "Reload", "the server has no handler", byA, false, 3, func(r *firingRange) { r.thrice(r.reload, 1) }},
		{netsys.DropUnknownEntity, "Fire", "entity 77 is unknown", `entity=77 from="peer 4"`, false, 3, func(r *firingRange) {
			r.forge(r.JoinForger(nil), 77, 0, 0, 0, 0)
		}},
		{netsys.DropDespawned, "Fire", "which the sender owned", byA, false, 3, func(r *firingRange) {
			r.thrice(r.fire, 1)
			r.World.Despawn(r.tank)
		}},
		{netsys.DropDespawned, "Fire", "which belonged to peer 1", byForger, false, 3, func(r *firingRange) {
			r.World.Despawn(r.tank)
			r.forge(r.JoinForger(nil), 1, 0, 0, 0, 0)
		}},
		{netsys.DropMissingComponent, "Fire", "entity 1 has no Ammo", byA, false, 3, func(r *firingRange) {
			r.thrice(r.fire, 1)
			ecs.Remove[ammo](r.World, r.tank)
		}},
		{netsys.DropOldEpoch, "Fire", "before the scene changed", byA, false, 3, func(r *firingRange) {
			r.thrice(r.fire, 1)
			r.Server.ChangeScene("next", nil)
		}},
		{netsys.DropNotReady, "Fire", "the sender is still loading", byForger, false, 3, func(r *firingRange) {
			r.forge(r.JoinForger(func(c *tickwire.Client) error { c.OnLoad(func(string, func()) {}); return nil }), 1, 0, 0, 0, 0)
		}},
		{netsys.DropNotObserver, "Fire", "the sender does not observe entity 1", byForger, false, 3, func(r *firingRange) {
			require.NoError(r.t, replica.SetGroup(r.World, r.tank, 9))
			r.forge(r.JoinForger(nil), 1, 0, 0, 0, 0)
		}},
		{netsys.DropNotOwner, "Fire", "entity 1 belongs to peer 2 (declare it with rpc.AnyCaller", byA, false, 3, func(r *firingRange) {
			r.thrice(r.fire, 1)
			require.NoError(r.t, replica.SetOwner(r.World, r.tank, fixture.Owner(r.B)))
		}},
		{netsys.DropWrongSide, "Hint", "only the server chooses observers", byA, true, 3, func(r *firingRange) {
			for range 3 {
				require.Error(r.t, r.hint.CallOn(r.A.World, r.mine, 1, r.B.ID()))
			}
		}},
		{netsys.DropInvalid, "Fire", "too fast", byA, false, 1, func(r *firingRange) {
			r.fire.Validate(r.World, func(rpc.Call, float32) error { return errors.New("too fast") })
			r.thrice(r.fire, 1)
		}},
		{netsys.DropVetoed, "Say", "hush", byA, false, 3, func(r *firingRange) {
			for range 3 {
				require.NoError(r.t, r.say.Call(r.A.World, r.mine, rpc.Others, 1))
			}
		}},
		{netsys.DropOverLimit, "Reload", "one tick holds at most 4096 calls", byA, true, 3, func(r *firingRange) {
			for range 4096 {
				require.NoError(r.t, r.reload.Call(r.A.World, r.mine, 1))
			}
			r.thrice(r.reload, 1)
		}},
		{netsys.DropNoBudget, "Spray", "the link had no room", byServer, false, 3 * (40 - 32), func(r *firingRange) {
			for i := range 40 { // a datagram each, to three clients
				require.NoError(r.t, r.spray.Call(r.World, r.tank, bytes.Repeat([]byte{byte(i)}, 1000)))
			}
		}},
		{netsys.DropMatchEnded, "Fire", "the match is over", byA, true, 3, func(r *firingRange) {
			r.Server.End("time")
			r.Step(1)
			r.thrice(r.fire, 1)
		}},
	} {
		t.Run(string(c.reason), func(t *testing.T) {
			r := newFiringRange(t)
			c.provoke(r)
			r.Settle()
			stats := r.Server.Stats()
			if c.onA {
				stats = r.A.Stats()
			}
			assert.Equal(t, map[netsys.Drop]uint64{c.reason: c.count}, stats.Calls[c.method].Dropped)
			lines := r.Lines(fmt.Sprintf("method=%s %s reason=%s", c.method, c.names, c.reason))
			require.Len(t, lines, 1)
			assert.Contains(t, lines[0], c.detail)
		})
	}
}

func TestAnUnknownMethodIsCountedAndLoggedOnce(t *testing.T) {
	r := newFiringRange(t)
	call := wire.Call{Method: 5000, Entity: 1}
	r.JoinForger(nil).Send(call, call, call)
	assert.EqualValues(t, 3, r.Server.Stats().UnknownCalls)
	assert.Len(t, r.Lines(`entity=1 from="peer 4" reason=unknown_method`), 1)
}

func TestTheNextLogLineSaysHowManyWereLeftOut(t *testing.T) {
	r := newFiringRange(t)
	r.thrice(r.reload, 1)
	r.Step(5 * r.World.TickRate())
	r.thrice(r.reload, 1)
	r.Settle()
	lines := r.Lines("reason=no_handler")
	require.Len(t, lines, 2)
	assert.Contains(t, lines[1], "repeats=2")
}

func TestAPeerThatCallsTooOftenIsDisconnected(t *testing.T) {
	s, _, j := newGame()
	chat := rpc.Message[int](s, "Chat", rpc.Reliable)
	m := fixture.NewWith(t, s, nil, matchtest.Config{Server: tickwire.ServerConfig{Limits: tickwire.Limits{CallsPerSecond: 10}}})
	chat.Handle(m.World, fixture.Record[int](j))
	for range 50 {
		require.NoError(t, chat.Send(m.A.World, 1))
	}
	m.Settle()
	assert.Equal(t, &netsys.Disconnect{Reason: netsys.OverLimit, Detail: "it made more than 10 calls a second"}, m.A.Disconnected())
	assert.Len(t, m.Lines(`method=Chat entity=0 from="peer 1" reason=over_limit`), 1)
}

func TestAHandlerThatCallsItselfIsStopped(t *testing.T) {
	s, tank, _ := newGame()
	echo := rpc.Server[int](s, "Echo", rpc.Reliable)
	m := fixture.New(t, s, nil)
	echo.Handle(m.World, func(c rpc.Call, n int) error { return echo.Call(c.World, c.Entity, n) })
	require.NoError(t, echo.Call(m.World, m.Spawn(tank, components.Nobody()), 1))
	stats := m.Server.Stats().Calls["Echo"]
	assert.EqualValues(t, 64, stats.Executed)
	assert.Equal(t, map[netsys.Drop]uint64{netsys.DropOverLimit: 1}, stats.Dropped)
}

func TestAtDebugLevelEveryCallIsLogged(t *testing.T) {
	s, tank, j := newGame()
	horn, fire := rpc.Multicast[int](s, "Horn", rpc.Reliable), rpc.Server[int](s, "Fire", rpc.Unreliable)
	var out bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&out, &slog.HandlerOptions{Level: slog.LevelDebug}))
	m := fixture.NewWith(t, s, func(w *ecs.World) { horn.Handle(w, fixture.Record[int](j)) }, matchtest.Config{Server: tickwire.ServerConfig{Logger: logger}})
	fire.Handle(m.World, fixture.Record[int](j))
	e := m.Spawn(tank, fixture.Owner(m.A))
	for range 2 {
		require.NoError(t, errors.Join(horn.Call(m.World, e, 1), fire.Call(m.A.World, m.A.Replica(e), 1)))
	}
	m.Settle()
	assert.Equal(t, 2*4, strings.Count(out.String(), `msg=call method=Horn entity=1 from="the server"`))
	assert.Equal(t, 2, strings.Count(out.String(), `msg=call method=Fire entity=1 from="peer 1"`))
}

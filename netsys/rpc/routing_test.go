package rpc_test

import (
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	virtual "github.com/quic-go/quic-go/testutils/simnet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
)

// The calling client is A, and B is the other one. An empty cell is a dropped call.
var routes = []struct {
	caller, owner             string
	multicast, server, client string
}{
	{"server", "A", "A B server", "server", "A"},
	{"server", "server", "A B server", "server", "server"},
	{"server", "nobody", "A B server", "server", "server"},
	{"A", "A", "A", "server", "A"},
	{"A", "B", "A", "", "A"},
	{"A", "server", "A", "", "A"},
	{"A", "nobody", "A", "", "A"},
}

func ownerNamed(name string) components.Owner {
	return map[string]components.Owner{
		"A": components.OwnedBy(1), "B": components.OwnedBy(2), "server": components.Server(), "nobody": components.Nobody(),
	}[name]
}

// routed is a build with a method for each column of the table.
type routed struct {
	game  tickwire.Game
	tank  *replica.Kind
	calls map[string]func(*ecs.World, ecs.Entity, uint8) error
}

func newRouted(d rpc.Delivery, ran *[]string, serverOptions ...rpc.Option) routed {
	s, tank, _ := newGame()
	multicast, client := rpc.Multicast[uint8](s, "Multicast", d), rpc.Client[uint8](s, "Client", d)
	server := rpc.Server[uint8](s, "Server", d, serverOptions...)
	note := each[uint8](func(side string) { *ran = append(*ran, side) })
	game := fixture.Game(s, func(w *ecs.World) {
		multicast.Handle(w, note)
		client.Handle(w, note)
		if fixture.IsServer(w) {
			server.Handle(w, note)
		}
	})
	return routed{game, tank, map[string]func(*ecs.World, ecs.Entity, uint8) error{
		"Multicast": multicast.Call, "Server": server.Call, "Client": client.Call,
	}}
}

// venue is a server and the clients A and B on some network.
type venue struct {
	server *tickwire.Server
	a      *tickwire.Client
	settle func()
}

func simulated(t *testing.T, game, gameOfA tickwire.Game) venue {
	m := matchtest.NewWith(t, game, fixture.Slow())
	a := m.Connect(gameOfA, tickwire.ClientConfig{})
	m.Await(a)
	m.Join()
	return venue{m.Server, a.Client, func() { m.Step(10) }}
}

// udpLike loses what it cannot deliver.
type udpLike struct{ net.PacketConn }

func (s udpLike) WriteTo(p []byte, to net.Addr) (int, error) {
	_, _ = s.PacketConn.WriteTo(p, to)
	return len(p), nil
}

// overQUIC needs a synctest bubble, whose virtual time it moves on.
func overQUIC(t *testing.T, game, gameOfA tickwire.Game) venue {
	router, quiet := &virtual.PerfectRouter{}, slog.New(slog.DiscardHandler)
	socket := func(port int) net.PacketConn {
		return udpLike{virtual.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}, router)}
	}
	listener, err := quicnet.Listen("", quicnet.ServerConfig{Socket: socket(1)})
	require.NoError(t, err)
	server, err := tickwire.NewServer(game, listener, tickwire.ServerConfig{Logger: quiet})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Close()) })

	var clients []*tickwire.Client
	settle := func() {
		for range 10 {
			require.NoError(t, server.Step())
			for _, c := range clients {
				require.NoError(t, c.Step())
			}
			time.Sleep(time.Second / 30)
		}
	}
	for i, build := range []tickwire.Game{gameOfA, game} {
		conn, err := quicnet.Dial(t.Context(), listener.Addr().String(), quicnet.ClientConfig{Socket: socket(2 + i), Fingerprint: listener.Fingerprint()})
		require.NoError(t, err)
		client, err := tickwire.NewClient(build, conn, tickwire.ClientConfig{Logger: quiet})
		require.NoError(t, err)
		t.Cleanup(func() { client.Close(); <-conn.Done() })
		clients = append(clients, client)
		settle()
	}
	return venue{server, clients[0], settle}
}

func TestWhereACallRuns(t *testing.T) {
	networks := []struct {
		name string
		open func(t *testing.T, game, gameOfA tickwire.Game) venue
	}{{"simulated", simulated}, {"QUIC", overQUIC}}
	for _, network := range networks {
		for _, delivery := range []rpc.Delivery{rpc.Reliable, rpc.Unreliable} {
			for _, checks := range []bool{true, false} {
				t.Run(fmt.Sprintf("%s/reliable=%v/client checks=%v", network.name, delivery == rpc.Reliable, checks), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						var ran []string
						build := newRouted(delivery, &ran)
						buildOfA := build
						if !checks {
							buildOfA = newRouted(delivery, &ran, rpc.AnyCaller)
						}
						checkRoutes(t, network.open(t, build.game, buildOfA.game), build, buildOfA, &ran, checks)
					})
				})
			}
		}
	}
}

func checkRoutes(t *testing.T, v venue, build, buildOfA routed, ran *[]string, clientChecks bool) {
	for _, row := range routes {
		w, calls := v.server.World, build.calls
		e := build.tank.Spawn(w, ownerNamed(row.owner))
		v.settle()
		if row.caller == "A" {
			e, _ = replica.Resolve(v.a.World, replica.IDOf(w, e))
			w, calls = v.a.World, buildOfA.calls
		}
		for _, cell := range [][2]string{{"Multicast", row.multicast}, {"Server", row.server}, {"Client", row.client}} {
			method, want := cell[0], cell[1]
			name := fmt.Sprintf("%s calls %s on an entity of %s", row.caller, method, row.owner)
			*ran = nil
			if err := calls[method](w, e, 7); want == "" && clientChecks {
				requireDrop(t, netsys.DropNotOwner, err)
			} else {
				require.NoError(t, err, name)
			}
			assert.Equal(t, strings.Contains(want, row.caller), len(*ran) == 1, "%s: only the caller runs it inside Call", name)
			v.settle()
			slices.Sort(*ran)
			assert.Equal(t, want, strings.Join(*ran, " "), name)
		}
	}
	dropper, other := v.a.Stats(), v.server.Stats()
	if !clientChecks {
		dropper, other = other, dropper
	}
	assert.Equal(t, map[netsys.Drop]uint64{netsys.DropNotOwner: 3}, dropper.Calls["Server"].Dropped)
	assert.Empty(t, other.Calls["Server"].Dropped)
}

func TestTheServerHoldsForgedCallsToTheTable(t *testing.T) {
	var ran []string
	build := newRouted(rpc.Reliable, &ran)
	m := fixture.New(t, build.game.Schema, func(w *ecs.World) { require.NoError(t, build.game.Shared(w)) })
	forger := m.JoinForger(nil)
	for _, row := range routes[3:] {
		owner := ownerNamed(row.owner)
		if row.owner == row.caller {
			owner = components.OwnedBy(forger.ID())
		}
		id := replica.IDOf(m.World, m.Spawn(build.tank, owner))
		ran = nil
		for _, method := range []string{"Multicast", "Server", "Client"} {
			forger.Send(wire.Call{Method: forger.Method(method), Entity: id, Args: []byte{7}})
		}
		assert.Equal(t, row.server, strings.Join(ran, " "), "on an entity of %s", row.owner)
	}
	stats := m.Server.Stats().Calls
	assert.Equal(t, map[netsys.Drop]uint64{netsys.DropNotOwner: 3}, stats["Server"].Dropped)
	assert.Equal(t, map[netsys.Drop]uint64{netsys.DropWrongSide: 4}, stats["Multicast"].Dropped)
	assert.Equal(t, map[netsys.Drop]uint64{netsys.DropWrongSide: 4}, stats["Client"].Dropped)
}

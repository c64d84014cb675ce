package wstest

import (
	"errors"
	"log/slog"
	"slices"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

// Match is a server whose entities each move and make one unreliable call in every tick, with its clients.
type Match struct {
	*Network
	Server  *tickwire.Server
	Players []*Player
	// Calls counts those that the server has made.
	Calls int
	// Moving has the entities move.
	Moving bool

	game  tickwire.Game
	flash *rpc.MulticastMethod[[2]uint64]
}

// Player is a client of a [Match].
type Player struct {
	*tickwire.Client
	Conn *wsnet.Conn
	// Executed counts the calls that it has run, and Err is how its connection ended.
	Executed int
	Err      error
}

// NewMatch starts a match with so many entities.
func (n *Network) NewMatch(entities int) *Match {
	s, m := schema.New("beacons"), &Match{Network: n}
	beacon, flash := replica.DeclareKind(s, "Beacon"), rpc.Multicast[[2]uint64](s, "Flash", rpc.Unreliable)
	m.game, m.flash = tickwire.Game{Schema: s}, flash
	var err error
	m.Server, err = tickwire.NewServer(m.game, n.Listener, tickwire.ServerConfig{Logger: slog.New(slog.DiscardHandler)})
	require.NoError(n.t, err)
	for range entities {
		beacon.Spawn(m.Server.World, components.Nobody())
	}
	m.Server.World.AddSystem("flash", func(w *ecs.World) (err error) {
		for e := range beacon.All(w) {
			if at, _ := ecs.Get[components.Transform](w, e); m.Moving {
				at.Position.X += w.Rand().Float32() - 0.5
			}
			m.Calls++
			err = errors.Join(err, flash.Call(w, e, [2]uint64{w.Rand().Uint64(), w.Rand().Uint64()}))
		}
		return err
	})
	return m
}

// Join adds a player, and does not step.
func (m *Match) Join(c wsnet.ClientConfig) *Player {
	conn, err := m.Dial(c)
	require.NoError(m.t, err)
	p := &Player{Conn: conn}
	m.Players = append(m.Players, p)
	p.Client, err = tickwire.NewClient(m.game, conn, tickwire.ClientConfig{Logger: slog.New(slog.DiscardHandler), Setup: func(c *tickwire.Client) error {
		m.flash.Handle(c.World, func(rpc.Call, [2]uint64) error { p.Executed++; return nil })
		return nil
	}})
	require.NoError(m.t, err)
	return p
}

// Play steps the server and the players for some ticks.
func (m *Match) Play(ticks int) {
	for range ticks {
		require.NoError(m.t, m.Server.Step())
		synctest.Wait()
		for _, p := range m.Players {
			if p.Err == nil {
				p.Err = p.Step()
			}
		}
		m.Step()
	}
}

// Share plays some ticks, and returns the share of their calls that a player has run. Those on
// their way at the start make up for those on their way at the end.
func (m *Match) Share(p *Player, ticks int) float64 {
	calls, executed := m.Calls, p.Executed
	m.Play(ticks)
	return float64(p.Executed-executed) / float64(m.Calls-calls)
}

// Finish ends the match, and requires that every player has stayed to the end and converged.
func (m *Match) Finish() {
	m.t.Helper()
	m.Server.End("the test is over")
	for i := 0; slices.ContainsFunc(m.Players, func(p *Player) bool { return p.Err == nil }); i++ {
		require.Less(m.t, i, 900, "the match does not end")
		m.Play(1)
	}
	for _, p := range m.Players {
		require.ErrorContains(m.t, p.Err, string(netsys.MatchEnded))
		require.True(m.t, p.Converged(), "peer %d", p.ID())
	}
}

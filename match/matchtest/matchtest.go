// Package matchtest steps a game's server and clients by hand, on the simulated network, for tests.
//
//	m := matchtest.New(t, game)
//	client := m.Join()
//	client.Link.Down.HoldStream()
//	crate := crateKind.Spawn(m.Server.World, components.Nobody())
//	m.Step(3)
//	assert.False(t, client.Sees(crate))
//
// Nothing happens between steps, so a test may use every world directly. A test fails if a system
// returns an error or, unless it allows faults, if a handler or a callback fails.
package matchtest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"testing"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/inspect"
	"github.com/tickwire/tickwire/match/internal/lockstep"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/simnet"
)

// maxWaitSeconds is how long, in simulated time, a match waits for something before the test fails.
const maxWaitSeconds = 60

// Config sets up a match. The zero value is a perfect network.
type Config struct {
	// Server's Seed is the network's too. Its Logger is by default [Match.Log].
	Server tickwire.ServerConfig
	// Link is what every client's link starts as.
	Link netsys.Conditions
	// AllowFaults lets handlers and callbacks fail without failing the test.
	AllowFaults bool
}

// Match is a server and its clients.
type Match struct {
	Server  *tickwire.Server
	Clients []*Client
	Network *simnet.Network

	t      testing.TB
	game   tickwire.Game
	config Config
	log    bytes.Buffer
	logger *slog.Logger
}

// Client is a client with its link.
type Client struct {
	*tickwire.Client
	Link *simnet.Link
	// Frozen stops the match stepping the client, as if its process hung.
	Frozen bool

	match *Match
}

// New starts a game's server on a perfect network.
func New(t testing.TB, game tickwire.Game) *Match {
	t.Helper()
	return NewWith(t, game, Config{})
}

// NewWith is New with a configuration.
func NewWith(t testing.TB, game tickwire.Game, c Config) *Match {
	t.Helper()
	m := &Match{t: t, game: game, config: c, Network: simnet.New(c.Server.Seed)}
	m.logger = cmp.Or(c.Server.Logger, slog.New(slog.NewTextHandler(&m.log, nil)))
	c.Server.Logger = m.logger
	var err error
	m.Server, err = tickwire.NewServer(game, m.Network, c.Server)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.check)
	return m
}

// Log returns what the server and the clients have logged.
func (m *Match) Log() string { return m.log.String() }

// Join adds a client, and steps until it has the world as it was when the server saw it ready.
// The set-up functions run after Game.Client.
func (m *Match) Join(setups ...func(*tickwire.Client) error) *Client {
	m.t.Helper()
	c := m.Connect(m.game, tickwire.ClientConfig{Setup: func(c *tickwire.Client) error {
		var err error
		for _, setup := range setups {
			err = errors.Join(err, setup(c))
		}
		return err
	}})
	m.Await(c)
	return c
}

// Connect adds a client, possibly of another build, and does not step.
func (m *Match) Connect(game tickwire.Game, config tickwire.ClientConfig) *Client {
	m.t.Helper()
	config.Logger = cmp.Or(config.Logger, m.logger)
	config.Seed = cmp.Or(config.Seed, m.config.Server.Seed+uint64(len(m.Clients))+1)
	c := &Client{Link: m.Network.Dial(m.config.Link), match: m}
	var err error
	c.Client, err = tickwire.NewClient(game, c.Link.Conn(), config)
	if err != nil {
		m.t.Fatal(err)
	}
	m.Clients = append(m.Clients, c)
	return c
}

// Await steps until the clients are ready and have the world as it was when the server saw that.
func (m *Match) Await(clients ...*Client) {
	m.t.Helper()
	for _, c := range clients {
		m.Until(func() bool {
			return c.Disconnected() != nil || c.Ready() && c.peer().Ready && !c.peer().ReceivingParts()
		})
		sent := c.peer().Committed()
		m.Until(func() bool { return c.Disconnected() != nil || inspect.Of(c.World).Applied() >= sent })
		if why := c.Disconnected(); why != nil {
			m.t.Fatalf("the client could not join: %v", why)
		}
	}
}

// peer returns what the server knows of the client, which is nothing if it is not in the match.
func (c *Client) peer() inspect.Peer {
	p, _ := inspect.Of(c.match.Server.World).Peer(c.ID())
	return p
}

// Step runs so many ticks: in each the server steps, then every client, and a tick's time passes.
// On a perfect network a client has the server's output in the same tick, and the server the
// clients' in the next.
func (m *Match) Step(ticks int) {
	m.t.Helper()
	for range ticks {
		var clientErr error
		if err := lockstep.Tick(m.Server, m.Network, func() { clientErr = m.stepClients() }); err != nil {
			m.t.Fatalf("the server: %v%s", err, stackOf(err))
		}
		if clientErr != nil {
			m.t.Fatalf("%v%s", clientErr, stackOf(clientErr))
		}
	}
}

// stackOf returns the stack of a system's panic, on lines of its own.
func stackOf(err error) string {
	if p, is := errors.AsType[*ecs.PanicError](err); is {
		return "\n" + p.Stack
	}
	return ""
}

// stepClients stops at the first client that fails.
func (m *Match) stepClients() error {
	for _, c := range m.Clients {
		if c.Frozen {
			continue
		}
		if err := c.Step(); err != nil && !errors.Is(err, c.Disconnected()) {
			return fmt.Errorf("peer %d: %w", c.ID(), err)
		}
	}
	return nil
}

// DelayWork makes what tickwire.Go starts from now on take so many ticks longer, as a slow database would.
func (m *Match) DelayWork(ticks int) { engine.Of(m.Server.World).Server.WorkDelay = max(ticks, 0) }

// Until steps until done returns true, and fails the test after a simulated minute.
func (m *Match) Until(done func() bool) {
	m.t.Helper()
	for left := maxWaitSeconds * m.Server.World.TickRate(); !done(); left-- {
		if left == 0 {
			m.t.Fatalf("it did not happen within %d simulated seconds", maxWaitSeconds)
		}
		m.Step(1)
	}
}

// Finish ends the match, lets the clients catch up, and reports whether the replica of every client
// that was still connected and running equals the server's view for it. If there were clients and
// none is left to compare, it reports false.
func (m *Match) Finish() (converged bool) {
	m.t.Helper()
	present := slices.DeleteFunc(slices.Clone(m.Clients), func(c *Client) bool { return c.Disconnected() != nil || c.Frozen })
	m.Server.End("the test is over")
	m.Until(func() bool {
		_, over := m.Server.Outcome()
		return over && !slices.ContainsFunc(present, func(c *Client) bool { return c.Disconnected() == nil })
	})
	return (len(present) > 0 || len(m.Clients) == 0) && !slices.ContainsFunc(present, func(c *Client) bool { return !c.Converged() })
}

func (m *Match) check() {
	faults := m.Server.Stats().Faults
	for _, c := range m.Clients {
		faults += c.Stats().Faults
	}
	if faults > 0 && !m.config.AllowFaults {
		m.t.Errorf("%d handlers or callbacks failed", faults)
	}
	if m.t.Failed() && m.log.Len() > 0 {
		m.t.Logf("the match's log:\n%s", m.Log())
	}
}

// Sees reports whether the client has a replica of one of the server's live entities.
func (c *Client) Sees(onServer ecs.Entity) bool {
	_, ok := replica.Resolve(c.World, replica.IDOf(c.match.Server.World, onServer))
	return ok
}

// Replica returns the client's entity for one of the server's, and fails the test if it has none.
func (c *Client) Replica(onServer ecs.Entity) ecs.Entity {
	c.match.t.Helper()
	e, ok := replica.Resolve(c.World, replica.IDOf(c.match.Server.World, onServer))
	if !ok {
		c.match.t.Fatalf("peer %d does not see the server's %v", c.ID(), onServer)
	}
	return e
}

// Resume brings the client back on a new link, and does not step.
func (c *Client) Resume() {
	c.match.t.Helper()
	c.Link = c.match.Network.Dial(c.match.config.Link)
	if err := c.Client.Resume(c.Link.Conn()); err != nil {
		c.match.t.Fatal(err)
	}
}

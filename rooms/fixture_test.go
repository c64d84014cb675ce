package rooms_test

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/transport/pipe"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/rooms"
)

// Rules is the test game's settings. A room with a Fault fails in that way, in its tenth tick.
type Rules struct {
	Goal  int `net:"min=1,max=100"`
	Fault string
}

var (
	proto  = schema.New("laps")
	rules  = replica.DeclareSettings(proto, Rules{Goal: 3})
	runner = replica.DeclareKind(proto, "Runner")
)

// laps is a game in which each player's runner moves on by itself.
func laps() tickwire.Game {
	return tickwire.Game{Schema: proto, Server: func(s *tickwire.Server) error {
		if rules.Get(s.World).Fault == "set-up" {
			panic("no track")
		}
		s.OnJoin(func(p tickwire.Peer) error {
			runner.Spawn(s.World, components.OwnedBy(p.ID))
			return nil
		})
		s.Standings(func() (standings []tickwire.Standing) {
			for _, p := range s.Peers() {
				standings = append(standings, tickwire.Standing{Peer: p.ID, Score: float64(p.ID), Details: map[string]float64{"pace": math.NaN()}})
			}
			return standings
		})
		s.World.AddSystem("run", func(w *ecs.World) error { return run(w, s.Stats().Ticks) })
		return nil
	}}
}

func run(w *ecs.World, played int) error {
	for e := range runner.All(w) {
		at, _ := ecs.Get[components.Transform](w, e)
		at.Position.X += w.Rand().Float32()
	}
	switch fault := rules.Get(w).Fault; {
	case played < 10:
	case fault == "panic":
		panic("a runner fell")
	case fault == "error":
		return errors.New("the track is flooded")
	case fault == "slow":
		time.Sleep(time.Second)
	case fault == "hang" && played == 10:
		time.Sleep(time.Minute)
	}
	return nil
}

// port is a transport of pipes.
type port chan netsys.Conn

func (p port) Accept() (netsys.Conn, bool) {
	select {
	case conn := <-p:
		return conn, true
	default:
		return nil, false
	}
}

func (port) Close() error { return nil }

// site is a running host in virtual time.
type site struct {
	*rooms.Host
	t       *testing.T
	port    port
	lobby   rooms.Client
	stopped chan struct{}

	mu      sync.Mutex
	results []rooms.Result
}

var quiet = slog.New(slog.DiscardHandler)

func inSite(t *testing.T, c rooms.Config, test func(*testing.T, *site)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newSite(t, c)) })
}

func newSite(t *testing.T, c rooms.Config) *site { return newSiteOf(t, laps(), c) }

func newSiteOf(t *testing.T, game tickwire.Game, c rooms.Config) *site {
	s := &site{t: t, port: make(port, 2048), stopped: make(chan struct{})}
	c.Addr, c.Server.Logger = cmp.Or(c.Addr, "host:1"), cmp.Or(c.Server.Logger, quiet)
	c.OnOutcome = func(r rooms.Result) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.results = append(s.results, r)
	}
	var err error
	s.Host, err = rooms.NewHost(game, s.port, c)
	require.NoError(t, err)
	s.lobby = rooms.Client{URL: "http://lobby", HTTP: &http.Client{Transport: s}}
	go func() {
		defer close(s.stopped)
		assert.NoError(t, s.Run(t.Context()))
	}()
	t.Cleanup(func() {
		<-s.stopped
		pass(2 * time.Minute) // for a hung room to wake, and for clients to notice
	})
	return s
}

func (s *site) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	r = r.Clone(r.Context())
	r.RemoteAddr = "198.51.100.1:5000"
	s.Lobby().ServeHTTP(w, r)
	return w.Result(), nil
}

// pass lets virtual time go by.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (s *site) ended() []rooms.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.results)
}

func (s *site) reserve(r rooms.Request) rooms.Ticket {
	s.t.Helper()
	ticket, err := s.lobby.Reserve(context.Background(), r)
	require.NoError(s.t, err)
	return ticket
}

func (s *site) refused(r rooms.Request, status int, text string) {
	s.t.Helper()
	_, err := s.lobby.Reserve(context.Background(), r)
	refusal, ok := errors.AsType[*rooms.Error](err)
	require.True(s.t, ok, "%v", err)
	assert.Equal(s.t, status, refusal.Status, refusal.Message)
	assert.Contains(s.t, refusal.Message, text)
}

// player is a client that runs by the clock.
type player struct {
	*tickwire.Client
	conn  netsys.Conn
	leave context.CancelFunc
	done  chan struct{}
	err   error
}

func (s *site) connect(c tickwire.ClientConfig) *player {
	ours, theirs := pipe.New()
	s.port <- theirs
	c.Logger = quiet
	client, err := tickwire.NewClient(laps(), ours, c)
	require.NoError(s.t, err)
	ctx, leave := context.WithCancel(context.Background())
	p := &player{Client: client, conn: ours, leave: leave, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.err = client.Run(ctx)
	}()
	return p
}

// join connects a player for each of a ticket's seats.
func (s *site) join(ticket rooms.Ticket) (players []*player) {
	for _, token := range ticket.Tokens {
		players = append(players, s.connect(tickwire.ClientConfig{Token: token}))
	}
	return players
}

func (p *player) wait() error {
	<-p.done
	return p.err
}

func requireConverged(t *testing.T, players ...*player) {
	t.Helper()
	for _, p := range players {
		require.NoError(t, p.wait())
		require.True(t, p.Converged())
	}
}

// peers returns a room's players, as its game sees them.
func (s *site) peers(id string) (peers []tickwire.Peer) {
	s.inRoom(id, func(r *rooms.Room) { peers = r.Server().Peers() })
	return peers
}

func (s *site) inRoom(id string, f func(*rooms.Room)) {
	s.t.Helper()
	room, ok := s.Room(id)
	require.True(s.t, ok)
	require.NoError(s.t, room.Server().Do(context.Background(), func(w *ecs.World) error {
		own, _ := rooms.Of(w)
		f(own)
		return nil
	}))
}

func ticks(n int) tickwire.ServerConfig { return tickwire.ServerConfig{Ticks: n} }

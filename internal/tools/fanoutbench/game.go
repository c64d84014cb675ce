package fanoutbench

import (
	"log/slog"
	"os"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/rpc"
	"github.com/tickwire/tickwire/netsys/schema"
)

// silenceLimit lets either side wait for a crowd that is slow to join. After it the run fails.
const silenceLimit = 2 * time.Minute

// Game is a Workload as an ordinary game, with one kind and its multicasts.
type Game struct {
	Workload
	schema *schema.Schema
	kind   *replica.Kind
	method *rpc.MulticastMethod[Args]
	// mixed is set for the pattern Mixed.
	mixed *mixedMethods
}

// NewGame declares the game.
func NewGame(w Workload) *Game {
	s, delivery := schema.New("fanout"), rpc.Unreliable
	if w.Delivery == Reliable {
		delivery = rpc.Reliable
	}
	g := &Game{Workload: w, schema: s, kind: replica.DeclareKind(s, "Caller"), method: rpc.Multicast[Args](s, "Caller.Act", delivery)}
	if w.Pattern == Mixed {
		g.mixed = declareMixed(s, g.method, delivery)
	}
	return g
}

// warnings leaves out the line for each peer that comes and goes.
func warnings() *slog.Logger {
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
}

// Server is the game's server.
type Server struct {
	*tickwire.Server
	// Calling makes each Step make the pattern's calls.
	Calling bool

	game    *Game
	callers []caller
	// uncounted inverts the calls' checksums, which tells a [Tally] to leave the calls out.
	uncounted bool
}

type caller struct {
	entity ecs.Entity
	id     components.NetID
}

// Serve starts the server on a transport.
func (g *Game) Serve(t netsys.Transport) (*Server, error) {
	engine, err := tickwire.NewServer(tickwire.Game{Schema: g.schema}, t, tickwire.ServerConfig{
		Seed: 1, TickRate: TickRate, Limits: tickwire.Limits{Timeout: silenceLimit}, Logger: warnings(),
	})
	if err != nil {
		return nil, err
	}
	s := &Server{Server: engine, game: g}
	switch g.Pattern {
	case Scene:
		s.spawn(components.Nobody())
	case Distinct, Mixed, Same:
		s.OnJoin(func(p tickwire.Peer) error {
			s.spawn(components.OwnedBy(p.ID))
			return nil
		})
	}
	s.World.AddSystem("fanout.Call", s.call)
	return s, nil
}

func (s *Server) spawn(owner components.Owner) {
	if s.game.Pattern == Mixed {
		for range s.World.Rand().IntN(maxGap + 1) {
			s.World.Despawn(s.game.kind.Spawn(s.World, components.Nobody()))
		}
	}
	e := s.game.kind.Spawn(s.World, owner)
	s.callers = append(s.callers, caller{e, replica.IDOf(s.World, e)})
}

func (s *Server) call(w *ecs.World) error {
	if !s.Calling {
		return nil
	}
	shared := s.newArgs(0)
	for _, c := range s.callers {
		var err error
		switch s.game.Pattern {
		case Distinct:
			err = s.game.method.Call(w, c.entity, s.newArgs(c.id))
		case Mixed:
			err = s.game.mixed.call(w, c, s.checksum)
		default:
			err = s.game.method.Call(w, c.entity, shared)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) newArgs(id components.NetID) Args {
	a := NewArgs(s.World.Rand(), s.World.Tick(), id)
	a.Sum = s.checksum(a, id)
	return a
}

func (s *Server) checksum(a Args, id components.NetID) uint32 {
	sum := a.checksum(s.World.Tick(), id)
	if s.uncounted {
		return ^sum
	}
	return sum
}

// Client is one player.
type Client struct {
	*tickwire.Client

	game *Game
	sees int
}

// Join starts a client, whose calls go to handle.
func (g *Game) Join(conn netsys.Conn, handle func(rpc.Call, Args) error) (*Client, error) {
	c := &Client{game: g}
	setUp := func(engine *tickwire.Client) error {
		g.kind.OnSpawn(engine.World, func(ecs.Entity) { c.sees++ })
		g.kind.OnDespawn(engine.World, func(ecs.Entity, replica.DespawnReason) { c.sees-- })
		g.method.Handle(engine.World, handle)
		if g.mixed != nil {
			g.mixed.handleOthers(engine.World, handle)
		}
		return nil
	}
	config := tickwire.ClientConfig{Timeout: silenceLimit, Logger: warnings()}
	var err error
	c.Client, err = tickwire.NewClient(tickwire.Game{Schema: g.schema, Client: setUp}, conn, config)
	return c, err
}

// SeesAll reports whether the client has every entity that will be called.
func (c *Client) SeesAll() bool { return c.Ready() && c.sees == c.game.Calls() }

// Tally counts the calls that reach one client's handler.
type Tally struct {
	// Executed counts calls with the right arguments for their entity and tick, and Wrong the others.
	Executed, Wrong uint64
	// Newest is the latest tick of any call.
	Newest components.Tick
}

// Handler returns a handler that checks each call of a pattern, and counts it.
func (t *Tally) Handler(p Pattern) func(rpc.Call, Args) error {
	ownArguments := p == Distinct || p == Mixed
	return func(call rpc.Call, args Args) error {
		var id components.NetID
		if ownArguments {
			id = replica.IDOf(call.World, call.Entity)
		}
		switch sum := args.checksum(call.Tick, id); args.Sum {
		case sum:
			t.Executed++
		case ^sum: // an uncounted call
		default:
			t.Wrong++
		}
		t.Newest = max(t.Newest, call.Tick)
		return nil
	}
}

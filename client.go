package tickwire

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/pace"
	"github.com/tickwire/tickwire/internal/handshake"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/systems"
)

// ClientConfig sets up a client. The zero value is usable.
type ClientConfig struct {
	// Name and Token go to the server. See ServerConfig.Auth.
	Name, Token string
	// Spectator asks to see the whole world and take no part. See ServerConfig.Spectators.
	Spectator bool
	// Seed fixes the world's random numbers.
	Seed uint64
	// Setup, if set, runs after Game.Client. It is where a bot or a user interface adds its systems.
	Setup func(*Client) error
	// Timeout is how long the server may be silent, by default 10 s.
	Timeout time.Duration
	// Logger is by default slog's.
	Logger *slog.Logger
}

// Client is one peer's replica of a match.
type Client struct {
	World *ecs.World

	st      *netstate.State
	game    Game
	config  ClientConfig
	mailbox *mailbox
	hooks   clientHooks
	// greeting is set until the server's welcome.
	greeting *handshake.Greeting
	secret   string
	joined   bool

	stepping, closing bool
	ended             *netsys.Disconnect
	converged         bool
}

// NewClient starts joining a game's server on a connection, which the client closes from then on.
// The join goes on in Step or Run.
func NewClient(g Game, conn netsys.Conn, config ClientConfig) (*Client, error) {
	if g.Schema == nil {
		return nil, errNoSchema
	}
	if config.Timeout < 0 {
		return nil, errors.New("tickwire: the client's Timeout is negative")
	}
	w := ecs.NewWorld(ecs.Config{Seed: config.Seed})
	st := netstate.NewClient(w, registry.Of(g.Schema), cmp.Or(config.Logger, slog.Default()))
	c := &Client{World: w, st: st, game: g, config: config, mailbox: newMailbox()}
	st.Client.Load = c.load

	w.AddSystem("tickwire.Receive", systems.Receive, ecs.In(ecs.Receive))
	w.AddSystem("tickwire.Dispatch", systems.Dispatch, ecs.In(ecs.Receive))
	w.AddSystem("tickwire.Reconcile", systems.Reconcile, ecs.In(ecs.Receive))
	w.AddSystem("tickwire.Interpolate", systems.Interpolate, ecs.In(ecs.Receive))
	w.AddSystem("tickwire.Predict", systems.Predict, ecs.In(ecs.AfterUpdate))
	w.AddSystem("tickwire.FlushRPCs", systems.FlushRPCs, ecs.In(ecs.Send))
	w.AddSystem("tickwire.Send", systems.Send, ecs.In(ecs.Send))

	c.greet(conn)
	return c, nil
}

// ID returns the client's PeerID, which is 0 until the server's welcome.
func (c *Client) ID() components.PeerID { return c.st.Client.ID }

// Step does one tick and never waits. In a game with inputs it now and then runs the game's systems
// twice or not at all, to stay just ahead of the server.
//
// Its error is that of the game's set-up, systems or timers or, once the connection has ended for
// whatever reason, a *netsys.Disconnect.
func (c *Client) Step() error {
	if c.ended != nil {
		return c.ended
	}
	c.stepping = true
	err := c.step()
	c.stepping = false
	if c.closing {
		c.Close()
	}
	if c.st.Client.Session.Ended() != nil {
		c.disconnect()
		return cmp.Or(err, error(c.ended))
	}
	return err
}

func (c *Client) step() error {
	client := c.st.Client
	client.Clock.Steps++
	if c.greeting != nil {
		if welcomed, err := c.awaitWelcome(); !welcomed {
			return err
		}
	}
	first, ticks := c.plan()
	c.World.Advance(first)
	c.mailbox.run(c.World)
	err := c.World.Run(ecs.Receive)
	for i := 0; i < ticks && err == nil && c.playing(); i++ {
		c.World.Advance(first + components.Tick(i))
		err = runPhases(c.World, ecs.BeforeUpdate, ecs.AfterUpdate)
	}
	err = errors.Join(err, c.World.Run(ecs.Send))
	c.st.Sweep()
	return err
}

func (c *Client) plan() (first components.Tick, ticks int) {
	client := c.st.Client
	if len(c.st.Inputs) == 0 {
		return client.Clock.Follow(c.World.Tick()), 1
	}
	return client.Clock.Lead(c.World.Tick(), client.Margin())
}

func (c *Client) playing() bool {
	client := c.st.Client
	return client.SceneAt != 0 && !(c.st.Waiting && client.Ready) && !c.st.Ending && client.Session.Ended() == nil
}

// Run steps the client on a fixed clock until its connection ends. It returns nil if the match ended
// or the client left, as it does when ctx ends, and otherwise the error of [Client.Step].
func (c *Client) Run(ctx context.Context) error {
	var clock pace.Clock
	for {
		if _, running := clock.Wait(ctx, c.World.TickRate()); !running {
			c.Close()
		}
		err := c.Step()
		if err == nil {
			continue
		}
		c.Close()
		if errors.Is(err, c.ended) && (c.ended.Reason == netsys.MatchEnded || c.ended.Reason == netsys.Left) {
			return nil
		}
		return err
	}
}

// Do is as [Server.Do]. The function runs while the client is connected.
func (c *Client) Do(ctx context.Context, f func(*ecs.World) error) error { return c.mailbox.do(ctx, f) }

// Close sends the calls that are still queued, and leaves. Called from inside a tick, it takes
// effect at the end of that tick.
func (c *Client) Close() {
	c.closing = c.stepping
	if c.closing || c.ended != nil {
		return
	}
	if c.greeting == nil {
		c.st.Client.Clock.Steps++
		// Neither fails, and the game's own systems of that phase have had their last turn.
		_, _ = systems.FlushRPCs(c.World), systems.Send(c.World)
	}
	c.st.Client.Session.Close(wire.Goodbye{Reason: netsys.Left})
	c.disconnect()
}

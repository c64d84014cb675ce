package tickwire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/base/pace"
	"github.com/tickwire/tickwire/internal/engine"
	"github.com/tickwire/tickwire/internal/engine/client"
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
	// Resume is the [Client.ResumeSecret] of an earlier client, such as one whose process crashed. This
	// client then takes that peer's place with no token, or is refused as unauthorized if it has gone.
	Resume string
	// Revision, if set, is the newest revision of the protocol to speak. With 1 a test can see what
	// clients of the first release see.
	Revision int
	// Seed fixes the world's random numbers.
	Seed uint64
	// Setup, if set, runs after Game.Client. It is where a bot or a user interface adds its systems.
	Setup func(*Client) error
	// Timeout is how long the server may be silent, by default 10 s.
	Timeout time.Duration
	// InputMargin is how early inputs should reach the server, beyond the jitter that has been
	// measured. More rides out longer bursts of loss, and delays what others see of this player.
	// ViewMargin is the same for the server's state, and shows others further in the past.
	// Each is at most 500 ms, and counts as at least one tick, or two on a link that loses packets.
	InputMargin, ViewMargin time.Duration
	// Logger is by default slog's.
	Logger *slog.Logger
}

// maxMargin is what a client's history has room for, beside a round trip of 2 s.
const maxMargin = 500 * time.Millisecond

// Client is one peer's replica of a match.
type Client struct {
	World *ecs.World

	engine *client.Client
	// inTick is set while the game's code may be running. A Close from there waits for the tick's end.
	inTick, closeRequested bool
	// sinceStep is the time given to Advance that no step has used yet.
	sinceStep time.Duration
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
	if config.Revision < 0 || config.Revision > wire.Revision {
		return nil, fmt.Errorf("tickwire: the client's Revision is %d: it must be from 1 to %d, or 0 for the newest", config.Revision, wire.Revision)
	}
	if min(config.InputMargin, config.ViewMargin) < 0 || max(config.InputMargin, config.ViewMargin) > maxMargin {
		return nil, fmt.Errorf("tickwire: the client's InputMargin is %v and its ViewMargin %v: each must be from 0 to %v",
			config.InputMargin, config.ViewMargin, maxMargin)
	}
	w := ecs.NewWorld(ecs.Config{Seed: config.Seed})
	c := &Client{World: w, engine: client.New(w, registry.Of(g.Schema), conn, client.Config{
		Name: config.Name, Token: config.Token, Spectator: config.Spectator, Timeout: cmp.Or(config.Timeout, defaults.Timeout),
		Resume: config.Resume, Revision: cmp.Or(config.Revision, wire.Revision),
		InputMargin: config.InputMargin, ViewMargin: config.ViewMargin,
	}, cmp.Or(config.Logger, slog.Default()))}
	c.engine.Hooks.SetUp = func() error { return c.setUp(g, config.Setup) }
	engine.AttachClient(c.engine)

	w.AddSystem("tickwire.Receive", systems.Receive, ecs.In(ecs.Receive))
	w.AddSystem("tickwire.Dispatch", systems.Dispatch, ecs.In(ecs.Receive))
	w.AddSystem("tickwire.Reconcile", systems.Reconcile, ecs.In(ecs.Receive))
	w.AddSystem("tickwire.Interpolate", systems.Interpolate, ecs.In(ecs.Receive))
	w.AddSystem("tickwire.Predict", systems.Predict, ecs.In(ecs.AfterUpdate))
	w.AddSystem("tickwire.FlushRPCs", systems.FlushRPCs, ecs.In(ecs.Send))
	w.AddSystem("tickwire.Send", systems.Send, ecs.In(ecs.Send))
	return c, nil
}

func (c *Client) setUp(g Game, last func(*Client) error) error {
	err := setUp("Game.Shared", g.Shared, c.World)
	if err == nil {
		err = setUp("Game.Client", g.Client, c)
	}
	if err == nil {
		err = setUp("ClientConfig.Setup", last, c)
	}
	return err
}

// ID returns the client's PeerID, which is 0 until the server's welcome.
func (c *Client) ID() components.PeerID { return c.engine.ID() }

// Step does one tick and never waits. In a game with inputs it now and then runs the game's systems
// twice or not at all, to stay just ahead of the server.
//
// Its error is that of the game's set-up, systems or timers or, once the connection has ended for
// whatever reason, a *netsys.Disconnect.
func (c *Client) Step() error {
	if why := c.engine.Ended(); why != nil {
		return why
	}
	c.inTick = true
	defer func() { c.inTick = false }()
	plan, welcomed, err := c.engine.BeginStep()
	if welcomed {
		err = c.World.Run(ecs.Receive)
		for i := 0; i < plan.Ticks && err == nil && c.engine.BeginPlay(plan.First+components.Tick(i)); i++ {
			err = runPhases(c.World, ecs.BeforeUpdate, ecs.AfterUpdate)
		}
		err = errors.Join(err, c.World.Run(ecs.Send))
	}
	if c.closeRequested {
		c.engine.Close()
	}
	if why := c.engine.EndStep(); err == nil && why != nil {
		return why
	}
	return err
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
		if why := c.engine.Ended(); errors.Is(err, why) && (why.Reason == netsys.MatchEnded || why.Reason == netsys.Left) {
			return nil
		}
		return err
	}
}

// Do is as [Server.Do]. The function runs while the client is connected.
func (c *Client) Do(ctx context.Context, f func(*ecs.World) error) error { return c.engine.Do(ctx, f) }

// Close sends the calls that are still queued, and leaves. Called from inside a tick, it takes
// effect at the end of that tick.
func (c *Client) Close() {
	if c.inTick {
		c.closeRequested = true
		return
	}
	c.inTick = true
	defer func() { c.inTick = false }()
	c.engine.Close()
}

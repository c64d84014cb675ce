// Package client is one peer's replica of a match: it joins, applies the server's frames, predicts
// and interpolates, and sends the game's calls, inputs and writes.
//
// Read tick.go first. It has every step of a tick, in order.
package client

import (
	"context"
	"log/slog"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/netsys"
)

// Config sets up a client.
type Config struct {
	Name, Token string
	Spectator   bool
	// Resume is the secret of an earlier client whose place this one takes, or empty.
	Resume string
	// Revision is the newest of the protocol that the client offers.
	Revision int
	// Timeout is how long the server may be silent.
	Timeout time.Duration
	// InputMargin and ViewMargin are the least that the two clocks keep in hand, or 0 for the usual.
	InputMargin, ViewMargin time.Duration
}

// Hooks is the game's callbacks that only a client has.
type Hooks struct {
	// SetUp runs at the first welcome. Its error ends the connection.
	SetUp            func() error
	OnLoad           []func(scene string, done func())
	OnJoin, OnResume []func() error
	OnDisconnect     []func(*netsys.Disconnect)
	// OnChange hears of changes of the server's value of a component.
	OnChange     map[*registry.Component][]func(e ecs.Entity, was, now []byte)
	OnCorrection []func(Correction)
}

// Counts is the client's counters, apart from those of its methods.
type Counts struct {
	// Predicted counts predicted ticks, and Corrections the times that a prediction was wrong.
	Predicted, Corrections uint64
}

// The outbox's limits keep one tick's commit within what the server takes. A call past either is an
// error to its caller.
const maxCallsPerTick, maxCallBytesPerTick = 4096, 1 << 20

// Client is a client's side of a world.
type Client struct {
	*core.State
	Hooks Hooks

	config  Config
	mailbox *core.Mailbox
	counts  Counts

	// id is 0 until the server's welcome.
	id components.PeerID
	// isSetUp is set once Hooks.SetUp has succeeded.
	isSetUp bool
	lifecycle
	clock timeline.Clock
	// lastPredicted is the last tick that Predict has run.
	lastPredicted components.Tick
	// acknowledged is the newest of its datagrams that the server has taken.
	acknowledged uint32
	// lags has, by tick, the lag of the last input up to that tick, and lastLag the newest of them.
	lags    []uint32
	lastLag uint32
	// inStep is set from the start of a step to its end.
	inStep bool
	// predicting is set during Predict, when interpolated entities are at the time of the view.
	predicting bool
	spawns
	sampling
	drawing
	deferrals

	slots core.Slots[entity]
	// writable lists the entities of which this client may write something.
	writable []*entity
	// confirmations wait for the server to handle a call.
	confirmations []confirmation
	// pendingCallbacks tell the game what a frame has changed, once the whole frame has been applied.
	pendingCallbacks []func()
	// warnedOfMulticast lists the multicasts that this client has been told not to call.
	warnedOfMulticast bitset.Set

	// Storage that each step reuses from tick to tick.
	batch    core.Batch
	updates  []update
	updated  core.Encoding
	patching patching
	actual   core.Snapshot
	stepper  stepper
	moves    moves
	sender   sender
}

// New makes w a client's world, and says hello on a connection.
func New(w *ecs.World, r *registry.Registry, conn netsys.Conn, config Config, log *slog.Logger) *Client {
	c := &Client{
		State: core.New(w, r, log), config: config, mailbox: core.NewMailbox(),
		Hooks: Hooks{OnChange: map[*registry.Component][]func(ecs.Entity, []byte, []byte){}},
	}
	c.Outbox.MaxCalls, c.Outbox.MaxBytes = maxCallsPerTick, maxCallBytesPerTick
	c.secret = config.Resume
	c.watchWorld()
	c.greet(conn)
	return c
}

// ID returns the client's PeerID, which is 0 until the server's welcome.
func (c *Client) ID() components.PeerID { return c.id }

// Do runs f at the start of the next tick. Any goroutine but the tick's may call it.
func (c *Client) Do(ctx context.Context, f func(*ecs.World) error) error { return c.mailbox.Do(ctx, f) }

// Counts returns the counters.
func (c *Client) Counts() Counts { return c.counts }

// Traffic returns the statistics of the present connection.
func (c *Client) Traffic() netsys.Stats { return c.session.Stats() }

// Applied returns the last of the server's commits that the client has applied.
func (c *Client) Applied() components.Tick { return c.session.Applied() }

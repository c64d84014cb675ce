package client

import (
	"sync"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// phase is where a client's connection stands. Every move is in this file:
//
//	greeting → awaitingScene → loading ⇄ ready      awaitWelcome, loadScene, becomeReady
//	any → disconnected → greeting                   disconnect, Resume
type phase uint8

const (
	// greeting has said hello, and waits for the welcome.
	greeting phase = iota
	// awaitingScene has been welcomed to a match that is still filling.
	awaitingScene
	// loading runs the game's loaders for a scene.
	loading
	// ready has told the server that the scene is loaded. Only now does it get entities and calls.
	ready
	disconnected
)

// lifecycle is the state of a client's connection, and what it has been told about the match.
type lifecycle struct {
	phase   phase
	session *session.Session
	// secret lets the client resume. It is empty if the server allows no resuming.
	secret string
	// onReady is the game's callbacks for when the client is next ready.
	onReady readyEvent
	// sceneAt is the commit that named the present scene, or 0 before the first.
	sceneAt components.Tick
	// revision is that of the protocol on this connection.
	revision int
	// remaining is how many entities of the view are still to come, or -1 until the server has said.
	remaining int

	// matchWaiting is set while the match waits for others to load. A client that has loaded then
	// pauses its systems, so that it gains nothing on slower ones.
	matchWaiting bool
	// matchEnding is set once the game has stopped.
	matchEnding bool

	// ended is why the connection ended, or nil while it lasts.
	ended     *netsys.Disconnect
	converged bool
}

// readyEvent says what it means to the game that the client has become ready.
type readyEvent uint8

const (
	joined readyEvent = iota
	resumed
	changedScene
)

// Ready reports whether the client is connected and has loaded the scene.
func (c *Client) Ready() bool { return c.phase == ready }

// Playing reports whether the client is ready, and its match and its connection go on.
func (c *Client) Playing() bool { return c.phase == ready && !c.matchEnding && c.ended == nil }

// Digest returns the one in the server's goodbye, or "".
func (c *Client) Digest() string { return c.session.Digest() }

// Ended returns why the connection ended, or nil while it lasts.
func (c *Client) Ended() *netsys.Disconnect { return c.ended }

// Converged reports whether, at the end of the match, the replica equalled the server's view for this client.
func (c *Client) Converged() bool { return c.converged }

// CanResume reports whether the server keeps this client's place when its link is lost.
func (c *Client) CanResume() bool { return c.Secret() != "" }

// Secret returns what lets a client take this one's place, or "". A client whose set-up failed has
// none, since resuming skips the set-up.
func (c *Client) Secret() string {
	if !c.isSetUp {
		return ""
	}
	return c.secret
}

// ViewProgress returns the share of the entities in the client's view that have arrived.
func (c *Client) ViewProgress() float64 {
	switch {
	case c.phase != ready || c.remaining < 0 && c.revision >= 2:
		return 0
	case c.remaining <= 0:
		return 1
	default:
		arrived := c.EntityCount()
		return float64(arrived) / float64(arrived+c.remaining)
	}
}

func (c *Client) greet(conn netsys.Conn) {
	c.lastSeq, c.acknowledged = 0, 0
	c.lifecycle = lifecycle{phase: greeting, session: c.sayHello(conn), secret: c.secret, onReady: c.onReady, matchEnding: c.matchEnding}
	c.session.OnAck = func(newest uint32, _ uint64) { c.acknowledged = max(c.acknowledged, newest) }
}

// awaitWelcome reports whether the server's welcome has come, and the game has been set up.
func (c *Client) awaitWelcome() (bool, error) {
	welcome := c.pollWelcome()
	if welcome == nil {
		return false, nil
	}
	c.phase = awaitingScene
	if !c.isSetUp {
		if err := c.Hooks.SetUp(); err != nil {
			c.session.Close(wire.Goodbye{Reason: netsys.Left, Detail: "its set-up failed"})
			return false, err
		}
	}
	c.isSetUp, c.secret, c.revision = true, welcome.Resume, min(max(welcome.Revision, 1), c.config.Revision)
	if c.revision >= 2 {
		c.session.UsePacking()
	}
	return true, nil
}

// loadScene clears the replica, and runs the game's loaders for the scene that a commit has named.
func (c *Client) loadScene(name string, at components.Tick) {
	if c.sceneAt != 0 {
		c.discardOldScene()
	}
	c.phase, c.remaining = loading, -1
	c.FailOldSceneRequests()
	c.clearReplica(func(e *core.Entity) core.DespawnReason {
		if e.Kind.OutlivesScene {
			return core.OutOfView
		}
		return core.Destroyed
	})
	c.Scene, c.sceneAt = name, at
	left := len(c.Hooks.OnLoad) + 1
	loaded := func() {
		left--
		if left == 0 && c.sceneAt == at {
			c.becomeReady()
		}
	}
	for _, f := range c.Hooks.OnLoad {
		c.Notify("OnLoad", func() { f(name, sync.OnceFunc(loaded)) })
	}
	loaded()
}

func (c *Client) becomeReady() {
	if callBuiltin(c, c.Registry.Builtin.Ready, ecs.Entity{}, struct{}{}) != nil {
		return // the match or the connection is over
	}
	event := c.onReady
	c.phase, c.onReady = ready, changedScene
	switch event {
	case joined:
		c.runHooks("OnJoin", c.Hooks.OnJoin)
	case resumed:
		c.runHooks("OnResume", c.Hooks.OnResume)
	}
}

func (c *Client) runHooks(name string, hooks []func() error) {
	for _, f := range hooks {
		c.Guard(name, f)
	}
}

// stopPlaying answers the server's notice that the match is ending.
func (c *Client) stopPlaying() {
	_ = callBuiltin(c, c.Registry.Builtin.Done, ecs.Entity{}, struct{}{}) // without it the server waits out its deadline
	c.releaseAll()
	c.matchEnding = true
	c.stopPredicting()
}

// Close sends the calls that are still queued, and leaves.
func (c *Client) Close() {
	if c.ended != nil {
		return
	}
	if c.phase != greeting {
		c.clock.Steps++
		c.FlushRPCs()
		c.Send()
	}
	c.session.Close(wire.Goodbye{Reason: netsys.Left})
	c.disconnect()
}

// Resume says hello again, with the secret, on a new connection.
func (c *Client) Resume(conn netsys.Conn) {
	c.session.Abandon(&netsys.Disconnect{Reason: netsys.Replaced, Detail: "the client resumes on another connection"})
	c.disconnect()
	if c.onReady != joined {
		c.onReady = resumed
	}
	c.mailbox.Open()
	c.greet(conn)
}

// disconnect tells the game that the session has ended, and then clears the replica.
func (c *Client) disconnect() {
	if c.ended != nil {
		return
	}
	c.ended = c.session.Ended()
	c.releaseAll()
	c.showNewest()
	c.converged = c.checkConvergence()
	c.discardCalls()
	c.FailRequests(0, c.ended)
	for _, f := range c.Hooks.OnDisconnect {
		c.Notify("OnDisconnect", func() { f(c.ended) })
	}
	c.phase = disconnected
	c.clearReplica(func(*core.Entity) core.DespawnReason { return core.Disconnected })
	c.mailbox.Close()
}

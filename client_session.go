package tickwire

import (
	"cmp"
	"errors"
	"sync"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/calls"
	"github.com/tickwire/tickwire/internal/handshake"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

type clientHooks struct {
	onLoad           []func(scene string, done func())
	onJoin, onResume []func() error
	onDisconnect     []func(*netsys.Disconnect)
	resuming         bool
}

// OnLoad adds a callback that loads a scene: the first, and each that the server changes to. The
// client is ready, and gets entities and calls, once every such callback has called done. That may
// be ticks later, from a system or through [Client.Do].
func (c *Client) OnLoad(f func(scene string, done func())) {
	c.hooks.onLoad = append(c.hooks.onLoad, f)
}

// OnJoin adds a callback for when the client is first ready, and may make calls. Its entities come
// a round trip later.
func (c *Client) OnJoin(f func() error) { c.hooks.onJoin = append(c.hooks.onJoin, f) }

// OnResume adds a callback for when the client is ready again after [Client.Resume]. The calls that
// were on their way in either direction, and those made in between, are gone.
func (c *Client) OnResume(f func() error) { c.hooks.onResume = append(c.hooks.onResume, f) }

// OnDisconnect adds a callback for the end of a connection. The replica can still be read, and its
// entities despawn afterwards.
func (c *Client) OnDisconnect(f func(*netsys.Disconnect)) {
	c.hooks.onDisconnect = append(c.hooks.onDisconnect, f)
}

// Ready reports whether the client is connected and has loaded the scene.
func (c *Client) Ready() bool { return c.st.Client.Ready }

// Disconnected returns why the connection ended, or nil while it lasts.
func (c *Client) Disconnected() *netsys.Disconnect { return c.ended }

// Converged reports whether, at the end of the match, the replica equalled the server's view for this client.
func (c *Client) Converged() bool { return c.converged }

// CanResume reports whether the server keeps this client's place for [Client.Resume] when its link is lost.
func (c *Client) CanResume() bool { return c.secret != "" }

// Resume comes back on a new connection as the same peer, with the same entities and a fresh replica.
// The old connection need not have been found dead yet. The server must have a ResumeGrace, and
// refuses once that has passed. Call it between steps, not from a callback.
func (c *Client) Resume(conn netsys.Conn) error {
	switch {
	case !c.CanResume():
		return errors.New("tickwire: there is no session to resume: the client never joined, or the server has no ResumeGrace")
	case c.stepping:
		return errors.New("tickwire: Resume was called from inside a tick: call it when Step or Run has returned")
	}
	c.st.Client.Session.Abandon(&netsys.Disconnect{Reason: netsys.Replaced, Detail: "the client resumes on another connection"})
	c.disconnect()
	c.ended, c.converged, c.closing, c.hooks.resuming = nil, false, false, true
	c.mailbox.open()
	c.greet(conn)
	return nil
}

func (c *Client) greet(conn netsys.Conn) {
	hello := wire.Hello{Name: c.config.Name, Token: c.config.Token, Spectator: c.config.Spectator, Resume: c.secret}
	c.greeting = handshake.Greet(c.st, conn, hello, cmp.Or(c.config.Timeout, defaultTimeout))
}

func (c *Client) awaitWelcome() (bool, error) {
	welcome, ok := c.greeting.Poll()
	if !ok {
		return false, nil
	}
	c.greeting = nil
	if !c.hooks.resuming {
		if err := c.setUp(); err != nil {
			c.st.Client.Session.Close(wire.Goodbye{Reason: netsys.Left, Detail: "its set-up failed"})
			return false, err
		}
	}
	// Only a client that is set up may resume, since resuming skips the set-up.
	c.secret = welcome.Resume
	return true, nil
}

func (c *Client) setUp() error {
	err := setUp("Game.Shared", c.game.Shared, c.World)
	if err == nil {
		err = setUp("Game.Client", c.game.Client, c)
	}
	if err == nil {
		err = setUp("ClientConfig.Setup", c.config.Setup, c)
	}
	return err
}

// load runs the game's loaders for the scene that the server has just named.
func (c *Client) load() {
	client, loaders := c.st.Client, c.hooks.onLoad
	epoch, left := client.SceneAt, len(loaders)+1
	loaded := func() {
		left--
		if left == 0 && client.SceneAt == epoch {
			c.becomeReady()
		}
	}
	for _, f := range loaders {
		c.st.Notify("OnLoad", func() { f(c.st.Scene, sync.OnceFunc(loaded)) })
	}
	loaded()
}

func (c *Client) becomeReady() {
	if calls.Builtin(c.st, c.st.Registry.Builtin.Ready, ecs.Entity{}, struct{}{}) != nil {
		return // the match or the connection is over
	}
	c.st.Client.Ready = true
	var name string
	var hooks []func() error // none after a change of scene
	switch {
	case !c.joined:
		name, hooks = "OnJoin", c.hooks.onJoin
	case c.hooks.resuming:
		name, hooks = "OnResume", c.hooks.onResume
	}
	c.joined, c.hooks.resuming = true, false
	for _, f := range hooks {
		c.st.Guard(name, f)
	}
}

func (c *Client) disconnect() {
	if c.ended != nil {
		return
	}
	// The callbacks below count as inside a tick, so that none resumes a connection that is half closed.
	c.stepping = true
	defer func() { c.stepping = false }()
	session := c.st.Client.Session
	c.ended = session.Ended()
	c.converged = session.Digest() == c.st.ReplicaDigest()
	calls.DiscardAll(c.st)
	c.st.FailRequests(0, c.ended)
	c.st.ShowNewest()
	for _, f := range c.hooks.onDisconnect {
		c.st.Notify("OnDisconnect", func() { f(c.ended) })
	}
	c.st.ClearReplica(func(*netstate.Entity) netstate.DespawnReason { return netstate.Disconnected })
	c.mailbox.close()
}

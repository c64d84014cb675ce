package tickwire

import (
	"errors"

	"github.com/tickwire/tickwire/netsys"
)

// OnLoad adds a callback that loads a scene: the first, and each that the server changes to. The
// client is ready, and gets entities and calls, once every such callback has called done. That may
// be ticks later, from a system or through [Client.Do].
func (c *Client) OnLoad(f func(scene string, done func())) {
	c.engine.Hooks.OnLoad = append(c.engine.Hooks.OnLoad, f)
}

// OnJoin adds a callback for when the client is first ready, and may make calls. Its entities come
// a round trip later.
func (c *Client) OnJoin(f func() error) { c.engine.Hooks.OnJoin = append(c.engine.Hooks.OnJoin, f) }

// OnResume adds a callback for when the client is ready again after [Client.Resume]. The calls that
// were on their way in either direction, and those made in between, are gone.
func (c *Client) OnResume(f func() error) {
	c.engine.Hooks.OnResume = append(c.engine.Hooks.OnResume, f)
}

// OnDisconnect adds a callback for the end of a connection. The replica can still be read, and its
// entities despawn afterwards.
func (c *Client) OnDisconnect(f func(*netsys.Disconnect)) {
	c.engine.Hooks.OnDisconnect = append(c.engine.Hooks.OnDisconnect, f)
}

// Ready reports whether the client is connected and has loaded the scene.
func (c *Client) Ready() bool { return c.engine.Ready() }

// ViewProgress returns the share of the client's view that has arrived, from 0 to 1. A small world
// comes whole, a round trip after the client is ready, and a large one in parts.
func (c *Client) ViewProgress() float64 { return c.engine.ViewProgress() }

// Disconnected returns why the connection ended, or nil while it lasts.
func (c *Client) Disconnected() *netsys.Disconnect { return c.engine.Ended() }

// Converged reports whether, at the end of the match, the replica equalled the server's view for this
// client: both what it had received, and every component in its world that it does not control.
func (c *Client) Converged() bool { return c.engine.Converged() }

// CanResume reports whether the server keeps this client's place for [Client.Resume] when its link is lost.
func (c *Client) CanResume() bool { return c.engine.CanResume() }

// ResumeSecret returns what lets another client take this one's place, through ClientConfig.Resume.
// It is empty unless [Client.CanResume]. Keep it as private as a password.
func (c *Client) ResumeSecret() string { return c.engine.Secret() }

// Resume comes back on a new connection as the same peer, with the same entities and a fresh replica.
// The old connection need not have been found dead yet. The server must have a ResumeGrace, and
// refuses once that has passed. Call it between steps, not from a callback.
func (c *Client) Resume(conn netsys.Conn) error {
	switch {
	case !c.CanResume():
		return errors.New("tickwire: there is no session to resume: the client never joined, or the server has no ResumeGrace")
	case c.inTick:
		return errors.New("tickwire: Resume was called from inside a tick: call it when Step or Run has returned")
	}
	c.inTick = true
	defer func() { c.inTick, c.closeRequested = false, false }()
	c.engine.Resume(conn)
	return nil
}

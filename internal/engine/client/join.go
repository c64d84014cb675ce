package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/registry"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxWelcome holds the manifest of many thousands of methods. A longer welcome ends the connection.
	maxWelcome = 16 << 20
	// maxCommit is above any backlog that a server allows by default. A longer commit ends the connection.
	maxCommit = 256 << 20
	// maxConflicts is how many differences between two manifests a refusal names.
	maxConflicts = 3
)

func (c *Client) sayHello(conn netsys.Conn) *session.Session {
	r := c.Registry
	s := session.New(conn, session.NewConfig(c.World.TickRate(), maxWelcome, c.config.Timeout))
	hello := wire.Hello{
		Protocol: wire.Version, Game: r.Game, Version: r.Version, Schema: r.Hash,
		Name: c.config.Name, Token: c.config.Token, Spectator: c.config.Spectator, Resume: c.secret,
	}
	if c.config.Revision > 1 {
		hello.Revision = c.config.Revision
	}
	s.SendMessage(wire.AppendHello(nil, hello))
	return s
}

// pollWelcome returns the server's welcome once it has come and the client has adopted it.
func (c *Client) pollWelcome() *wire.Welcome {
	s := c.session
	s.Poll()
	body, ok := s.Message(wire.TypeWelcome)
	if !ok {
		return nil
	}
	w, theirs, err := c.parseWelcome(body)
	if err != nil {
		s.Closef(netsys.Malformed, "bad welcome: %v", err)
		return nil
	}
	agreement := manifest.Compare(theirs, c.Registry.Manifest)
	switch settings := c.Registry.Settings; {
	case len(agreement.Conflicts) > 0:
		s.Closef(netsys.SchemaMismatch, "%s", summarise(agreement.Conflicts))
	case settings != nil && !settings.Codec.Valid(w.Settings):
		s.Closef(netsys.Malformed, "bad welcome: the settings do not decode")
	default:
		c.adopt(w, theirs, agreement)
		return w
	}
	return nil
}

// parseWelcome returns the welcome and the server's manifest.
func (c *Client) parseWelcome(body []byte) (*wire.Welcome, *manifest.Manifest, error) {
	w := new(wire.Welcome)
	if err := json.Unmarshal(body, w); err != nil {
		return nil, nil, err
	}
	if w.Peer == 0 || w.Tick == 0 || w.Tick > timeline.LastTick || w.TickRate < 1 || w.TickRate > defaults.MaxTickRate {
		return nil, nil, errors.New("its peer, tick or tick rate is out of range")
	}
	theirs := c.Registry.Manifest
	if len(w.Manifest) > 0 {
		var err error
		theirs, err = manifest.Parse(w.Manifest)
		if err != nil {
			return nil, nil, err
		}
	}
	return w, theirs, new(scheduleIn(w)).Check(w.TickRate, len(theirs.Kinds))
}

func scheduleIn(w *wire.Welcome) timeline.Schedule {
	return timeline.Schedule{Send: w.SendInterval, Kinds: w.UpdateIntervals}
}

func summarise(conflicts []string) string {
	if more := len(conflicts) - maxConflicts; more > 0 {
		return fmt.Sprintf("%s; and %d more", strings.Join(conflicts[:maxConflicts], "; "), more)
	}
	return strings.Join(conflicts, "; ")
}

// adopt takes on the server's numbering of methods, its settings and its time.
func (c *Client) adopt(w *wire.Welcome, theirs *manifest.Manifest, a manifest.Agreement) {
	c.id, c.Self, c.Settings = w.Peer, components.OwnedBy(w.Peer), w.Settings
	c.WireMethods = make([]core.WireMethod, len(theirs.Methods))
	for i, m := range theirs.Methods {
		c.WireMethods[i].Name = text.Printable(m.Name, registry.MaxName)
	}
	for i := range c.Methods {
		m := &c.Methods[i]
		m.Wire = a.ToServer[i]
		if m.Wire != manifest.None {
			c.WireMethods[m.Wire].Method = m
		}
	}
	c.schedule = scheduleIn(w)
	c.World.SetTickRate(w.TickRate)
	c.World.Advance(max(w.Tick, c.World.Tick()))
	c.session.Config = session.NewConfig(w.TickRate, maxCommit, c.config.Timeout)
	c.clock.Start(w.Tick, int(c.session.Stats().RTT.Seconds()*float64(w.TickRate)), w.TickRate)
}

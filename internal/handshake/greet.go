package handshake

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// MaxTickRate keeps half a second within the history of inputs. A higher rate is an error.
	MaxTickRate = 240
	// maxWelcome holds the manifest of many thousands of methods.
	maxWelcome = 16 << 20
	// maxCommit is above any backlog that a server allows by default. A longer one ends the connection.
	maxCommit = 256 << 20
	// maxConflicts is how many differences a refusal names.
	maxConflicts = 3
)

// Greeting is a client's side of the handshake.
type Greeting struct {
	st *netstate.State
	// timeout is how long the server may be silent.
	timeout time.Duration
}

// Greet says hello on a connection, which becomes the client's session.
func Greet(st *netstate.State, conn netsys.Conn, h wire.Hello, timeout time.Duration) *Greeting {
	g := &Greeting{st: st, timeout: timeout}
	h.Protocol, h.Game, h.Version, h.Schema = wire.Version, st.Registry.Game, st.Registry.Version, st.Registry.Hash
	st.Client.Session, st.Client.SceneAt = session.New(conn, g.config(maxWelcome), &st.Scratch), 0
	st.Waiting = false
	st.Client.Session.SendMessage(wire.AppendHello(nil, h))
	return g
}

func (g *Greeting) config(maxMessage int) session.Config {
	return SessionConfig(g.st.World.TickRate(), maxMessage, g.timeout)
}

// SessionConfig gives a stream three times as long to stall as a peer has to be silent, since one
// large commit on a slow link is not a fault.
func SessionConfig(tickRate, maxMessage int, timeout time.Duration) session.Config {
	ticks := Ticks(timeout, tickRate)
	return session.Config{TickRate: tickRate, MaxMessage: maxMessage, Timeout: ticks, StallTimeout: 3 * ticks}
}

// Ticks converts a time, rounding up.
func Ticks(d time.Duration, tickRate int) int { return int(math.Ceil(d.Seconds() * float64(tickRate))) }

// Poll returns the server's welcome once it has come and the client has adopted it.
func (g *Greeting) Poll() (*wire.Welcome, bool) {
	s := g.st.Client.Session
	s.Poll()
	body, ok := s.Message(wire.TypeWelcome)
	if !ok {
		return nil, false
	}
	w, theirs, err := g.parse(body)
	if err != nil {
		s.Closef(netsys.Malformed, "bad welcome: %v", err)
		return nil, false
	}
	agreement := manifest.Compare(theirs, g.st.Registry.Manifest)
	switch {
	case len(agreement.Conflicts) > 0:
		s.Closef(netsys.SchemaMismatch, "%s", summarise(agreement.Conflicts))
	case !g.settingsDecode(w.Settings):
		s.Closef(netsys.Malformed, "bad welcome: the settings do not decode")
	default:
		g.adopt(w, theirs, agreement)
	}
	return w, s.Ended() == nil
}

func (g *Greeting) parse(body []byte) (*wire.Welcome, *manifest.Manifest, error) {
	w := new(wire.Welcome)
	if err := json.Unmarshal(body, w); err != nil {
		return nil, nil, err
	}
	if w.Peer == 0 || w.Tick == 0 || w.Tick > timeline.LastTick || w.TickRate < 1 || w.TickRate > MaxTickRate {
		return nil, nil, errors.New("its peer, tick or tick rate is out of range")
	}
	if len(w.Manifest) == 0 {
		return w, g.st.Registry.Manifest, nil
	}
	theirs, err := manifest.Parse(w.Manifest)
	return w, theirs, err
}

func (g *Greeting) settingsDecode(b []byte) bool {
	settings := g.st.Registry.Settings
	return settings == nil || settings.Codec.Valid(b)
}

func summarise(conflicts []string) string {
	if more := len(conflicts) - maxConflicts; more > 0 {
		return fmt.Sprintf("%s; and %d more", strings.Join(conflicts[:maxConflicts], "; "), more)
	}
	return strings.Join(conflicts, "; ")
}

func (g *Greeting) adopt(w *wire.Welcome, theirs *manifest.Manifest, a manifest.Agreement) {
	st, c := g.st, g.st.Client
	c.ID, st.Settings, c.Remote = w.Peer, w.Settings, make([]netstate.Remote, len(theirs.Methods))
	for i, m := range theirs.Methods {
		c.Remote[i].Name = text.Printable(m.Name, 128)
	}
	for i := range st.Methods {
		m := &st.Methods[i]
		m.Wire = a.ToServer[i]
		if m.Wire != manifest.None {
			c.Remote[m.Wire].Method = m
		}
	}
	st.World.SetTickRate(w.TickRate)
	st.World.Advance(max(w.Tick, st.World.Tick()))
	c.Session.Config = g.config(maxCommit)
	c.Clock.Start(w.Tick, int(c.Session.Stats().RTT.Seconds()*float64(w.TickRate)), w.TickRate)
}

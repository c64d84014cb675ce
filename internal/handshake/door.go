// Package handshake turns connections into peers: the server's [Door], and a client's [Greet].
package handshake

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/text"
	"github.com/tickwire/tickwire/internal/netstate"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxHello holds a large token. A longer hello is refused as soon as its length is read.
	maxHello = 16 << 10
	// maxName is how much of a peer's name is kept, in bytes.
	maxName = 64
	// maxArrivals bounds the connections that have not been welcomed yet. Another is refused as full.
	maxArrivals = 2048
	// helloSeconds is the time for the hello and its authentication. After it the join is refused.
	helloSeconds = 5
)

// Config is who may come in.
type Config struct {
	MaxPeers   int
	Spectators bool
	// Session is for a peer that has been welcomed.
	Session session.Config
	// Auth, if set, runs on a goroutine of its own and returns the peer's identity.
	Auth func(context.Context, wire.Hello) (string, error)
}

// Door admits connections to a server.
type Door struct {
	st       *netstate.State
	config   Config
	arrivals []*arrival
}

type arrival struct {
	session  *session.Session
	deadline components.Tick
	received int
	hello    *wire.Hello
	auth     *auth
}

// NewDoor returns the door of a server's world.
func NewDoor(st *netstate.State, c Config) *Door { return &Door{st: st, config: c} }

// Knock starts the handshake on a new connection.
func (d *Door) Knock(conn netsys.Conn) {
	c := d.config.Session
	c.MaxMessage = maxHello
	a := &arrival{session: session.New(conn, c, &d.st.Scratch), deadline: d.st.Server.Now + components.Tick(helloSeconds*c.TickRate)}
	if len(d.arrivals) == maxArrivals {
		a.session.Closef(netsys.Full, "%d others are joining", maxArrivals)
		d.st.CountDisconnect(a.session.Ended())
		return
	}
	d.arrivals = append(d.arrivals, a)
}

// Admit moves every handshake on, and never waits.
func (d *Door) Admit() {
	d.arrivals = slices.DeleteFunc(d.arrivals, func(a *arrival) bool {
		if d.advance(a) {
			return true
		}
		return d.turnedAway(a)
	})
}

// Shut refuses those who are still joining.
func (d *Door) Shut(reason netsys.Reason, detail string) {
	for _, a := range d.arrivals {
		a.session.Closef(reason, "%s", detail)
		d.turnedAway(a)
	}
	d.arrivals = nil
}

func (d *Door) turnedAway(a *arrival) bool {
	why := a.session.Ended()
	if why != nil {
		a.auth.stop()
		d.st.CountDisconnect(why)
	}
	return why != nil
}

// advance reports whether the arrival has been welcomed.
func (d *Door) advance(a *arrival) bool {
	s := a.session
	s.Poll()
	if a.hello == nil {
		d.hear(a)
	} else if _, left := s.Message(wire.TypeGoodbye); left {
		s.Abandon(&netsys.Disconnect{Reason: netsys.Left})
	}
	a.received += s.Received()
	if a.received > 2*maxHello {
		s.Closef(netsys.OverLimit, "it sent %d bytes before it was welcomed", a.received)
	}
	if a.hello != nil && s.Ended() == nil {
		if v, decided := a.auth.poll(); decided {
			return d.decide(a, v)
		}
	}
	switch {
	case d.st.Server.Now < a.deadline:
	case a.hello == nil:
		s.Closef(netsys.TimedOut, "no hello came within %d s", helloSeconds)
	default:
		s.Closef(netsys.Unauthorized, "authentication took more than %d s", helloSeconds)
	}
	return false
}

func (d *Door) hear(a *arrival) {
	body, ok := a.session.Message(wire.TypeHello)
	if !ok {
		return
	}
	r, h := d.st.Registry, new(wire.Hello)
	switch err := json.Unmarshal(body, h); {
	case err != nil:
		a.session.Closef(netsys.Malformed, "bad hello: %v", err)
	case h.Protocol != wire.Version:
		a.session.Closef(netsys.WrongVersion, "the server speaks protocol %d and the client %d", wire.Version, h.Protocol)
	case h.Game != r.Game:
		a.session.Closef(netsys.WrongGame, "the server runs %q and the client %.64q", r.Game, h.Game)
	case h.Version != r.Version:
		a.session.Closef(netsys.WrongVersion, "the server has version %q and the client %.64q", r.Version, h.Version)
	case h.Spectator && !d.config.Spectators:
		a.session.Closef(netsys.Unauthorized, "the server allows no spectators")
	default:
		h.Name = text.Printable(h.Name, maxName)
		// A resume secret stands in for the token, which may have expired since the join.
		a.hello = h
		if d.config.Auth != nil && h.Resume == "" && !d.full() {
			a.auth = startAuth(d.config.Auth, *h)
		}
	}
}

func (d *Door) full() bool { return len(d.st.Server.Peers) >= d.config.MaxPeers }

func (d *Door) decide(a *arrival, v verdict) (welcomed bool) {
	sv, h := d.st.Server, a.hello
	var p *netstate.Peer
	switch {
	case d.st.Ending:
		a.session.Closef(netsys.MatchEnded, "the match is over")
	case h.Resume != "":
		p = d.resuming(h.Resume)
		if p == nil {
			a.session.Closef(netsys.Unauthorized, "there is no session to resume: its grace time has passed, or the secret is wrong")
		}
	case v.panicked != nil:
		d.st.Fault("Auth", v.panicked)
		a.session.Closef(netsys.Unauthorized, "authentication failed on the server")
	case v.err != nil:
		a.session.Closef(netsys.Unauthorized, "%v", v.err)
	case d.full() || d.config.Auth != nil && a.auth == nil:
		a.session.Closef(netsys.Full, "the server has its %d peers", d.config.MaxPeers)
	default:
		p = &netstate.Peer{Name: h.Name, Identity: v.identity, Spectator: h.Spectator}
		sv.AddPeer(p)
		if sv.Limits.ResumeGrace > 0 {
			p.Secret = rand.Text()
		}
	}
	if p != nil {
		d.welcome(a, p)
	}
	return p != nil
}

func (d *Door) resuming(secret string) *netstate.Peer {
	for _, p := range d.st.Server.Peers {
		if subtle.ConstantTimeCompare([]byte(p.Secret), []byte(secret)) == 1 && p.MayResume() {
			return p
		}
	}
	return nil
}

func (d *Door) welcome(a *arrival, p *netstate.Peer) {
	st := d.st
	w := wire.Welcome{Peer: p.ID, Tick: st.Server.Now, TickRate: st.World.TickRate(), Settings: st.Settings, Resume: p.Secret}
	if a.hello.Schema == st.Registry.Hash {
		p.Agreed = true
	} else {
		w.Manifest = st.Registry.ManifestJSON
	}
	a.session.Config = d.config.Session
	a.session.SendMessage(wire.AppendWelcome(nil, w))
	st.Connect(p, a.session)
}

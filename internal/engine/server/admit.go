package server

import (
	"crypto/rand"
	"crypto/subtle"
	"slices"

	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/handshake"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// maxClientCommit holds a client's calls of one tick and as much again of writes.
// A peer that claims a longer commit is disconnected at once.
const maxClientCommit = 2 << 20

// applicant is a connection whose hello suits the match, and which waits for the game's Auth.
type applicant struct {
	*handshake.PendingConn
	auth *authRun
}

// AddConn starts the handshake on a connection.
func (s *Server) AddConn(conn netsys.Conn) {
	if why := s.acceptor.Add(conn, len(s.applicants)); why != nil {
		s.countRefusals(why)
	}
	if s.phase == over {
		s.refusePending()
	}
}

// Admit takes a connection that has said hello. It welcomes or refuses it, at once or when the
// game's Auth has decided.
func (s *Server) Admit(c *handshake.PendingConn) {
	a, h, r := &applicant{PendingConn: c}, &c.Hello, s.Registry
	switch {
	case h.Game != r.Game:
		c.Session.Closef(netsys.WrongGame, "the server runs %q and the client %.64q", r.Game, h.Game)
	case h.Version != r.Version:
		c.Session.Closef(netsys.WrongVersion, "the server has version %q and the client %.64q", r.Version, h.Version)
	case h.Spectator && !s.config.Spectators:
		c.Session.Closef(netsys.Unauthorized, "the server allows no spectators")
	case s.config.Auth != nil && h.Resume == "" && !s.full():
		// A resume secret stands in for the token, which may have expired since the join.
		a.auth = startAuth(s.config.Auth, *h)
	}
	if !s.answer(a) {
		s.applicants = append(s.applicants, a)
	}
}

func (s *Server) pollApplicants() {
	s.applicants = slices.DeleteFunc(s.applicants, func(a *applicant) bool {
		a.Poll()
		return s.answer(a)
	})
}

// answer welcomes or refuses an applicant, and returns false if it must wait longer.
func (s *Server) answer(a *applicant) bool {
	switch v, decided := a.auth.poll(); {
	case a.Session.Ended() != nil:
	case decided:
		if p := s.decide(a, v); p != nil {
			s.welcome(a.PendingConn, p)
			return true
		}
	case a.Expired():
		a.Session.Closef(netsys.Unauthorized, "authentication took more than %.0f s", handshake.Timeout.Seconds())
	default:
		return false
	}
	a.auth.stop()
	s.countRefusals(a.Session.Ended())
	return true
}

func (s *Server) full() bool { return len(s.peers) >= s.config.MaxPeers }

// decide returns the peer that an applicant becomes, or refuses it and returns nil.
func (s *Server) decide(a *applicant, v verdict) (p *peer) {
	h := &a.Hello
	switch {
	case s.phase >= ending:
		a.Session.Closef(netsys.MatchEnded, "the match is over")
	case h.Resume != "":
		p = s.resuming(h.Resume)
		if p == nil {
			a.Session.Closef(netsys.Unauthorized, "there is no session to resume: its grace time has passed, or the secret is wrong")
		}
	case core.IsPanic(v.err):
		s.Fault("Auth", v.err)
		a.Session.Closef(netsys.Unauthorized, "authentication failed on the server")
	case v.err != nil:
		a.Session.Closef(netsys.Unauthorized, "%v", v.err)
	case s.full() || s.config.Auth != nil && a.auth == nil:
		a.Session.Closef(netsys.Full, "the server has its %d peers", s.config.MaxPeers)
	default:
		p = &peer{name: h.Name, identity: v.identity, spectator: h.Spectator}
		s.addPeer(p)
		if s.config.ResumeGrace > 0 {
			p.secret = rand.Text()
		}
	}
	return p
}

func (s *Server) resuming(secret string) *peer {
	for _, p := range s.peers {
		if subtle.ConstantTimeCompare([]byte(p.secret), []byte(secret)) == 1 && p.mayResume() {
			return p
		}
	}
	return nil
}

func (s *Server) welcome(c *handshake.PendingConn, p *peer) {
	w := wire.Welcome{Peer: p.id, Tick: s.now, TickRate: s.World.TickRate(), Settings: s.Settings, Resume: p.secret}
	if c.Hello.Schema == s.Registry.Hash {
		p.agree()
	} else {
		w.Manifest = s.Registry.ManifestJSON
	}
	c.Session.Config = session.NewConfig(s.World.TickRate(), maxClientCommit, s.config.Timeout)
	c.Session.Config.FromClient = true
	c.Session.SendMessage(wire.AppendWelcome(nil, w))
	s.connect(p, c.Session)
}

// refusePending gives the match's goodbye to all who are still joining.
func (s *Server) refusePending() {
	for _, a := range s.applicants {
		a.Session.Close(s.goodbye)
		s.answer(a)
	}
	s.applicants = nil
	s.countRefusals(s.acceptor.Close(s.goodbye)...)
}

func (s *Server) countRefusals(refused ...*netsys.Disconnect) {
	for _, why := range refused {
		s.countDisconnect(why)
	}
}

package server

import (
	"crypto/rand"
	"crypto/subtle"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/handshake"
	"github.com/tickwire/tickwire/internal/protocol/journal"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// maxClientCommit holds a client's calls of one tick and as much again of writes.
// A peer that claims a longer commit is disconnected at once.
const maxClientCommit = 2 << 20

// maxResumeBurst is how many times a peer may take its place again in quick succession. After that
// it may once a second, and is otherwise refused, since each time costs a whole view.
const maxResumeBurst = 5

// applicant is a connection whose hello suits the match, and which waits for the game's Auth.
type applicant struct {
	*handshake.PendingConn
	auth *authRun
}

// AddConn starts the handshake on a connection.
func (s *Server) AddConn(conn netsys.Conn) {
	if s.playback != nil {
		return // what the client sent is in the recording
	}
	if why := s.acceptor.Add(conn, len(s.applicants)); why != nil {
		s.countRefusals(why)
	}
	if s.phase == over {
		s.refusePending()
	}
}

// Admit takes a connection that has said hello. It welcomes or refuses it, at once or when the
// game's Auth has decided.
func (s *Server) Admit(c *handshake.PendingConn) { s.AdmitAs(c, nil) }

// AdmitAs is Admit for a client whose login, unless that is nil, has been checked already.
func (s *Server) AdmitAs(c *handshake.PendingConn, login *Login) {
	a, h, r := &applicant{PendingConn: c}, &c.Hello, s.Registry
	switch {
	case h.Game != r.Game:
		c.Session.Closef(netsys.WrongGame, "the server runs %q and the client %.64q", r.Game, h.Game)
	case h.Version != r.Version:
		c.Session.Closef(netsys.WrongVersion, "the server has version %q and the client %.64q", r.Version, h.Version)
	case h.Spectator && !s.config.Spectators:
		c.Session.Closef(netsys.Unauthorized, "the server allows no spectators")
	case login != nil:
		a.auth = decided(*login)
	case s.config.Auth != nil && h.Resume == "" && (!s.full(h.Spectator) || s.config.OneSeatPerIdentity):
		// A resume secret stands in for the token, which may have expired since the join.
		a.auth = startAuth(s.config.Auth, *h)
		if s.config.Simulated {
			a.auth.wait()
		}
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
			s.welcome(a.Session, p, a.Hello.Revision, a.Hello.Schema == s.Registry.Hash)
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

// full reports whether there is no place for another spectator, or for another player.
func (s *Server) full(spectator bool) bool {
	if spectator {
		return s.spectators >= s.config.MaxSpectators
	}
	return s.Players() >= s.config.MaxPlayers
}

// decide returns the peer that an applicant becomes, or refuses it and returns nil.
func (s *Server) decide(a *applicant, v verdict) *peer {
	h := &a.Hello
	switch {
	case s.phase >= ending:
		a.Session.Closef(netsys.MatchEnded, "the match is over")
	case h.Resume != "":
		if p := s.resuming(h.Resume); p != nil {
			return s.reseat(a, p)
		}
		a.Session.Closef(netsys.Unauthorized, "there is no session to resume: its grace time has passed, or the secret is wrong")
	case core.IsPanic(v.err):
		s.Fault("Auth", v.err)
		a.Session.Closef(netsys.Unauthorized, "authentication failed on the server")
	case v.err != nil:
		a.Session.Closef(netsys.Unauthorized, "%v", v.err)
	default:
		return s.seat(a, v.Login)
	}
	return nil
}

// seat gives a new client a place: the one that its identity has, if it may have only one, or else a free one.
func (s *Server) seat(a *applicant, login Login) *peer {
	h := &a.Hello
	p := s.seatOf(login.Identity, h.Spectator)
	switch noRoom := s.full(h.Spectator) || s.config.Auth != nil && a.auth == nil; {
	case p != nil:
		p = s.reseat(a, p)
	case noRoom && h.Spectator:
		a.Session.Closef(netsys.Full, "the server has its %d spectators", s.config.MaxSpectators)
	case noRoom:
		a.Session.Closef(netsys.Full, "the server has its %d peers", s.config.MaxPlayers)
	default:
		p = &peer{name: h.Name, identity: login.Identity, data: login.Data, spectator: h.Spectator}
		s.addPeer(p)
	}
	if p != nil && s.config.ResumeGrace > 0 {
		p.secret = s.ResumePrefix + rand.Text() // a client that has lost its place to this one cannot take it back
	}
	return p
}

func (s *Server) seatOf(identity string, spectator bool) *peer {
	if !s.config.OneSeatPerIdentity || identity == "" {
		return nil
	}
	for _, p := range s.peers {
		if p.identity == identity && p.spectator == spectator && p.mayResume() {
			return p
		}
	}
	return nil
}

// reseat returns the peer whose place an applicant takes, or refuses it if that has happened too often.
func (s *Server) reseat(a *applicant, p *peer) *peer {
	second := components.Tick(s.World.TickRate())
	paidAt := max(p.resumesPaidAt, s.now) + second
	if paidAt-s.now > maxResumeBurst*second {
		a.Session.Closef(netsys.OverLimit, "its place was resumed, or taken under the same identity, more than once a second: wait, and try again")
		return nil
	}
	p.resumesPaidAt = paidAt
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

func (s *Server) welcome(to *session.Session, p *peer, revision int, sameSchema bool) {
	w := wire.Welcome{Peer: p.id, Tick: s.now, TickRate: s.World.TickRate(), Settings: s.Settings, Resume: p.secret}
	p.revision = min(max(revision, 1), wire.Revision)
	if s.writer != nil {
		s.writeAdmission(to, p, sameSchema)
	}
	if p.revision > 1 {
		w.Revision, w.SendInterval, w.UpdateIntervals = p.revision, s.rates.schedule.Send, s.rates.schedule.Kinds
		to.UsePacking()
	}
	if sameSchema {
		p.agree()
	} else {
		w.Manifest = s.Registry.ManifestJSON
	}
	to.SendMessage(wire.AppendWelcome(nil, w))
	at := s.at
	s.at = journal.InGame // the game hears of the requests that an earlier connection leaves unanswered
	s.connect(p, to)
	s.at = at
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

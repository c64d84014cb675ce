package netstate

import (
	"log/slog"
	"math"
	"slices"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/base/callqueue"
	"github.com/tickwire/tickwire/internal/engine/server/view"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/netsys"
)

// BurstSeconds is how many seconds' worth of its rates a peer may send at once, as it does when a
// stalled stream comes through.
const BurstSeconds = 4

// AddPeer gives a new peer its ID.
func (sv *Server) AddPeer(p *Peer) {
	sv.lastPeer++
	p.ID, p.View = sv.lastPeer, view.New(&sv.Tracks)
	p.Calls, p.Bytes = BurstSeconds*sv.Limits.CallsPerSecond, BurstSeconds*sv.Limits.BytesPerSecond
	sv.Peers, sv.byID[p.ID] = append(sv.Peers, p), p
}

// Connect gives a peer a connection, which starts from nothing. One that it still has is closed.
func (s *State) Connect(p *Peer, to *session.Session) {
	if p.Session != nil {
		p.Session.Closef(netsys.Replaced, "the peer resumed on another connection")
		s.detach(p)
	}
	p.View = view.New(&s.Server.Tracks)
	p.Session, p.Told, p.Arrived, p.Timed = to, Told{}, 0, 0
	if p.Joined {
		p.Told.Master = math.MaxUint32 // a client that resumes may remember one that has gone
	}
	to.OnAck = p.View.Ack
	for _, set := range []bitset.Set{p.Owned, p.Held} {
		for slot := range set.All() {
			for _, v := range s.Server.Slots[slot].Values {
				v.WrittenAt = 0
			}
		}
	}
}

// MakeReady starts a peer's view of the scene.
func (s *State) MakeReady(p *Peer) {
	if p.Ready {
		return
	}
	sv, first := s.Server, !p.Joined
	p.Ready, p.Joined, p.LoadingSince = true, true, 0
	if p.Spectator {
		return
	}
	if first {
		sv.Joined++
		s.electMaster()
		for _, f := range sv.Hooks.OnJoin {
			s.Guard("OnJoin", func() error { return f(p) })
		}
	}
	for _, f := range sv.Hooks.OnReady {
		s.Guard("OnReady", func() error { return f(p) })
	}
}

// Depart lets go of the peers whose connection has ended, unless they may still resume.
func (s *State) Depart() {
	sv := s.Server
	for i := 0; i < len(sv.Peers); i++ {
		p := sv.Peers[i]
		if p.Session != nil && p.Session.Ended() != nil {
			s.detach(p)
		}
		if p.Session == nil && (sv.Now >= p.AwayUntil || p.Parting != nil) {
			s.leave(p)
			i--
		}
	}
}

func (s *State) detach(p *Peer) {
	sv, why := s.Server, p.Session.Ended()
	addTraffic(&sv.retired, p.Session.Stats())
	s.CountDisconnect(why, slog.Uint64("peer", uint64(p.ID)))
	p.Session, p.lost, p.AwayUntil = nil, why, 0
	if p.Joined && linkLost(why) {
		p.AwayUntil = sv.Now + components.Tick(sv.Limits.ResumeGrace)
	}
	p.unready()
	s.FailRequests(p.ID, why)
}

// CountDisconnect counts and logs an ending or a refusal.
func (s *State) CountDisconnect(why *netsys.Disconnect, attrs ...slog.Attr) {
	level := slog.LevelWarn
	switch why.Reason {
	case netsys.Left, netsys.MatchEnded, netsys.Shutdown, netsys.Kicked, netsys.Replaced:
		level = slog.LevelInfo
	}
	s.Server.Disconnects[why.Reason]++
	attrs = append(attrs, slog.String("reason", string(why.Reason)), slog.String("detail", why.Detail))
	s.Limited(level, "disconnect", string(why.Reason), "a connection ended", attrs...)
}

func (s *State) leave(p *Peer) {
	sv, why := s.Server, p.lost
	if p.Parting != nil {
		why = &netsys.Disconnect{Reason: p.Parting.Reason, Detail: p.Parting.Detail}
	}
	// It goes first, so that no callback below can give it anything new.
	sv.Peers = slices.DeleteFunc(sv.Peers, func(other *Peer) bool { return other == p })
	delete(sv.byID, p.ID)
	if p.Joined && !p.Spectator {
		for _, f := range sv.Hooks.OnLeave {
			s.Guard("OnLeave", func() error { return f(p, why) })
		}
	}
	s.disown(p)
	for slot := range sv.WithBuffer.All() {
		e := sv.Slots[slot]
		e.Buffered = slices.DeleteFunc(e.Buffered, func(c callqueue.Call) bool { return c.Origin == uint32(p.ID) })
	}
	s.electMaster()
}

func (s *State) disown(p *Peer) {
	for slot := range p.Held.All() {
		if e := s.Server.Slots[slot]; e.Holder == p.ID {
			s.SetHolder(e, 0)
		}
	}
	for slot := range p.Owned.All() {
		switch e := s.Server.Slots[slot]; {
		case !e.OwnedBy(p.ID):
		case e.Kind.OutlivesOwner:
			s.SetOwner(e, components.Server())
		default:
			s.Despawn(e, Destroyed)
		}
	}
}

// electMaster keeps the master while it stays, so a slow loader never displaces it.
func (s *State) electMaster() {
	if s.Server.Peer(s.Master) != nil {
		return
	}
	var master components.PeerID
	if i := slices.IndexFunc(s.Server.Peers, func(p *Peer) bool { return p.Joined && !p.Spectator }); i >= 0 {
		master = s.Server.Peers[i].ID
	}
	s.SetMaster(master)
}

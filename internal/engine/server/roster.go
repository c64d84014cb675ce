package server

import (
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/engine/server/view"
	"github.com/tickwire/tickwire/internal/protocol/handshake"
	"github.com/tickwire/tickwire/internal/protocol/journal"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/netsys"
)

// roster is who is in the match, and who is on the way in.
type roster struct {
	acceptor   *handshake.Acceptor
	applicants []*applicant
	// peers is in the order of connection.
	peers    []*peer
	byID     map[components.PeerID]*peer
	lastPeer components.PeerID
	// spectators counts those among the peers.
	spectators int
	// pastTraffic sums the connections that have ended.
	pastTraffic netsys.Stats
	viewScratch view.Scratch
}

// PeerInfo is a read-only description of a peer.
type PeerInfo struct {
	ID                   components.PeerID
	Name, Identity, Data string
	// Joined is set from the first time that the peer is Ready.
	Spectator, Joined, Ready bool

	peer *peer
}

// RTT returns the round trip, or 0 while the peer is away.
func (p PeerInfo) RTT() time.Duration {
	if p.peer == nil || p.peer.session == nil {
		return 0
	}
	return p.peer.session.RTT()
}

// Committed returns the last commit that was sent on the peer's connection, or 0.
func (p PeerInfo) Committed() components.Tick {
	if p.peer == nil || p.peer.session == nil {
		return 0
	}
	return p.peer.session.Committed()
}

// ReceivingParts reports whether some part of the peer's view has yet to be sent or to be applied.
func (p PeerInfo) ReceivingParts() bool { return p.peer != nil && p.peer.receivingParts() }

func (p *peer) info() PeerInfo {
	return PeerInfo{
		ID: p.id, Name: p.name, Identity: p.identity, Data: p.data,
		Spectator: p.spectator, Joined: p.joined(), Ready: p.phase == ready, peer: p,
	}
}

// Peers yields every peer, from the longest connected.
func (s *Server) Peers() iter.Seq[PeerInfo] {
	return func(yield func(PeerInfo) bool) {
		for _, p := range s.peers {
			if !yield(p.info()) {
				return
			}
		}
	}
}

// Players returns the number of peers that are no spectators.
func (s *Server) Players() int { return len(s.peers) - s.spectators }

// PeerCount returns the number of peers.
func (s *Server) PeerCount() int { return len(s.peers) }

// Peer describes the peer with this ID, if it is in the match.
func (s *Server) Peer(id components.PeerID) (PeerInfo, bool) {
	if p := s.byID[id]; p != nil {
		return p.info(), true
	}
	return PeerInfo{}, false
}

// player returns the peer with this ID, if it is one that can own entities.
func (s *Server) player(id components.PeerID) (*peer, error) {
	if p := s.byID[id]; p != nil && !p.spectator {
		return p, nil
	}
	return nil, fmt.Errorf("replica: peer %d is not in the match", id)
}

// Kick sends a peer away after this tick's commit, unless it has gone.
func (s *Server) Kick(id components.PeerID, reason string) { s.SendAway(id, netsys.Kicked, reason) }

// SendAway is Kick with any reason.
func (s *Server) SendAway(id components.PeerID, reason netsys.Reason, detail string) {
	if p := s.byID[id]; p != nil {
		if s.outside() {
			s.writer.Act(s.at, journal.SendAway{Peer: id, Why: netsys.Disconnect{Reason: reason, Detail: detail}})
		}
		p.disconnect(reason, detail)
	}
}

// addPeer gives a new peer its ID and its place.
func (s *Server) addPeer(p *peer) {
	s.lastPeer++
	p.id = s.lastPeer
	if p.spectator {
		s.spectators++
	}
	p.callsLeft, p.bytesLeft = burstSeconds*s.config.CallsPerSecond, burstSeconds*s.config.BytesPerSecond
	s.inheritDebts(p)
	s.peers, s.byID[p.id] = append(s.peers, p), p
}

// connect gives a peer a connection, which starts from nothing. One that it still has is closed.
func (s *Server) connect(p *peer, to *session.Session) {
	if p.session != nil {
		p.session.Closef(netsys.Replaced, "another connection took the peer's place, by its resume secret or its identity")
		s.detach(p)
	}
	p.attach(to, view.New(&s.viewScratch))
	s.resumeInputs(p)
	// The new connection's stamps may start lower than the old one's.
	for _, set := range []bitset.Set{p.owned, p.held} {
		for slot := range set.All() {
			for _, v := range s.slots.All[slot].values {
				v.writtenAt = 0
			}
		}
	}
}

// makeReady starts a peer's view of the scene, and tells the game.
func (s *Server) makeReady(p *peer) {
	if p.phase == ready || s.phase >= ending {
		return
	}
	first := !p.joined()
	p.becomeReady(s.now)
	if p.spectator {
		return
	}
	if first {
		s.counts.Joined++
		s.electMaster()
		for _, f := range s.Hooks.OnJoin {
			s.Guard("OnJoin", func() error { return f(p.info()) })
		}
	}
	for _, f := range s.Hooks.OnReady {
		s.Guard("OnReady", func() error { return f(p.info()) })
	}
}

// removeDeparted lets go of the peers whose connection has ended, unless they may still resume.
func (s *Server) removeDeparted() {
	for i := 0; i < len(s.peers); i++ {
		p := s.peers[i]
		if p.session != nil && p.session.Ended() != nil {
			s.detach(p)
		}
		if p.session == nil && (s.now >= p.awayUntil || p.goodbye != nil) {
			s.removePeer(p)
			i--
		}
	}
}

func (s *Server) detach(p *peer) {
	why := p.session.Ended()
	addTraffic(&s.pastTraffic, p.session.Stats())
	s.countDisconnect(why, slog.Uint64("peer", uint64(p.id)))
	p.detach(s.now + components.Tick(s.ticks(s.config.ResumeGrace)))
	s.FailRequests(p.id, why)
}

// countDisconnect counts and logs an ending or a refusal.
func (s *Server) countDisconnect(why *netsys.Disconnect, attrs ...slog.Attr) {
	level, detail := slog.LevelWarn, why.Detail
	switch why.Reason {
	case netsys.Moved:
		level, detail = slog.LevelInfo, "" // it holds a token
	case netsys.Left, netsys.MatchEnded, netsys.Shutdown, netsys.Kicked, netsys.Replaced:
		level = slog.LevelInfo
	}
	s.counts.Disconnects[why.Reason]++
	attrs = append(attrs, slog.String("reason", string(why.Reason)), slog.String("detail", detail))
	s.LogThrottled(level, "disconnect", string(why.Reason), "a connection ended", attrs...)
}

func (s *Server) removePeer(p *peer) {
	why := p.lost
	if p.goodbye != nil {
		why = &netsys.Disconnect{Reason: p.goodbye.Reason, Detail: p.goodbye.Detail}
	}
	// The peer leaves the lists first, so that no callback below can give it anything new.
	s.peers = slices.DeleteFunc(s.peers, func(other *peer) bool { return other == p })
	delete(s.byID, p.id)
	s.leaveDebts(p)
	if p.spectator {
		s.spectators--
	}
	if p.isPlayer() {
		for _, f := range s.Hooks.OnLeave {
			s.Guard("OnLeave", func() error { return f(p.info(), why) })
		}
	}
	s.disown(p)
	s.clearBufferedFrom(p.id)
	s.electMaster()
}

// electMaster keeps the master while it stays, so a slow loader never displaces it.
func (s *Server) electMaster() {
	if s.byID[s.Master] != nil {
		return
	}
	var master components.PeerID
	if i := slices.IndexFunc(s.peers, (*peer).isPlayer); i >= 0 {
		master = s.peers[i].id
	}
	s.SetMaster(master)
}

// Traffic sums the statistics of every connection, past and present.
func (s *Server) Traffic() netsys.Stats {
	total := s.pastTraffic
	for _, p := range s.peers {
		if p.session != nil {
			addTraffic(&total, p.session.Stats())
		}
	}
	return total
}

func addTraffic(total *netsys.Stats, s netsys.Stats) {
	total.BytesSent += s.BytesSent
	total.BytesReceived += s.BytesReceived
	total.PacketsSent += s.PacketsSent
	total.PacketsLost += s.PacketsLost
	total.DatagramsSent += s.DatagramsSent
	total.DatagramsDropped += s.DatagramsDropped
}

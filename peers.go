package tickwire

import (
	"context"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/server"
	"github.com/tickwire/tickwire/internal/transport/pipe"
	"github.com/tickwire/tickwire/netsys"
)

// Peer is a client in the match.
type Peer struct {
	ID components.PeerID
	// Name is what the client calls itself: up to 64 bytes, with no control characters.
	Name string
	// Identity is what ServerConfig.Auth returned for it.
	Identity string
	// Data is what that Auth gave to [SetPeerData] at the peer's first join.
	Data string
	// Ready is false while it loads a scene or is away.
	Ready bool
	// RTT is its round trip, or 0 while it is away.
	RTT time.Duration
}

func describePeer(p server.PeerInfo) Peer {
	return Peer{ID: p.ID, Name: p.Name, Identity: p.Identity, Data: p.Data, Ready: p.Ready, RTT: p.RTT()}
}

// SetPeerData is for a ServerConfig.Auth to call with its context. The text, such as a token's claims
// as JSON, becomes the client's [Peer.Data]. It may have up to 4 KiB.
func SetPeerData(ctx context.Context, data string) error { return server.SetData(ctx, data) }

// OnJoin adds a callback for when a peer is first ready. Its error or panic, like that of any
// callback, is counted and logged.
func (s *Server) OnJoin(f func(Peer) error) {
	hooks := &s.engine.Hooks
	hooks.OnJoin = append(hooks.OnJoin, func(p server.PeerInfo) error { return f(describePeer(p)) })
}

// OnReady adds a callback for each time that a peer is ready: after OnJoin, after each change of
// scene, and after it resumes.
func (s *Server) OnReady(f func(Peer) error) {
	hooks := &s.engine.Hooks
	hooks.OnReady = append(hooks.OnReady, func(p server.PeerInfo) error { return f(describePeer(p)) })
}

// OnLeave adds a callback for when a peer that had joined is gone for good, which at the end of the
// match is every peer. Its entities can still be read, and go or pass to the server afterwards.
func (s *Server) OnLeave(f func(Peer, *netsys.Disconnect) error) {
	hooks := &s.engine.Hooks
	hooks.OnLeave = append(hooks.OnLeave, func(p server.PeerInfo, why *netsys.Disconnect) error { return f(describePeer(p), why) })
}

// Peers returns the peers that have joined, from the longest connected. Spectators are not among them.
func (s *Server) Peers() []Peer {
	var peers []Peer
	for p := range s.engine.Peers() {
		if p.Joined && !p.Spectator {
			peers = append(peers, describePeer(p))
		}
	}
	return peers
}

// Kick sends a peer away. None of its calls run from now on; it still gets this tick's commit, and
// then the reason. Kicking a peer that has gone does nothing.
func (s *Server) Kick(id components.PeerID, reason string) { s.engine.Kick(id, reason) }

// LocalConn returns a connection to this server within the process, for the host's own client.
// That client is like any other, and may run on another goroutine.
func (s *Server) LocalConn() netsys.Conn {
	ours, theirs := pipe.New()
	s.engine.AddConn(ours)
	return theirs
}

package netstate

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/engine/fanout"
	"github.com/tickwire/tickwire/internal/engine/server/view"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// Peer is a client as the server knows it. It outlasts a connection for as long as it may resume.
type Peer struct {
	ID             components.PeerID
	Name, Identity string
	Spectator      bool
	Secret         string

	// Session is nil while the peer is away, which it may be until AwayUntil.
	Session   *session.Session
	AwayUntil components.Tick
	// Parting is a goodbye that follows this tick's commit.
	Parting *wire.Goodbye

	// Agreed is set once it cannot refuse the manifest: it has the same build, or has sent a frame.
	Agreed bool
	// Joined is set when the peer is first ready. Ready holds for one scene and one connection.
	Joined, Ready bool
	// LoadingSince is when it was first told of the scene that it has yet to load, or 0. A resume
	// does not renew it.
	LoadingSince components.Tick
	// Done says that the client has stopped for the ending.
	Done bool
	// Told is what the peer has been sent so far.
	Told Told

	View *view.View
	// Owned and Held are its entities. Shown and Hidden are those that the game chose for it.
	Owned, Held, Shown, Hidden bitset.Set
	Groups                     []uint32
	// Viewpoint, if set, is where it observes from. Once dead it stays where it died.
	Viewpoint *Entity
	// ViewTime is the time at which it saw other entities when it made the running call or input.
	ViewTime timeline.Time

	// Calls and Bytes are what it may still send.
	Calls, Bytes int

	// The rest gathers in a tick, for that tick's output.
	Gets, Skips []int
	Pack        *fanout.Pack
	// Confirm is the entities whose state the client asked for.
	Confirm bitset.Set
	// Arrived is the stamp of its newest datagram with a clock, and Timed of the last one answered.
	Arrived, Timed components.Tick

	lost *netsys.Disconnect
}

// Told is the notices that a connection has had.
type Told struct {
	// Scene is the commit that named the present scene, or 0. What the client sent before it
	// had applied that commit belongs to an old epoch.
	Scene           components.Tick
	Master          components.PeerID
	Waiting, Ending bool
}

// Connected reports whether the peer's frames are still being taken.
func (p *Peer) Connected() bool {
	return p.Session != nil && p.Session.Ended() == nil && p.Parting == nil
}

// MayResume reports whether a new connection may take the peer's place. One that has been sent
// away or has said goodbye stays gone.
func (p *Peer) MayResume() bool {
	return p.Parting == nil && (p.Session == nil || p.Session.Ended() == nil || linkLost(p.Session.Ended()))
}

func linkLost(why *netsys.Disconnect) bool {
	return why.Reason == netsys.TimedOut || why.Reason == netsys.LinkFailed
}

// Part sends the peer away once it has had this tick's commit.
func (p *Peer) Part(reason netsys.Reason, detail string) {
	if p.Parting == nil {
		p.Parting = &wire.Goodbye{Reason: reason, Detail: detail}
	}
}

func (p *Peer) unready() {
	p.Ready, p.Told.Scene = false, 0
	p.View.Retarget(nil)
	p.View.Left.Clear() // the notice of the next scene clears the client
}

// Peer returns the peer with this ID, or nil.
func (sv *Server) Peer(id components.PeerID) *Peer { return sv.byID[id] }

// Player is [Server.Peer] for a peer that can own entities.
func (sv *Server) Player(id components.PeerID) *Peer {
	if p := sv.byID[id]; p != nil && !p.Spectator {
		return p
	}
	return nil
}

// Traffic sums the statistics of every connection, past and present.
func (sv *Server) Traffic() netsys.Stats {
	total := sv.retired
	for _, p := range sv.Peers {
		if p.Session != nil {
			addTraffic(&total, p.Session.Stats())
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

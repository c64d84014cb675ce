package server

import (
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/base/bitset"
	"github.com/tickwire/tickwire/internal/engine/fanout"
	"github.com/tickwire/tickwire/internal/engine/server/view"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// peerPhase is where a peer stands. Every move is a method in this file:
//
//	welcomed → loadingFirst → ready ⇄ reloading      agree, becomeReady, leaveScene
//	ready, reloading → away → reloading              detach, attach
//
// A peer has joined from its first ready on. It can leave the match from any phase.
type peerPhase uint8

const (
	// welcomed has been sent a manifest that differs from its own, and may still refuse it.
	welcomed peerPhase = iota
	// loadingFirst has accepted the manifest, and has never been ready.
	loadingFirst
	// ready has loaded the present scene. Only now does it get entities and calls.
	ready
	// reloading loads a later scene, or the same one after resuming.
	reloading
	// away has no connection, and keeps its place until awayUntil.
	away
)

// peer is a client as the server knows it. It outlasts a connection for as long as it may resume.
type peer struct {
	id                   components.PeerID
	name, identity, data string
	spectator            bool
	// secret lets the peer resume. It is empty if the server allows no resuming.
	secret string
	// resumesPaidAt is the tick by which the peer's resumes so far are within their rate.
	resumesPaidAt components.Tick

	phase peerPhase
	// session is nil between two connections, and lost is then why the last one ended.
	session   *session.Session
	lost      *netsys.Disconnect
	awayUntil components.Tick
	// goodbye, if set, follows this tick's commit and ends the connection.
	goodbye *wire.Goodbye
	// loadingSince is when the peer was first told of the scene that it has yet to load, or 0.
	// A resume does not renew it.
	loadingSince components.Tick
	// readySince is when the peer last became ready, and lastPartAt the last commit with a part of its view.
	readySince, lastPartAt components.Tick
	// revision is that of the protocol on the present connection.
	revision    int
	noticesSent notices
	// stopped is set once the client has answered the notice of the ending.
	stopped bool

	view *view.View
	// owned and held are the peer's entities. shown and hidden are those that the game chose for it.
	owned, held, shown, hidden bitset.Set
	groups                     []uint32
	// streamedAt has, by slot, the last commit with an entity's streamed components.
	streamedAt map[int]components.Tick
	// viewpoint, if set, is the entity that the peer observes from. Once dead it stays where it died.
	viewpoint *entity
	timing
	betweenSends
	// extraSamples is in order of tick and slot, and goes as far back as a trace can.
	extraSamples []extraSample

	// callsLeft and bytesLeft are what the peer may still send.
	callsLeft, bytesLeft int
	account              account
	// unanswered is its requests that the game will answer later.
	unanswered []*unanswered
	// bufferedBytes is the size of its relays that are buffered on any entity.
	bufferedBytes int

	// The rest gathers during a tick, for that tick's frames.

	// gets and skips are places in the plan: calls addressed to the peer, and broadcasts that leave it out.
	gets, skips []int
	pack        *fanout.Pack
	// whole is the entities that the commit carries whole, and confirm those whose state the client asked for.
	whole, confirm bitset.Set
	// clockHeard is the stamp of the client's newest datagram with a Clock, and clockAnswered that
	// of the last one that got its Timing.
	clockHeard, clockAnswered components.Tick
}

// notices is what a connection has been told about the match.
type notices struct {
	// scene is the commit that named the present scene, or 0. What the client sent before it had
	// applied that commit belongs to an old scene.
	scene           components.Tick
	master          components.PeerID
	waiting, ending bool
	// viewStarted is set by the first commit for the peer as a ready one. remaining is then how many
	// entities of its view were still to come.
	viewStarted bool
	remaining   int
}

// agree notes that the client can no longer refuse the manifest.
func (p *peer) agree() {
	if p.phase == welcomed {
		p.phase = loadingFirst
	}
}

// becomeReady notes that the client has loaded the scene.
func (p *peer) becomeReady(now components.Tick) {
	p.phase, p.loadingSince, p.readySince = ready, 0, now
}

// leaveScene sends the peer back to loading, for a new scene.
func (p *peer) leaveScene() {
	p.clearView()
	p.loadingSince = 0
	if p.phase == ready {
		p.phase = reloading
	}
}

// attach gives the peer a connection, which has been told nothing yet.
func (p *peer) attach(to *session.Session, v *view.View) {
	p.session, p.view, p.noticesSent, p.clockHeard, p.clockAnswered = to, v, notices{}, 0, 0
	p.betweenSends = betweenSends{}
	to.OnAck = v.Ack
	if p.phase == away {
		p.phase = reloading
		p.noticesSent.master = math.MaxUint32 // a client that resumes may remember a master that has gone
	}
}

// detach takes away a connection that has ended. If the peer has joined and only lost its link, it
// keeps its place until a tick.
func (p *peer) detach(until components.Tick) {
	p.session, p.lost, p.awayUntil = nil, p.session.Ended(), 0
	p.clearView()
	if p.joined() {
		p.phase = away
		if linkLost(p.lost) {
			p.awayUntil = until
		}
	}
}

// disconnect sends the peer away once it has had this tick's commit. Only the first reason counts.
func (p *peer) disconnect(reason netsys.Reason, detail string) {
	if p.goodbye == nil {
		p.goodbye = &wire.Goodbye{Reason: reason, Detail: detail}
	}
}

func (p *peer) clearView() {
	p.noticesSent.scene, p.noticesSent.viewStarted, p.lastPartAt = 0, false, 0
	p.whole.Clear()
	p.waitingCalls.Clear()
	p.view.Retarget(nil)
	p.view.Left.Clear() // the notice of the next scene clears the client
}

// joined reports whether the peer has ever been ready.
func (p *peer) joined() bool { return p.phase >= ready }

// isPlayer reports whether the game knows of the peer.
func (p *peer) isPlayer() bool { return p.joined() && !p.spectator }

// connected reports whether the peer's frames are still being taken.
func (p *peer) connected() bool {
	return p.session != nil && p.session.Ended() == nil && p.goodbye == nil
}

// mayResume reports whether a new connection may take the peer's place. A peer that has been sent
// away or has said goodbye stays gone.
func (p *peer) mayResume() bool {
	return p.goodbye == nil && (p.session == nil || p.session.Ended() == nil || linkLost(p.session.Ended()))
}

func linkLost(why *netsys.Disconnect) bool {
	return why.Reason == netsys.TimedOut || why.Reason == netsys.LinkFailed
}

// Package journal holds all that reaches a server from outside its game, tick by tick. A [Writer] takes
// it down, and a [Player] gives it to another server. docs/replays.md has the format.
//
// A connection enters the journal at its welcome, so no hello is ever in it. Nothing that the server sends is.
package journal

import (
	"encoding/binary"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/netsys"
)

//	record = type sized(event*)
//	event  = kind sized(body)

// RecordType says what a record is for.
type RecordType uint8

const (
	// Tick is the record of an ordinary tick.
	Tick RecordType = iota
	// LastTick is that of a server that is closed, which only sends.
	LastTick
	// AfterMatch has the work that finished once the match was over.
	AfterMatch
)

// kind tells the types of event apart. The numbers are stored.
type kind uint8

const (
	// These answer one call of a connection's method. Their body starts with the connection, and the
	// number of calls in this tick since the last such answer that had nothing to tell.
	streamRead kind = iota
	datagramRead
	pathChanged
	linkEnded
	goodbyeHeard
	sendRefused
	overclaimed
	// These start in the same way, and hold for the whole tick.
	rttChanged
	countersChanged
	// These are actions.
	admitted
	stopped
	sentAway
	stoppedWaiting
	workDone
	unrepeatable

	connKinds = admitted
)

// Point is a place in the tick at which something other than the game acts on the server.
type Point uint8

const (
	// BeforeTick is between two ticks, or in a Do.
	BeforeTick Point = iota
	// AtAdmit is where the server takes its own new connections.
	AtAdmit
	// AfterDispatch is where a host of rooms has its turn.
	AfterDispatch
	// InGame is everywhere else. What the game does is not written, since it will do it again.
	InGame
)

// Action is one of [Admission], [Stop], [SendAway] and [StopWaiting].
type Action interface {
	encode(b []byte) (kind, []byte)
}

// Admission is a connection that was welcomed, as a new peer or into a peer's place.
type Admission struct {
	Peer components.PeerID
	// SameSchema is set if the client needs no manifest.
	Resumed, Spectator, SameSchema bool
	// SecretSize keeps the welcome at its length.
	Revision, SecretSize int
	Name, Identity, Data string
	Handover             session.Handover
	// Conn is set by a [Player].
	Conn session.Journaled
}

// Stop ends the match, and gives the clients so many ticks to catch up.
type Stop struct {
	Why  netsys.Disconnect
	Wait int
}

// SendAway disconnects a peer.
type SendAway struct {
	Peer components.PeerID
	Why  netsys.Disconnect
}

// StopWaiting starts the match with the players that it has.
type StopWaiting struct{}

func (a Admission) encode(b []byte) (kind, []byte) {
	b = putFlag(putFlag(putFlag(put(b, a.Peer), a.Resumed), a.Spectator), a.SameSchema)
	b = putSized(putSized(putSized(put(put(b, a.Revision), a.SecretSize), a.Name), a.Identity), a.Data)
	return admitted, putSized(put(put(b, a.Handover.Polls), a.Handover.HeardAt), a.Handover.Unread)
}

func (s Stop) encode(b []byte) (kind, []byte) { return stopped, put(putWhy(b, s.Why), s.Wait) }

func (s SendAway) encode(b []byte) (kind, []byte) { return sentAway, putWhy(put(b, s.Peer), s.Why) }

func (StopWaiting) encode(b []byte) (kind, []byte) { return stoppedWaiting, b }

func put[T ~uint8 | ~uint32 | ~uint64 | ~int](b []byte, v T) []byte {
	return binary.AppendUvarint(b, uint64(v))
}

func putSized[T ~string | ~[]byte](b []byte, body T) []byte {
	return append(put(b, len(body)), body...)
}

func putFlag(b []byte, on bool) []byte {
	if on {
		return append(b, 1)
	}
	return append(b, 0)
}

func putWhy(b []byte, why netsys.Disconnect) []byte {
	if why.Reason == netsys.Moved {
		why.Detail = "" // it holds a token
	}
	return putSized(putSized(b, why.Reason), why.Detail)
}

// figures is the statistics of a link that one kind of event holds. An event has how each has changed.
type figures [4]int64

// pathOf returns what the budget goes by.
func pathOf(s netsys.Stats) figures {
	return figures{int64(s.RTT), int64(s.Window), int64(s.Backlog), int64(s.PacketsLost)}
}

func countersOf(s netsys.Stats) figures {
	return figures{int64(s.BytesSent), int64(s.BytesReceived), int64(s.PacketsSent), int64(s.PacketsLost)}
}

func (f figures) asCounters() netsys.Stats {
	return netsys.Stats{BytesSent: uint64(f[0]), BytesReceived: uint64(f[1]), PacketsSent: uint64(f[2]), PacketsLost: uint64(f[3])}
}

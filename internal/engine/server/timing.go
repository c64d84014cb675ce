package server

import (
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/timeline"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/netsys"
)

// timing is how a peer's inputs, calls and writes keep up with the server's ticks.
type timing struct {
	// viewTime is the time at which the peer saw other entities when it made the running call or input.
	viewTime timeline.Time
	// ownTime is then the time of what the peer predicts: the end of the tick before its own.
	ownTime timeline.Time
	// rewindNeeded is how far back the view lay before it was clamped.
	rewindNeeded timeline.Time
	// lastLag is that of the peer's last input, and earlierLag that of its last before the tick laggedAt.
	lastLag, earlierLag uint32
	laggedAt            components.Tick
	// The counts are as in [Counts].
	inputs, guessedInputs, lateInputs, clampedRewinds uint64

	pending pending
}

// pending is what has arrived on one connection and waits for its tick.
type pending struct {
	session *session.Session
	playout timeline.Playout
	// moves is in the order of stamps, and calls in the order of arrival.
	moves     []heldMoves
	calls     []heldCalls
	callBytes int
	// draining is set while the calls that a connection left behind are run.
	draining bool
}

// PeerStats describes a peer's link, and how well it keeps up.
type PeerStats struct {
	// Traffic and Jitter are those of the present connection.
	Traffic netsys.Stats
	Jitter  time.Duration
	// The counts are as in [Counts].
	Inputs, GuessedInputs, LateInputs, ClampedRewinds uint64
}

// PeerStats returns the statistics of a peer.
func (s *Server) PeerStats(info PeerInfo) PeerStats {
	p := info.peer
	stats := PeerStats{Inputs: p.inputs, GuessedInputs: p.guessedInputs, LateInputs: p.lateInputs, ClampedRewinds: p.clampedRewinds}
	if p.session != nil {
		stats.Traffic, stats.Jitter = p.session.GameStats(), s.duration(timeline.Time(p.pending.playout.Jitter())*timeline.Fraction)
	}
	return stats
}

func (s *Server) duration(t timeline.Time) time.Duration {
	return time.Duration(float64(t) * float64(time.Second) / float64(timeline.Fraction*s.World.TickRate()))
}

package server

import (
	"log/slog"
	"time"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/timeline"
)

// MaxRewind returns how many ticks back a peer's view counts for its shots.
func (s *Server) MaxRewind() int { return s.ticks(s.config.MaxRewind) }

// oldestView is as far back as a peer's view counts. No client shows anything of an earlier scene.
func (s *Server) oldestView() timeline.Time {
	return max(timeline.At(s.now)-timeline.Time(s.MaxRewind())*timeline.Fraction, timeline.At(s.sceneSince))
}

// setViewTime notes what a peer was looking at, by its own account, within the maximum rewind.
func (s *Server) setViewTime(p *peer, tick components.Tick, lag uint32) {
	claimed, now := timeline.At(tick)-timeline.Time(lag), timeline.At(s.now)
	p.viewTime = min(max(claimed, s.oldestView()), now)
	p.ownTime = max(timeline.At(tick)-timeline.Fraction, s.oldestView())
	p.rewindNeeded = now - max(claimed, timeline.At(s.sceneSince))
}

// ViewTime returns the time at which a peer saw other entities when it made its latest call or
// input, and false if the peer is not in the match. It counts a view that the limit has clamped.
func (s *Server) ViewTime(id components.PeerID) (timeline.Time, bool) {
	p := s.byID[id]
	if p == nil {
		return 0, false
	}
	if p.rewindNeeded > timeline.Time(s.MaxRewind())*timeline.Fraction {
		s.reportClamped(p)
	}
	// The time was clamped when it was set, which for a trace from a system may be long ago.
	return max(p.viewTime, s.oldestView(), 0), true
}

func (s *Server) reportClamped(p *peer) {
	const roundTo = 50 * time.Millisecond
	s.counts.ClampedRewinds++
	p.clampedRewinds++
	s.LogThrottled(slog.LevelWarn, "TraceAs", "rewind",
		"a peer's view is older than the rewind limit, so its shots may miss: raise Limits.Rewind (--max-rewind) to about what is needed",
		slog.Uint64("peer", uint64(p.id)), slog.Duration("limit", s.config.MaxRewind),
		slog.Duration("needed", s.duration(p.rewindNeeded).Truncate(roundTo)+roundTo))
}

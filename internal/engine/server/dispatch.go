package server

import (
	"math"

	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// dispatch takes the frames of one peer that are due, and what has waited for this tick.
func (s *Server) dispatch(p *peer) {
	if p.pending.session != p.session {
		p.pending = pending{session: p.session} // another connection has other stamps
	}
	s.releaseCalls(p, s.now)
	for p.connected() {
		f, ok := p.session.Next()
		if !ok {
			break
		}
		p.agree() // a client that refuses the manifest sends no frame
		if err := s.dispatchFrame(p, f); err != nil {
			p.disconnect(netsys.Malformed, err.Error())
		}
	}
	if p.connected() {
		s.releaseMoves(p)
		s.enforceLimits(p)
	} else if p.session != nil && p.goodbye == nil {
		s.drainPending(p)
	}
}

// drainPending applies at once what a connection sent before it ended.
func (s *Server) drainPending(p *peer) {
	p.pending.draining = true
	s.flushMoves(p, math.MaxUint32)
	s.releaseCalls(p, math.MaxUint32)
	p.pending.draining = false
}

// inOldScene reports whether a frame that had seen this commit was sent before the present scene.
func (p *peer) inOldScene(seen components.Tick) bool {
	return p.noticesSent.scene == 0 || seen < p.noticesSent.scene
}

// dispatchFrame takes a client's frame: its inputs at once, and at its gate its writes and then its calls.
func (s *Server) dispatchFrame(p *peer, f *session.Frame) (err error) {
	tick, lag := s.now, uint32(0)
	if clock := f.Sections[wire.Clock]; len(clock) > 0 {
		tick, lag, err = wire.ParseClock(clock)
		if err != nil {
			return core.BadSection("clock", err)
		}
		if !f.Commit && len(s.Inputs) > 0 {
			p.clockHeard = max(p.clockHeard, f.Stamp)
		}
	}
	oldScene := p.inOldScene(f.Seen)
	if !oldScene {
		if err := s.takeInputs(p, f, tick); err != nil {
			return err
		}
	}
	if f.Early {
		return nil
	}
	if !f.Commit {
		p.pending.playout.Arrived(f.Stamp, s.now)
	}
	if !oldScene {
		if err := s.takeWrites(p, f); err != nil {
			return err
		}
	}
	return s.runOrHoldCalls(p, frameCalls{section: f.Sections[wire.Calls], commit: f.Commit, stamp: f.Stamp, seen: f.Seen, tick: tick, lag: lag})
}

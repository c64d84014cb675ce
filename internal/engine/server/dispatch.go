package server

import (
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/internal/engine/core"
	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// maxClaimSeconds is how far back a client may date a call. An older claim is moved up to it.
const maxClaimSeconds = 1

// dispatch takes the frames of one peer that are due.
func (s *Server) dispatch(p *peer) {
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
		s.enforceLimits(p)
	}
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
	oldScene := p.noticesSent.scene == 0 || f.Seen < p.noticesSent.scene
	if !oldScene {
		if err := s.takeInputs(p, f, tick); err != nil {
			return err
		}
	}
	if f.Early {
		return nil
	}
	if !oldScene {
		if err := s.takeWrites(p, f); err != nil {
			return err
		}
	}
	s.setViewTime(p, tick, lag)
	oldest := s.now - min(s.now-1, components.Tick(maxClaimSeconds*s.World.TickRate()))
	return s.takeCalls(p, f, min(max(tick, oldest), s.now), oldScene)
}

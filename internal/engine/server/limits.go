package server

import (
	"fmt"

	"github.com/tickwire/tickwire/internal/protocol/session"
	"github.com/tickwire/tickwire/internal/protocol/wire"
	"github.com/tickwire/tickwire/netsys"
)

// burstSeconds is how many seconds' worth of its rates a peer may send at once, as it does when a
// stalled stream comes through.
const burstSeconds = 4

// topUp gives a peer this tick's share of its rates.
func (s *Server) topUp(p *peer) {
	p.callsLeft = s.refill(p.callsLeft, s.config.CallsPerSecond)
	p.bytesLeft = s.refill(p.bytesLeft, s.config.BytesPerSecond)
}

// refill spreads a second's allowance over its ticks, so that rounding adds nothing to it.
func (s *Server) refill(left, perSecond int) int {
	rate := s.World.TickRate()
	turn := int(s.World.Tick()) % rate
	share := perSecond*(turn+1)/rate - perSecond*turn/rate
	return min(left+share, burstSeconds*perSecond)
}

// chargeCalls takes a span of calls from a peer's rates, and says which rate the peer is past, if
// any. Shared arguments count once for each call, since each is decoded and may be relayed.
func (s *Server) chargeCalls(p *peer, span *wire.Span) (excess string) {
	p.callsLeft -= span.Count
	p.bytesLeft -= (span.Size - span.ArgStride) * span.Count
	switch {
	case p.callsLeft < 0:
		return fmt.Sprintf("it made more than %d calls a second", s.config.CallsPerSecond)
	case p.bytesLeft < 0:
		return fmt.Sprintf("its calls held more than %d bytes a second", s.config.BytesPerSecond)
	default:
		return ""
	}
}

// enforceLimits disconnects a peer that has sent too many bytes, or has been loading for too long.
func (s *Server) enforceLimits(p *peer) {
	p.bytesLeft -= p.session.Received()
	switch {
	case p.bytesLeft < 0:
		p.disconnect(netsys.OverLimit, fmt.Sprintf("it sent more than %d bytes a second", s.config.BytesPerSecond))
	case p.loadingSince != 0 && int(s.now-p.loadingSince) > s.ticks(s.config.MaxLoading):
		p.disconnect(netsys.TooSlow, fmt.Sprintf("it did not load the scene within %d s", s.ticks(s.config.MaxLoading)/s.World.TickRate()))
	}
}

// setTimeouts gives a peer's connection the limits of its phase. A client that is not ready may be
// blocked in its loader, so it may be silent for as long as loading may take.
func (s *Server) setTimeouts(p *peer) {
	timeout := s.config.Timeout
	if p.phase != ready {
		timeout = max(timeout, s.config.MaxLoading)
	}
	p.session.Config = session.NewConfig(s.World.TickRate(), maxClientCommit, timeout)
	p.session.Config.FromClient, p.session.Config.SendInterval = true, s.scheduleOf(p).Send
}

package timeline

import "github.com/tickwire/tickwire/components"

// Playout is the clock of a jitter buffer on the server. It gives each of a client's steps a server
// tick, late enough that the step's datagram has arrived by then.
type Playout struct {
	// transit is the server tick in which a step's datagram arrives, less the step.
	transit envelope
	// slowest is the greatest transit in this tick, if heard.
	slowest int64
	heard   bool
	// offset follows the worst transit: up at once, and down a tick at a time.
	offset    int64
	loweredAt components.Tick
}

// Arrived notes that a step's datagram came in this tick.
func (p *Playout) Arrived(step, now components.Tick) {
	if transit := int64(now) - int64(step); !p.heard || transit > p.slowest {
		p.slowest, p.heard = transit, true
	}
}

// Adapt moves the clock, once a tick's datagrams have been noted.
func (p *Playout) Adapt(now components.Tick, tickRate int) {
	shifted := p.heard && p.transit.add(p.slowest, int64(now), tickRate)
	p.heard = false
	switch worst := p.transit.worst(); {
	case shifted || worst > p.offset:
		p.offset = worst
	case worst < p.offset && now-p.loweredAt >= slewSteps:
		p.offset, p.loweredAt = p.offset-1, now
	}
}

// Due reports whether a step's tick has come.
func (p *Playout) Due(step, now components.Tick) bool {
	return !p.transit.known || int64(step)+p.offset <= int64(now)
}

// Jitter returns the ticks between the quickest and the slowest recent datagram.
func (p *Playout) Jitter() int {
	b := p.transit.bounds()
	return int(b.worst - b.best)
}

package session

import "github.com/tickwire/tickwire/netsys"

const (
	// MaxDatagramsPerTick is what quic-go queues without blocking. What does not fit waits or is dropped.
	MaxDatagramsPerTick = 32
	// PacketOverhead is what QUIC adds to a datagram, as the congestion window counts it.
	PacketOverhead = 30

	// cautiousShare of the window keeps the transport's queue empty under loss. It also stops
	// the window from growing back, so it holds only for a second after a loss.
	cautiousShare = 0.75
	// boundless stands for the rate of a link with no congestion window.
	boundless = 1 << 30
)

// budget is how many bytes a connection can take without queueing them.
type budget struct {
	credit int
	lost   uint64
	lostAt int
}

func (b *budget) refill(path netsys.Stats, now, tickRate int) {
	if path.PacketsLost > b.lost {
		b.lostAt = now
	}
	b.lost = path.PacketsLost

	perTick := boundless
	if path.Window > 0 && path.RTT > 0 {
		rate := float64(path.Window) / path.RTT.Seconds() / float64(tickRate)
		if b.lostAt > 0 && now-b.lostAt < tickRate {
			rate *= cautiousShare
		}
		perTick = max(1, int(min(rate, boundless)))
	}
	// A large commit is paid off over at most a second, so state is never silenced for longer.
	debt := min(perTick, boundless/tickRate) * tickRate
	carried := max(-debt, min(b.credit, max(perTick, 2*netsys.MaxDatagram), boundless/2))
	b.credit = carried + perTick
}

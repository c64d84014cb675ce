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
	// perTick is the link's rate, and credit what is left of it for this tick's datagrams.
	perTick, credit int
	// perSend is the link's rate over the ticks from one send to the next.
	perSend int
	// debt is what commits have cost beyond the credit that they may take.
	debt   int
	lost   uint64
	lostAt int
}

func (b *budget) refill(path netsys.Stats, now, tickRate, sendInterval int) {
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
	// What the network has taken is owed for at most a second: by then the window has answered to
	// the load. What still waits stays owed, or datagrams would keep the stream from ever catching up.
	second := min(perTick, boundless/tickRate) * tickRate
	b.perSend = min(perTick, boundless/sendInterval) * sendInterval
	carried := max(-second, min(b.credit, max(b.perSend, 2*netsys.MaxDatagram), boundless/2))
	b.perTick, b.credit, b.debt = perTick, carried+perTick, min(b.debt, second+path.Backlog)
	b.chargeStream(0)
}

// chargeStream pays for stream bytes from the credit, but always leaves the datagrams half a send's
// worth. So state stays current however much waits on the stream.
func (b *budget) chargeStream(bytes int) {
	b.debt += bytes
	paid := min(b.debt, max(0, b.credit-b.perSend/2))
	b.credit, b.debt = b.credit-paid, b.debt-paid
}

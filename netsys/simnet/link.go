package simnet

import (
	"time"

	"github.com/tickwire/tickwire/internal/transport/impair"
	"github.com/tickwire/tickwire/netsys"
)

// minRTT is the least round trip that a link with a bandwidth cap reports. Without it, a link with
// no latency could not express its cap as Window/RTT.
const minRTT = time.Millisecond

// Link is one client's connection to the server.
type Link struct {
	// Up carries what the client sends, and Down what the server sends.
	Up, Down *Path

	network        *Network
	client, server conn
	rtt            time.Duration
	window         int
	cut            bool
	failure        error
}

func newLink(n *Network, index uint64) *Link {
	l := &Link{network: n}
	l.Up = &Path{link: l, model: impair.New(netsys.Conditions{}, n.seed, 2*index)}
	l.Down = &Path{link: l, model: impair.New(netsys.Conditions{}, n.seed, 2*index+1)}
	l.client = conn{link: l, out: l.Up, in: l.Down}
	l.server = conn{link: l, out: l.Down, in: l.Up}
	return l
}

// Conn returns the client's end.
func (l *Link) Conn() netsys.Conn { return &l.client }

// Set changes the conditions for what is sent from now on. Conditions that are not valid end the
// connection, with an error that names the field.
func (l *Link) Set(c netsys.Conditions) {
	if err := c.Validate(); err != nil {
		l.fail(netsys.LinkFailed, "simulated conditions: "+err.Error())
		return
	}
	l.Up.model.Set(c)
	l.Down.model.Set(c)
	l.rtt, l.window = 2*c.Latency+c.Jitter, 0
	if c.Bandwidth > 0 {
		l.rtt = max(l.rtt, minRTT)
		l.window = max(1, int(float64(c.Bandwidth)*l.rtt.Seconds()+0.5))
	}
}

// Cut starts a silent outage in both directions: datagrams vanish and stream bytes wait. If an end
// closes during it, the other end never hears from it again.
func (l *Link) Cut() { l.cut = true }

// Restore ends the outage.
func (l *Link) Restore() {
	l.cut = false
	l.deliver()
}

func (l *Link) fail(reason netsys.Reason, detail string) {
	l.failure = &netsys.Disconnect{Reason: reason, Detail: detail}
	l.Up.stream.abandoned, l.Down.stream.abandoned = true, true
}

// deliver brings both paths up to the network's time. When the stream of one direction ends, the
// other direction sends what it holds and then ends too.
func (l *Link) deliver() {
	l.Up.deliver()
	l.Down.deliver()
	l.client.overtake(&l.server)
	l.server.overtake(&l.client)
	if l.Up.stream.ended || l.Down.stream.ended {
		l.Up.stream.closing, l.Down.stream.closing = true, true
		l.Up.deliver()
		l.Down.deliver()
	}
}

// finished reports whether both streams are over, so that Advance can forget the link.
func (l *Link) finished() bool {
	up, down := &l.Up.stream, &l.Down.stream
	return (up.ended || up.abandoned) && (down.ended || down.abandoned)
}

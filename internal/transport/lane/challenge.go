package lane

import (
	"crypto/rand"
	"net/netip"
	"time"

	"github.com/tickwire/tickwire/internal/transport/offload"
)

// challengeGap bounds what a client can have the server send to addresses that it only claims to have.
const challengeGap = 100 * time.Millisecond

// challenge is the token that the server last sent to an address that is not the lane's.
type challenge struct {
	address netip.AddrPort
	token   token
	// nextAt is when another may be sent.
	nextAt time.Duration
}

// checkAddress moves the lane to the address of an opened packet, once a challenge has been answered from there.
func (l *Lane) checkAddress(p *packet, a *offload.Arrival, newest bool, now time.Duration) {
	c := &l.challenge
	switch {
	case l.route != nil && l.route.Remote == a.From:
	case p.has(hasResponse) && c.address == a.From && c.token == p.token:
		l.route, c.address = offload.NewRoute(a.From, a.Local), netip.AddrPort{}
	// An older packet from elsewhere has only been delayed on the way that the client has left.
	case newest && now >= c.nextAt:
		if c.address != a.From {
			c.address = a.From
			rand.Read(c.token[:])
		}
		c.nextAt = now + challengeGap
		l.sendToken(hasChallenge, c.token, offload.NewRoute(a.From, a.Local))
	}
}

func (l *Lane) sendToken(flag byte, t token, route *offload.Route) {
	storage := sealings.Get().(*sealing)
	defer sealings.Put(storage)
	l.write(&packet{flags: flag, token: t}, route, storage)
}

package admission

import (
	"maps"
	"net"
	"time"

	"golang.org/x/time/rate"
)

const (
	// maxAddresses bounds the addresses that are accounted for. An address is forgotten once it has its
	// whole allowance again, which takes at most a minute. A further one is held only to the listener's limits.
	maxAddresses = 1 << 16
	// forgetEvery is how often the addresses are looked through for those to forget.
	forgetEvery = time.Second
	// ipv6SiteBits is the prefix that one subscriber is given, and within which it can pick any address.
	ipv6SiteBits = 64
)

// addressLimits keeps one address from using up a listener's limits. The gate's lock guards it.
type addressLimits struct {
	maxPending, dialsPerMinute int

	uses     map[string]*addressUse
	forgotAt time.Time
}

// addressUse is what one address has used of its limits.
type addressUse struct {
	// pending counts the connections that the server has not answered.
	pending int
	dials   *rate.Limiter
}

// addressKey leaves out the port, and the part of an IPv6 address that its holder chooses.
func addressKey(addr net.Addr) string {
	var ip net.IP
	switch a := addr.(type) {
	case *net.UDPAddr:
		ip = a.IP
	case *net.TCPAddr:
		ip = a.IP
	default:
		return addr.String()
	}
	if v4 := ip.To4(); v4 != nil {
		return string(v4)
	}
	return string(ip.Mask(net.CIDRMask(ipv6SiteBits, 8*net.IPv6len)))
}

// pastQuarter reports whether one more connection would take an address past a quarter of either limit.
func (l *addressLimits) pastQuarter(addr net.Addr) bool {
	pending, dials := 0, 0.0
	if use := l.uses[addressKey(addr)]; use != nil {
		pending, dials = use.pending, float64(l.dialsPerMinute)-use.dials.Tokens()
	}
	return pending >= l.maxPending/4 || dials+1 > float64(l.dialsPerMinute)/4
}

// charge counts a new connection as pending, or returns nil if its address is at a limit.
func (l *addressLimits) charge(addr net.Addr) *addressUse {
	l.forgetIdle()
	key := addressKey(addr)
	use := l.uses[key]
	if use == nil {
		use = &addressUse{dials: rate.NewLimiter(rate.Limit(l.dialsPerMinute)/60, l.dialsPerMinute)}
		if len(l.uses) < maxAddresses {
			l.uses[key] = use
		}
	}
	if use.pending >= l.maxPending || !use.dials.Allow() {
		return nil
	}
	use.pending++
	return use
}

func (l *addressLimits) forgetIdle() {
	if time.Since(l.forgotAt) < forgetEvery {
		return
	}
	l.forgotAt = time.Now()
	maps.DeleteFunc(l.uses, func(_ string, use *addressUse) bool {
		return use.pending == 0 && use.dials.Tokens() >= float64(l.dialsPerMinute)
	})
}

package rooms

import (
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// maxAddresses bounds the addresses that are accounted for. Each is forgotten a minute after its last
	// request. Further ones share one allowance.
	maxAddresses = 1 << 16
	// ipv6SiteBits is the prefix that one subscriber is given, and within which it can pick any address.
	ipv6SiteBits = 64
)

// addressLimits keeps one address from using up a lobby.
type addressLimits struct {
	limits Limits

	mu       sync.Mutex
	uses     map[netip.Addr]*addressUse
	forgotAt time.Time
}

type addressUse struct {
	requests, rooms *rate.Limiter
	at              time.Time
}

func perMinute(n int) *rate.Limiter { return rate.NewLimiter(rate.Limit(n)/60, n) }

func (l *addressLimits) allowRequests(addr netip.Addr, n int) bool {
	return l.use(addr).requests.AllowN(time.Now(), n)
}

// allowRoom charges nothing yet, since a quick match may find that another has just opened a room.
func (l *addressLimits) allowRoom(addr netip.Addr) bool { return l.use(addr).rooms.Tokens() >= 1 }

// chargeRoom may leave a debt, if requests have come at once.
func (l *addressLimits) chargeRoom(addr netip.Addr) { l.use(addr).rooms.Reserve() }

func (l *addressLimits) use(addr netip.Addr) *addressUse {
	if addr.Is6() {
		addr = netip.PrefixFrom(addr, ipv6SiteBits).Masked().Addr()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if now.Sub(l.forgotAt) > time.Second {
		l.forgotAt = now
		maps.DeleteFunc(l.uses, func(_ netip.Addr, use *addressUse) bool {
			return now.Sub(use.at) > time.Minute && use.rooms.Tokens() >= 0
		})
	}
	if l.uses[addr] == nil && len(l.uses) >= maxAddresses {
		addr = netip.Addr{}
	}
	if l.uses[addr] == nil {
		l.uses[addr] = &addressUse{requests: perMinute(l.limits.RequestsPerMinute), rooms: perMinute(l.limits.RoomsPerMinute)}
	}
	l.uses[addr].at = now
	return l.uses[addr]
}

// clientAddress follows X-Forwarded-For from its end for as long as it was a named proxy that wrote it.
func (h *Host) clientAddress(r *http.Request) netip.Addr {
	addr := parseAddress(r.RemoteAddr)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		next := parseAddress(strings.TrimSpace(hop))
		if !next.IsValid() || !slices.ContainsFunc(h.config.Proxies, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			break
		}
		addr = next
	}
	return addr
}

// parseAddress takes an address with or without a port. Anything else gives the zero address.
func parseAddress(s string) netip.Addr {
	addr, err := netip.ParseAddr(s)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(s)
		addr = withPort.Addr()
	}
	return addr.Unmap().WithZone("")
}

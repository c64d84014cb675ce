package cli

import (
	"net/url"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tickwire/tickwire/match/internal/hosting"
	"github.com/tickwire/tickwire/match/internal/player"
	"github.com/tickwire/tickwire/netsys"
)

// wantsURL completes "--flag takes …".
const wantsURL = "a URL such as wss://play.example.com:7778"

func webSocketFlags(f *pflag.FlagSet, c *hosting.WebSocketConfig) {
	addressFlag(f, &c.Addr, "ws", "also serve WebSocket on this TCP address, and its UDP lane on the same port")
	f.BoolVar(&c.Plain, "ws-plain", false, "leave TLS on that address to a proxy in front")
	f.BoolVar(&c.NoUDP, "ws-no-udp", false, "offer no UDP lane there")
	f.Var(checked[string]{&c.PublicURL, "URL", wantsURL, func(s string) (string, bool) { return s, isWebSocketURL(s) }},
		"ws-url", "where the live page, or the holder of a ticket, reaches that address, as through a proxy")
}

// checkWebSocket finds flags that would have no effect, or that cannot work together.
func checkWebSocket(c hosting.Config, hasLobby bool) error {
	w := c.WebSocket
	switch {
	case w.Addr == "" && w != (hosting.WebSocketConfig{}):
		return usagef("--ws-plain, --ws-no-udp and --ws-url need --ws, with an address such as 127.0.0.1:7778")
	case w.PublicURL != "" && c.HTTPAddr == "" && !hasLobby:
		return usagef("--ws-url is for the live page, so it needs --http")
	case !w.NoUDP && w.Addr == c.Addr && !strings.HasSuffix(w.Addr, ":0"):
		return usagef("--ws and --listen would both use the UDP port of %s: give --ws another port, or add --ws-no-udp", w.Addr)
	}
	return nil
}

// connectFlag takes an address for QUIC, or a URL for WebSocket.
func connectFlag(f *pflag.FlagSet, p *string) {
	f.Var(checked[string]{p, "ADDR", "a host and a port, such as 127.0.0.1:7777, or " + wantsURL, func(s string) (string, bool) {
		if (player.Route{Addr: s}).IsWebSocket() {
			return s, isWebSocketURL(s)
		}
		return s, isAddress(s)
	}}, "connect", "the server's address, or wss://HOST:PORT for WebSocket")
}

func isWebSocketURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && (strings.HasPrefix(s, "wss://") || strings.HasPrefix(s, "ws://")) && u.Hostname() != "" &&
		(u.Port() == "" || isAddress(u.Host)) && u.User == nil && !strings.ContainsAny(s, "?#")
}

// refuseLinkFlags names the first link flag that was given. They act on UDP packets, of which the flag noUDP leaves none.
func refuseLinkFlags(c netsys.Conditions, noUDP, advice string) error {
	for _, flag := range []struct {
		name  string
		given bool
	}{
		{"latency", c.Latency != 0}, {"jitter", c.Jitter != 0}, {"loss", c.Loss != 0},
		{"burst", c.Burst != 0}, {"duplicate", c.Duplicate != 0}, {"bandwidth", c.Bandwidth != 0},
	} {
		if flag.given {
			return usagef("--%s acts on UDP packets, and %s sends none: %s", flag.name, noUDP, advice)
		}
	}
	return nil
}

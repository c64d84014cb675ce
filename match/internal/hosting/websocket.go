package hosting

import (
	"cmp"
	"crypto/tls"
	"net"
	"net/url"
	"strconv"

	"github.com/tickwire/tickwire/netsys/wsnet"
)

// WebSocketConfig sets up the second listener. It has the certificate, origins and limits of the first.
type WebSocketConfig struct {
	// Addr is the TCP address, and the UDP lane's too. If it is empty, there is no such listener.
	Addr string
	// Plain and NoUDP are as in [wsnet.ServerConfig].
	Plain, NoUDP bool
	// PublicURL, if set, is where the live page reaches the listener, as through a proxy.
	PublicURL string
}

// URL returns that of the listener at a host and port.
func (c WebSocketConfig) URL(addr string) string {
	u := url.URL{Scheme: "wss", Host: addr}
	if c.Plain {
		u.Scheme = "ws"
	}
	return u.String()
}

// WebSocketListenError is why [Start] could not listen on Config.WebSocket.Addr.
type WebSocketListenError struct{ error }

// Unwrap returns the error of package wsnet.
func (e WebSocketListenError) Unwrap() error { return e.error }

func (s *Site) listenWebSocket() (err error) {
	w, q := s.config.WebSocket, s.config.QUIC
	s.listeners.WebSocket, err = wsnet.Listen(w.Addr, wsnet.ServerConfig{
		GetCertificate: q.GetCertificate, WebOrigins: q.WebOrigins, Plain: w.Plain, NoUDP: w.NoUDP,
		MaxConns: q.MaxConns, MaxHandshakes: q.MaxHandshakes, MaxBacklog: q.MaxBacklog,
		MaxAddressPending: q.MaxAddressPending, MaxAddressDials: q.MaxAddressDials,
	})
	if err != nil {
		return WebSocketListenError{err}
	}
	return nil
}

// webSocketForPage returns the URL that a page from pageHost falls back on, or "" if there is none.
func (s *Site) webSocketForPage(certificate *tls.Certificate, pageHost string) string {
	c := s.config.WebSocket
	if c.Addr == "" || c.PublicURL != "" {
		return c.PublicURL
	}
	addr := s.listeners.WebSocket.Addr().(*net.TCPAddr)
	host := cmp.Or(hostToDial(addr.IP, certificate, !c.Plain), pageHost)
	return c.URL(net.JoinHostPort(host, strconv.Itoa(addr.Port)))
}

package hosting

import (
	"cmp"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match/internal/certs"
	"github.com/tickwire/tickwire/match/internal/monitor"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/web"
)

// Config sets up a [Host], and the listeners of a [RoomHost].
type Config struct {
	// Addr is the UDP address to serve the game on.
	Addr string
	// QUIC's certificate is replaced by Certificate.
	QUIC      quicnet.ServerConfig
	WebSocket WebSocketConfig
	Server    tickwire.ServerConfig

	// Certificate is required. The host keeps it current while the match runs.
	Certificate *certs.Keeper
	// Reload, if set, makes the host read the certificate's files at once.
	Reload <-chan os.Signal
	// OnCertificate, if set, is called off the tick when the certificate has changed.
	OnCertificate func(*Site)

	// HTTPAddr, if set, is the TCP address of the live page, the metrics and the health checks.
	HTTPAddr string
	// Profiles adds /debug/pprof/ to the HTTP routes.
	Profiles bool
	// Controls are those of the live page.
	Controls []web.Control
	// Wasm, if set, is the folder with the game's WebAssembly.
	Wasm fs.FS
}

// Site is the listeners of a process that serves, and their certificate.
type Site struct {
	config    Config
	log       *slog.Logger
	listeners monitor.Listeners
	// warnedOf is the last expiry that was logged.
	warnedOf time.Time

	// httpListener is nil without Config.HTTPAddr, and lobbyListener without rooms.
	httpListener, lobbyListener net.Listener
	lobbyURL                    string
	// httpServers has a function to stop each.
	httpServers []func()
}

func newSite(c Config) Site { return Site{config: c, log: cmp.Or(c.Server.Logger, slog.Default())} }

// closeHTTP stops serving HTTP.
func (s *Site) closeHTTP() {
	for _, stop := range s.httpServers {
		stop()
	}
	for _, l := range []net.Listener{s.httpListener, s.lobbyListener} {
		if l != nil {
			l.Close()
		}
	}
}

// listen opens the listeners, and returns the game's as one transport.
func (s *Site) listen() (_ netsys.Transport, err error) {
	// HTTP comes first, since the game's listeners must know the origin of the live page.
	if err := s.listenHTTP(); err != nil {
		return nil, err
	}
	s.config.QUIC.GetCertificate = s.config.Certificate.Certificate
	if !s.config.Certificate.IsSelfSigned() {
		s.config.QUIC.Certificate = s.config.Certificate.Certificate() // its key outlives the process, so resets can use it
	}
	s.listeners.QUIC, err = quicnet.Listen(s.config.Addr, s.config.QUIC)
	if err != nil {
		return nil, err
	}
	if s.config.WebSocket.Addr == "" {
		return s.listeners.QUIC, nil
	}
	if err := s.listenWebSocket(); err != nil {
		return nil, errors.Join(err, s.listeners.QUIC.Close())
	}
	return netsys.Combine(s.listeners.QUIC, s.listeners.WebSocket), nil
}

// Addresses says how to reach a host.
type Addresses struct {
	Addr        string `json:"addr"`
	Fingerprint string `json:"fingerprint"`
	// HTTPAddr is empty if the host serves no HTTP.
	HTTPAddr string `json:"http_addr"`
	// WebSocketAddr is empty if the host has no WebSocket listener.
	WebSocketAddr string `json:"ws_addr,omitempty"`
	// LobbyAddr and LobbyURL are empty without rooms.
	LobbyAddr string `json:"lobby_addr,omitempty"`
	LobbyURL  string `json:"lobby_url,omitempty"`
}

// Addresses returns the addresses that were bound, so with a real port in place of 0.
func (s *Site) Addresses() Addresses {
	a := Addresses{Addr: s.listeners.QUIC.Addr().String(), Fingerprint: s.listeners.QUIC.Fingerprint()}
	if s.httpListener != nil {
		a.HTTPAddr = s.httpListener.Addr().String()
	}
	if l := s.listeners.WebSocket; l != nil {
		a.WebSocketAddr = l.Addr().String()
	}
	if s.lobbyListener != nil {
		a.LobbyAddr, a.LobbyURL = s.lobbyListener.Addr().String(), s.lobbyURL
	}
	return a
}

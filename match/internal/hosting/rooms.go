package hosting

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/net/netutil"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/transport/trust"
	"github.com/tickwire/tickwire/match/internal/monitor"
	"github.com/tickwire/tickwire/match/replay"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/rooms"
	"github.com/tickwire/tickwire/rooms/metrics"
)

// maxLobbyConns bounds the memory for the lobby. Further connections wait to be accepted.
const maxLobbyConns = 8192

// RoomsConfig is what a [RoomHost] needs besides a [Config].
type RoomsConfig struct {
	// Rooms gets its addresses, its fingerprint and its origins from the listeners.
	Rooms rooms.Config
	// LobbyAddr is the lobby's TCP address. It has TLS unless LobbyPlain is set, or it is on loopback
	// and the certificate is self-signed.
	LobbyAddr  string
	LobbyPlain bool
	// Advertise, if set, is the host and port at which clients reach Config.Addr.
	Advertise string
	// RecordDir, if set, gets a recording of each room, with About.
	RecordDir string
	About     replay.About
}

// LobbyListenError is why [StartRooms] could not listen on RoomsConfig.LobbyAddr.
type LobbyListenError struct{ error }

// Unwrap returns the error of package net.
func (e LobbyListenError) Unwrap() error { return e.error }

// RoomHost is a host of rooms with its listeners.
type RoomHost struct {
	Site
	*rooms.Host
}

// StartRooms opens the listeners and serves HTTP. Nobody is admitted until [RoomHost.Run], which the caller must call.
func StartRooms(game tickwire.Game, c Config, r RoomsConfig) (*RoomHost, error) {
	h := &RoomHost{Site: newSite(c)}
	transport, err := h.listen()
	if err != nil {
		h.closeHTTP()
		return nil, err
	}
	if err := h.start(game, transport, r); err != nil {
		h.closeHTTP()
		return nil, errors.Join(err, transport.Close())
	}
	return h, nil
}

func (h *RoomHost) start(game tickwire.Game, transport netsys.Transport, r RoomsConfig) (err error) {
	h.lobbyListener, err = net.Listen("tcp", r.LobbyAddr)
	if err != nil {
		return LobbyListenError{err}
	}
	c := r.Rooms
	c.Addr = cmp.Or(r.Advertise, h.listeners.QUIC.Addr().String())
	c.WebSocketAddr, c.Fingerprint, c.WebOrigins = h.advertisedWebSocket(r.Advertise), h.listeners.QUIC.Fingerprint, h.config.QUIC.WebOrigins
	if r.RecordDir != "" {
		c.Setup = r.withRecording(c.Setup)
	}
	h.Host, err = rooms.NewHost(game, transport, c)
	if err != nil {
		return err
	}
	if err := h.serveHTTP(); err != nil {
		return err
	}
	return h.serveLobby(r.LobbyPlain)
}

func (s *Site) advertisedWebSocket(advertise string) string {
	c := s.config.WebSocket
	if c.Addr == "" || c.PublicURL != "" {
		return c.PublicURL
	}
	addr := s.listeners.WebSocket.Addr().String()
	if host, _, err := net.SplitHostPort(advertise); err == nil {
		addr = net.JoinHostPort(host, strconv.Itoa(s.listeners.WebSocket.Addr().(*net.TCPAddr).Port))
	}
	if c.Plain {
		return c.URL(addr)
	}
	return addr
}

func (h *RoomHost) serveHTTP() error {
	if h.httpListener == nil {
		return nil
	}
	page, err := h.Page(rooms.PageConfig{Controls: h.config.Controls, Wasm: h.config.Wasm, PinnedUntil: h.listeners.QUIC.PinnedUntil})
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("/", page)
	routes.Handle("GET /metrics", metrics.Handler(h.Host, h.listeners.Collector()))
	h.routeHealth(routes)
	h.serveOperator(routes)
	return nil
}

func (h *RoomHost) routeHealth(routes *http.ServeMux) {
	routes.Handle("GET /healthz", h.Health())
	routes.Handle("GET /readyz", h.Health())
}

// serveLobby has the health checks too, for a load balancer in front.
func (h *RoomHost) serveLobby(plain bool) error {
	l, scheme := netutil.LimitListener(h.lobbyListener, maxLobbyConns), "http"
	if local := l.Addr().(*net.TCPAddr).IP.IsLoopback() && h.config.Certificate.IsSelfSigned(); !plain && !local {
		certificates, err := trust.NewSource(nil, h.config.Certificate.Certificate)
		if err != nil {
			return err
		}
		l, scheme = tls.NewListener(l, certificates.ServerTLS("http/1.1")), "https"
	}
	h.lobbyURL = scheme + "://" + l.Addr().String()
	routes := http.NewServeMux()
	routes.Handle("/", h.Lobby())
	h.routeHealth(routes)
	h.serve(l, routes)
	return nil
}

// withRecording has each room recorded, after any set-up of the game's own. A room that never plays leaves no file.
func (c RoomsConfig) withRecording(setup func(*rooms.Room) error) func(*rooms.Room) error {
	return func(r *rooms.Room) error {
		if setup != nil {
			if err := setup(r); err != nil {
				return err
			}
		}
		path := filepath.Join(c.RecordDir, r.ID()+".twr")
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return fmt.Errorf("cannot record the room: %w", err)
		}
		recorder, err := replay.Record(r.Server(), file, c.About)
		r.AtEnd(func() (err error) {
			if recorder != nil {
				err = recorder.Close()
			}
			err = errors.Join(err, file.Close())
			if r.Server().Stats().Ticks == 0 {
				err = errors.Join(err, os.Remove(path))
			}
			return err
		})
		return err
	}
}

// Run serves until the host has drained or ctx ends, and closes the listeners.
func (h *RoomHost) Run(ctx context.Context) (rooms.Stats, monitor.Rejects, error) {
	defer h.closeHTTP()
	defer h.keepCertificate()()
	err := h.Host.Run(ctx)
	return h.Stats(), h.listeners.Rejects(), err
}

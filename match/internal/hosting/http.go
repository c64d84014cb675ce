package hosting

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"golang.org/x/net/netutil"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/pages/floorplan"
	"github.com/tickwire/tickwire/internal/pages/live"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/transport/trust"
	"github.com/tickwire/tickwire/match/internal/monitor"
)

const (
	// maxHTTPConns bounds the memory for HTTP. Further connections wait to be accepted.
	maxHTTPConns = 128
	// maxHTTPWait is how long a connection may take over a request or a reply, or stay idle. Then it is closed.
	maxHTTPWait = 10 * time.Second
)

// HTTPListenError is why [Start] could not listen on Config.HTTPAddr.
type HTTPListenError struct{ error }

// Unwrap returns the error of package net.
func (e HTTPListenError) Unwrap() error { return e.error }

// listenHTTP opens the HTTP address, if there is one, and lets the page that it serves join the match.
func (s *Site) listenHTTP() (err error) {
	if s.config.HTTPAddr == "" {
		return nil
	}
	s.httpListener, err = net.Listen("tcp", s.config.HTTPAddr)
	if err != nil {
		return HTTPListenError{err}
	}
	s.config.QUIC.WebOrigins = slices.Concat(s.config.QUIC.WebOrigins, live.Origins(s.httpListener.Addr().(*net.TCPAddr)))
	return nil
}

// serveOperator serves the routes of Config.HTTPAddr.
func (s *Site) serveOperator(routes *http.ServeMux) {
	if s.config.Profiles {
		monitor.RouteProfiles(routes)
	}
	s.serve(netutil.LimitListener(s.httpListener, maxHTTPConns), routes)
}

// serve answers requests until [Site.closeHTTP].
func (s *Site) serve(l net.Listener, routes http.Handler) {
	server := &http.Server{
		Handler: routes, ReadTimeout: maxHTTPWait, WriteTimeout: maxHTTPWait, MaxHeaderBytes: 16 << 10,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelInfo), // strangers can cause these
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("HTTP is no longer served", "error", err)
		}
	}()
	s.httpServers = append(s.httpServers, func() {
		server.Close()
		<-done
	})
}

func (h *Host) serveHTTP(ctx context.Context, game tickwire.Game) error {
	if h.httpListener == nil {
		return nil
	}
	routes := monitor.Watch(h.server, h.listeners).Routes(ctx)
	m, err := manifest.Parse(game.Schema.Manifest())
	if err != nil {
		return err
	}
	controls, err := live.CheckControls(h.config.Controls, m)
	if err != nil {
		return err
	}
	about := h.describeForPage(m, controls)
	about.Levels = floorplan.Of(game.Schema)
	live.Route(routes, about)
	h.serveOperator(routes)
	return nil
}

// describeForPage returns what the live page must know to join.
func (h *Host) describeForPage(m *manifest.Manifest, controls []live.Control) live.Server {
	return live.Server{
		Game: m.Game, Version: m.Version, Port: h.listeners.QUIC.Addr().(*net.UDPAddr).Port, Complete: h.completeForPage,
		Spectators: h.config.Server.Spectators, NeedsToken: h.config.Server.Auth != nil, Controls: controls, Wasm: h.config.Wasm,
	}
}

// completeForPage adds what follows from the present certificate.
func (h *Host) completeForPage(s *live.Server, pageHost string) {
	certificate := h.config.Certificate.Certificate()
	s.PinnedUntil = trust.PinnedUntil(certificate.Certificate[0])
	if !s.PinnedUntil.IsZero() {
		s.Fingerprint = trust.Fingerprint(certificate.Certificate[0])
	}
	s.Host = hostToDial(h.listeners.QUIC.Addr().(*net.UDPAddr).IP, certificate, s.Fingerprint == "")
	s.WebSocket = h.webSocketForPage(certificate, pageHost)
}

// hostToDial returns a listener's IP address, or "" if a browser must use the name by which it asked
// for the page: the listener is on every address, or the browser checks a name that the certificate lacks.
func hostToDial(ip net.IP, certificate *tls.Certificate, checksName bool) string {
	if ip.IsUnspecified() || checksName && certificate.Leaf != nil && certificate.Leaf.VerifyHostname(ip.String()) != nil {
		return ""
	}
	return ip.String()
}

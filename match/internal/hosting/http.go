package hosting

import (
	"context"
	"crypto/tls"
	"net"
	"slices"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
	"github.com/tickwire/tickwire/internal/transport/trust"
	"github.com/tickwire/tickwire/match/internal/live"
	"github.com/tickwire/tickwire/match/internal/monitor"
)

// HTTPListenError is why [Start] could not listen on Config.HTTPAddr.
type HTTPListenError struct{ error }

// Unwrap returns the error of package net.
func (e HTTPListenError) Unwrap() error { return e.error }

// listenHTTP opens the HTTP address, if there is one, and lets the page that it serves join the match.
func (h *Host) listenHTTP() (err error) {
	if h.config.HTTPAddr == "" {
		return nil
	}
	h.httpListener, err = net.Listen("tcp", h.config.HTTPAddr)
	if err != nil {
		return HTTPListenError{err}
	}
	h.config.QUIC.WebOrigins = slices.Concat(h.config.QUIC.WebOrigins, live.Origins(h.httpListener.Addr().(*net.TCPAddr)))
	return nil
}

func (h *Host) serveHTTP(ctx context.Context, game tickwire.Game) error {
	if h.httpListener == nil {
		return nil
	}
	routes := monitor.Watch(h.server, h.listeners).Routes(ctx, h.config.Profiles)
	m, err := manifest.Parse(game.Schema.Manifest())
	if err != nil {
		return err
	}
	if err := live.Check(h.config.Controls, m); err != nil {
		return err
	}
	live.Route(routes, h.describeForPage(m))
	h.stopHTTP = monitor.Serve(h.httpListener, routes, h.log)
	return nil
}

// describeForPage returns what the live page must know to join.
func (h *Host) describeForPage(m *manifest.Manifest) live.Server {
	return live.Server{
		Game: m.Game, Version: m.Version, Port: h.listeners.QUIC.Addr().(*net.UDPAddr).Port, Complete: h.completeForPage,
		Spectators: h.config.Server.Spectators, NeedsToken: h.config.Server.Auth != nil, Controls: h.config.Controls,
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

package hosting

import (
	"context"
	"net"
	"slices"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/protocol/manifest"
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
	routes := monitor.Watch(h.server, h.listener).Routes(ctx, h.config.Profiles)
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
	addr := h.listener.Addr().(*net.UDPAddr)
	s := live.Server{
		Game: m.Game, Version: m.Version, Port: addr.Port, PinnedUntil: h.listener.PinnedUntil(),
		Spectators: h.config.Server.Spectators, NeedsToken: h.config.Server.Auth != nil, Controls: h.config.Controls,
	}
	if !addr.IP.IsUnspecified() {
		s.Host = addr.IP.String()
	}
	if !s.PinnedUntil.IsZero() {
		s.Fingerprint = h.listener.Fingerprint()
	} else if leaf := h.config.QUIC.Certificate.Leaf; leaf != nil && leaf.VerifyHostname(s.Host) != nil {
		s.Host = "" // a browser must ask by the name on the certificate, as it did for the page
	}
	return s
}

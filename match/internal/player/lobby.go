package player

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/tickwire/tickwire/internal/transport/trust"
	"github.com/tickwire/tickwire/rooms"
)

// lobbyTimeout is longer than a lobby takes to place a request. After it the player fails.
const lobbyTimeout = 15 * time.Second

// Lobby gives players seats in rooms.
type Lobby struct {
	client    rooms.Client
	webSocket bool
}

// NewLobby trusts the lobby at a URL as the route says. Its players use WebSocket or else QUIC.
func NewLobby(url string, r Route, webSocket bool) (*Lobby, error) {
	config, err := trust.ClientTLS(r.Fingerprint, r.RootCAs)
	if err != nil {
		return nil, err
	}
	web := &http.Client{Timeout: lobbyTimeout, Transport: &http.Transport{TLSClientConfig: config}}
	return &Lobby{rooms.Client{URL: url, HTTP: web}, webSocket}, nil
}

// Close ends the connections to the lobby.
func (l *Lobby) Close() { l.client.HTTP.CloseIdleConnections() }

// routeTo returns the route to a ticket's room. The lobby vouches for the host's certificate, unless
// there are authorities to check it, or a proxy has another.
func (l *Lobby) routeTo(t rooms.Ticket, r Route) (Route, error) {
	r.Addr, r.Fingerprint = t.Addr, t.Fingerprint
	if l.webSocket {
		r.Addr = t.WebSocketURL()
	}
	if r.RootCAs != nil || r.Addr == t.WebSocketAddr && l.webSocket {
		r.Fingerprint = ""
	}
	if r.Addr == "" {
		return r, errors.New("the room's host has no WebSocket listener: start it with --ws")
	}
	return r, nil
}

// playInRooms makes a quick match, and follows each move to another room.
func (p *Player) playInRooms(dialing, playing context.Context, r Route) {
	var request rooms.Request
	if p.config.Token != "" {
		request.Logins = []string{p.config.Token}
	}
	ticket, err := r.Lobby.client.Reserve(dialing, request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		err = fmt.Errorf("%w: give the lobby's --fingerprint, or its authority as --ca", err)
	}
	for moved := err == nil; moved; ticket, moved = rooms.Moved(p.Err) {
		var route Route
		route, err = r.Lobby.routeTo(ticket, r)
		if err != nil {
			break
		}
		p.config.Token, p.Err = ticket.Tokens[0], nil
		p.Client, p.joined, p.events = nil, false, &events{resumes: p.Resumes}
		p.playOn(dialing, playing, route)
		if p.joined {
			p.Rooms, p.OnJoin = append(p.Rooms, ticket.Room), nil
		}
	}
	if err != nil && dialing.Err() == nil {
		p.Err = err
	}
}

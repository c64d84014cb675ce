package player

import (
	"context"
	"crypto/x509"
	"strings"
	"time"

	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

// Route says how to connect to a server.
type Route struct {
	// Addr is a host and a port for QUIC, or a URL for WebSocket.
	Addr string
	// Lobby, if set, gives the player its Addr and Fingerprint, and its token for a login.
	Lobby *Lobby
	// Fingerprint, RootCAs, Conditions and NoUDP are as in the transports' ClientConfig.
	Fingerprint string
	RootCAs     *x509.CertPool
	Conditions  netsys.Conditions
	NoUDP       bool
	// ResumeFor is how long to try to come back after a lost link, if the server allows that.
	ResumeFor time.Duration
}

// IsWebSocket reports whether Addr is a URL.
func (r Route) IsWebSocket() bool { return strings.Contains(r.Addr, "://") }

// Lane is what carries a connection's datagrams.
type Lane string

// A WebSocket connection is on LaneUDP or LaneTCP.
const (
	LaneQUIC Lane = "quic"
	LaneUDP  Lane = "udp"
	LaneTCP  Lane = "tcp"
)

// dialedConn is a client's connection on either transport.
type dialedConn interface {
	netsys.Conn
	Done() <-chan struct{}
}

// dial's connection is of no use if there is an error.
func (r Route) dial(ctx context.Context, seed uint64) (dialedConn, error) {
	if r.IsWebSocket() {
		return wsnet.Dial(ctx, r.Addr, wsnet.ClientConfig{
			Fingerprint: r.Fingerprint, RootCAs: r.RootCAs, Conditions: r.Conditions, Seed: seed, NoUDP: r.NoUDP,
		})
	}
	return quicnet.Dial(ctx, r.Addr, quicnet.ClientConfig{Fingerprint: r.Fingerprint, RootCAs: r.RootCAs, Conditions: r.Conditions, Seed: seed})
}

func laneOf(conn dialedConn) Lane {
	ws, ok := conn.(*wsnet.Conn)
	switch {
	case !ok:
		return LaneQUIC
	case ws.OnUDP():
		return LaneUDP
	default:
		return LaneTCP
	}
}

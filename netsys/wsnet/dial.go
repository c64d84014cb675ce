package wsnet

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"

	"github.com/coder/websocket"

	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/internal/transport/impair"
	"github.com/tickwire/tickwire/internal/transport/lane"
	"github.com/tickwire/tickwire/internal/transport/queue"
	"github.com/tickwire/tickwire/internal/transport/sframe"
	"github.com/tickwire/tickwire/internal/transport/trust"
	"github.com/tickwire/tickwire/netsys"
)

// dialTimeout is the server's time for a handshake, and as much again to reach it.
const dialTimeout = 2 * handshakeTimeout

// ClientConfig configures [Dial]. The zero value trusts the system's certificate authorities.
type ClientConfig struct {
	// Fingerprint pins the server's certificate by its SHA-256 hash, in hexadecimal of either case,
	// with or without colons. If it is empty, the certificate's chain and name are verified.
	Fingerprint string
	// RootCAs, if set, takes the place of the system's authorities.
	RootCAs *x509.CertPool
	// NoUDP keeps the datagrams on the WebSocket.
	NoUDP bool
	// Conditions impairs both directions of the UDP lane, and Seed seeds its choices.
	Conditions netsys.Conditions
	Seed       uint64
	// Conn and Socket, if set, are used instead of a new TCP connection and a new UDP socket. They are
	// closed with the connection, or when Dial fails.
	Conn   net.Conn
	Socket net.PacketConn
}

// Dial connects to the server at a URL such as "wss://example.com:4434". A URL without a path gets
// the usual one. "ws://" is for a listener without TLS. ctx bounds only the connecting. An error is
// a [*netsys.Disconnect].
//
// It uses no HTTP proxy: to pass one, dial it yourself and set Conn.
//
// The server sees the connection at the first stream byte, which must be sent within five seconds.
// The datagrams move to UDP a few round trips later, if it works.
func Dial(ctx context.Context, address string, config ClientConfig) (*Conn, error) {
	d := &dialer{ClientConfig: config}
	ws, err := d.handshake(ctx, address)
	if err != nil {
		d.closeUnused()
		return nil, err
	}
	c := newConn(ws, d.tcp, defaults.MaxBacklog)
	d.Conn = nil
	c.mu.Lock()
	defer c.mu.Unlock()
	if !d.NoUDP {
		c.side.onOffer = func(o offer) *lane.Lane { return d.openLane(o, &c.inbox) }
		c.add(laneRequestRecord, []byte{byte(sframe.GCM), byte(sframe.CTRWithHMAC)})
	}
	c.addPing(0)
	c.flush()
	go c.run(d.closeUnused)
	return c, nil
}

// dialer owns the caller's sockets until a connection or a lane does.
type dialer struct {
	ClientConfig
	tcp *tcpSocket
}

func (d *dialer) closeUnused() {
	if d.Conn != nil {
		_ = d.Conn.Close()
	}
	if d.Socket != nil {
		_ = d.Socket.Close()
	}
}

func (d *dialer) handshake(ctx context.Context, address string) (*websocket.Conn, error) {
	target, err := d.parse(address)
	if err != nil {
		return nil, err
	}
	secure, err := trust.ClientTLS(d.Fingerprint, d.RootCAs)
	if err != nil {
		return nil, err
	}
	secure.MinVersion = tls.VersionTLS12 // a proxy may have no more
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if d.Conn == nil {
		port := cmp.Or(target.Port(), map[string]string{"ws": "80", "wss": "443"}[target.Scheme])
		d.Conn, err = new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(target.Hostname(), port))
		if err != nil {
			return nil, explainDialError(address, err)
		}
	}
	d.tcp = newTCPSocket(d.Conn)
	transport := &http.Transport{
		TLSClientConfig: secure, DialContext: func(context.Context, string, string) (net.Conn, error) { return d.tcp, nil },
	}
	client := &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	ws, response, err := websocket.Dial(ctx, target.String(), &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // Dial does
	if err != nil {
		return nil, explainHandshakeError(address, response, err)
	}
	return ws, nil
}

func (d *dialer) parse(address string) (*url.URL, error) {
	if err := d.Conditions.Validate(); err != nil {
		return nil, contract.Disconnectf(netsys.LinkFailed, "simulated conditions: %v", err)
	}
	target, err := url.Parse(address)
	switch {
	case err != nil || target.Scheme != "wss" && target.Scheme != "ws" || target.Host == "":
		return nil, contract.Disconnectf(netsys.LinkFailed, "%.200q is not a WebSocket URL: give one such as wss://localhost:4434", address)
	case target.Scheme == "ws" && (d.Fingerprint != "" || d.RootCAs != nil):
		return nil, contract.Disconnectf(netsys.Untrusted, "%.200q has no certificate to verify: use wss://", address)
	case target.Path == "" || target.Path == "/":
		target.Path = path
	}
	return target, nil
}

// openLane returns nil if there can be no lane, and the datagrams then stay on the WebSocket.
func (d *dialer) openLane(o offer, inbox *queue.Inbox) *lane.Lane {
	remote, err := netip.ParseAddrPort(d.tcp.RemoteAddr().String())
	if err != nil {
		return nil
	}
	remote = netip.AddrPortFrom(remote.Addr().Unmap(), cmp.Or(o.port, remote.Port()))
	socket := d.Socket
	if socket == nil {
		// The address of the TCP connection has the right family, and is on loopback if the server is.
		local, _ := netip.ParseAddrPort(d.tcp.LocalAddr().String())
		socket, err = net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(local.Addr(), 0)))
		if err != nil {
			return nil
		}
	}
	if d.Conditions != (netsys.Conditions{}) {
		socket = impair.NewSocket(socket, d.Conditions, d.Seed)
	}
	d.Socket = nil
	return lane.Connect(socket, remote, o.Keys, inbox)
}

func explainDialError(address string, err error) error {
	if e, ok := errors.AsType[net.Error](err); ok && e.Timeout() {
		return contract.Disconnectf(netsys.TimedOut, "no answer from %s: check the address, that the server runs, and that TCP reaches it", address)
	}
	return contract.Disconnectf(netsys.LinkFailed, "cannot reach %s: %.300q", address, err)
}

func explainHandshakeError(address string, response *http.Response, err error) error {
	if why, ok := trust.Untrusted(err); ok {
		return why
	}
	switch {
	case response != nil && response.StatusCode >= http.StatusInternalServerError:
		return contract.Disconnectf(netsys.LinkFailed, "%s answered with the status %d: a proxy may not reach the server", address, response.StatusCode)
	case response != nil:
		return contract.Disconnectf(netsys.WrongVersion, "%s answered with the status %d, and not with a game's WebSocket: check the address, "+
			"that the scheme is wss if the server has TLS, and that the path leads to %s", address, response.StatusCode, path)
	case errors.Is(err, http.ErrSchemeMismatch):
		return contract.Disconnectf(netsys.Untrusted, "%s has no TLS: connect to the proxy in front of it", address)
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return contract.Disconnectf(netsys.Full, "%s closed the connection at once: it is full or closing, or has too many from this address; try again later", address)
	default:
		return explainDialError(address, err)
	}
}

package quicnet

import (
	"cmp"
	"context"
	"crypto/x509"
	"net"
	"slices"

	"github.com/quic-go/quic-go"

	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/transport/offload"
	"github.com/tickwire/tickwire/netsys"
)

// ClientConfig configures [Dial]. The zero value trusts the system's certificate authorities.
type ClientConfig struct {
	// Fingerprint pins the server's certificate by its SHA-256 hash, in hexadecimal of either case,
	// with or without colons. If it is empty, the certificate's chain and name are verified.
	Fingerprint string
	// RootCAs, if set, takes the place of the system's authorities.
	RootCAs *x509.CertPool
	// Conditions impairs both directions beneath QUIC, and Seed seeds its choices.
	Conditions netsys.Conditions
	Seed       uint64
	// Socket, if set, is used instead of a new UDP socket. It is closed with the connection, or
	// when Dial fails.
	Socket net.PacketConn
}

// Dial connects to the server at addr, a host and a port. ctx bounds only the connecting.
// An error is a [*netsys.Disconnect].
//
// The server sees the connection at the first stream byte, which must be sent within five seconds.
func Dial(ctx context.Context, addr string, c ClientConfig) (_ *Conn, err error) {
	transport := &quic.Transport{Conn: muteBufferWarning(c.Socket)}
	defer func() {
		if err != nil && transport.Conn != nil {
			_ = closeTransport(transport) // the first error is the one to report
		}
	}()
	if err := c.Conditions.Validate(); err != nil {
		return nil, disconnect(netsys.LinkFailed, "simulated conditions: %v", err)
	}
	tlsConfig, err := clientTLS(c)
	if err != nil {
		return nil, err
	}
	host, remote, err := resolve(ctx, addr)
	if err != nil {
		return nil, disconnect(netsys.LinkFailed, "cannot find %q: %v; give a host and a port, as in localhost:4433", addr, err)
	}
	tlsConfig.ServerName = host
	if transport.Conn == nil {
		transport.Conn, err = socketTo(remote)
		if err != nil {
			return nil, disconnect(netsys.LinkFailed, "cannot open a UDP socket: %v", err)
		}
	}
	if c.Conditions != (netsys.Conditions{}) {
		transport.Conn = muteBufferWarning(newImpairedSocket(transport.Conn, c.Conditions, c.Seed))
	}
	transport.Conn = withOffload(transport.Conn, offload.ForClient)
	raw, err := transport.Dial(ctx, remote, tlsConfig, newQUICConfig(-1))
	if err != nil {
		return nil, dialToDisconnect(ctx, addr, err)
	}
	s, err := openSession(raw)
	if err != nil {
		return nil, err
	}
	conn := newConn(s, defaults.MaxBacklog, newSharedWriter())
	go conn.run(func() { _ = closeTransport(transport) })
	return conn, nil
}

func openSession(raw *quic.Conn) (session, error) {
	if !raw.ConnectionState().SupportsDatagrams.Remote {
		closeQUIC(raw, codeProtocol, "QUIC datagrams are required")
		return nil, disconnect(netsys.LinkFailed, "the server does not support QUIC datagrams")
	}
	stream, err := raw.OpenStream()
	if err != nil {
		closeQUIC(raw, codeProtocol, "a stream is required")
		return nil, toDisconnect(err)
	}
	return newRawSession(raw, stream), nil
}

// resolve prefers IPv4, as the standard library does. No host, or a wildcard, means this machine.
func resolve(ctx context.Context, addr string) (host string, _ *net.UDPAddr, _ error) {
	host, service, err := net.SplitHostPort(addr)
	if err != nil {
		return "", nil, err
	}
	if net.ParseIP(cmp.Or(host, "::")).IsUnspecified() {
		host = "127.0.0.1"
	}
	port, err := net.DefaultResolver.LookupPort(ctx, "udp", service)
	if err != nil {
		return "", nil, err
	}
	if port == 0 {
		return "", nil, &net.AddrError{Err: "missing port in address", Addr: addr}
	}
	ips, err := net.DefaultResolver.LookupIPAddr(ctx, host)
	if err != nil {
		return "", nil, err
	}
	ip := ips[max(0, slices.IndexFunc(ips, func(a net.IPAddr) bool { return a.IP.To4() != nil }))]
	return host, &net.UDPAddr{IP: ip.IP, Zone: ip.Zone, Port: port}, nil
}

// socketTo opens a socket of the remote's family, bound to loopback if the remote is on loopback.
func socketTo(remote *net.UDPAddr) (net.PacketConn, error) {
	network, local := "udp6", net.IPv6loopback
	if remote.IP.To4() != nil {
		network, local = "udp4", net.IPv4(127, 0, 0, 1)
	}
	if !remote.IP.IsLoopback() {
		local = nil
	}
	socket, err := net.ListenUDP(network, &net.UDPAddr{IP: local})
	if err != nil {
		return nil, err
	}
	return muteBufferWarning(socket), nil
}

package quicnet

import (
	"cmp"
	"context"
	"crypto/x509"
	"net"
	"slices"

	"github.com/quic-go/quic-go"

	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/internal/transport/trust"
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

// Dial connects to the server at addr, a host and a port. If the host has several addresses, they are
// tried in turn, 300 ms apart, until one answers. ctx bounds only the connecting.
// An error is a [*netsys.Disconnect].
//
// The server sees the connection at the first stream byte, which must be sent within five seconds.
func Dial(ctx context.Context, addr string, c ClientConfig) (_ *Conn, err error) {
	d := &dialer{config: c}
	defer func() {
		if err != nil {
			d.close()
		}
	}()
	if err := c.Conditions.Validate(); err != nil {
		return nil, contract.Disconnectf(netsys.LinkFailed, "simulated conditions: %v", err)
	}
	d.tls, err = trust.ClientTLS(c.Fingerprint, c.RootCAs)
	if err != nil {
		return nil, err
	}
	host, remotes, err := resolve(ctx, addr)
	if err != nil {
		return nil, contract.Disconnectf(netsys.LinkFailed, "cannot find %q: %v; give a host and a port, as in localhost:4433", addr, err)
	}
	d.tls.ServerName, d.tls.NextProtos = host, []string{alpn}
	raw, err := d.race(ctx, addr, remotes)
	if err != nil {
		return nil, err
	}
	s, err := openSession(raw)
	if err != nil {
		return nil, err
	}
	conn := newConn(s, defaults.MaxBacklog, newSharedWriter())
	go conn.run(d.close)
	return conn, nil
}

func openSession(raw *quic.Conn) (session, error) {
	if !raw.ConnectionState().SupportsDatagrams.Remote {
		closeQUIC(raw, codeProtocol, "QUIC datagrams are required")
		return nil, contract.Disconnectf(netsys.LinkFailed, "the server does not support QUIC datagrams")
	}
	stream, err := raw.OpenStream()
	if err != nil {
		closeQUIC(raw, codeProtocol, "a stream is required")
		return nil, toDisconnect(err)
	}
	return newRawSession(raw, stream), nil
}

// resolve returns the addresses to try. No host, or a wildcard, means this machine.
func resolve(ctx context.Context, addr string) (host string, _ []*net.UDPAddr, _ error) {
	host, service, err := net.SplitHostPort(addr)
	if err != nil {
		return "", nil, err
	}
	port, err := net.DefaultResolver.LookupPort(ctx, "udp", service)
	if err != nil {
		return "", nil, err
	}
	if port == 0 {
		return "", nil, &net.AddrError{Err: "missing port in address", Addr: addr}
	}
	if net.ParseIP(cmp.Or(host, "::")).IsUnspecified() {
		return "127.0.0.1", []*net.UDPAddr{{IP: net.IPv4(127, 0, 0, 1), Port: port}, {IP: net.IPv6loopback, Port: port}}, nil
	}
	ips, err := net.DefaultResolver.LookupIPAddr(ctx, host)
	return host, alternateFamilies(ips, port), err
}

// alternateFamilies starts with IPv4, as the standard library does for UDP.
func alternateFamilies(ips []net.IPAddr, port int) (remotes []*net.UDPAddr) {
	for v4 := true; len(ips) > 0 && len(remotes) < maxDialAddresses; v4 = !v4 {
		i := max(0, slices.IndexFunc(ips, func(a net.IPAddr) bool { return (a.IP.To4() != nil) == v4 }))
		remotes = append(remotes, &net.UDPAddr{IP: ips[i].IP, Zone: ips[i].Zone, Port: port})
		ips = slices.Delete(ips, i, i+1)
	}
	return remotes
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

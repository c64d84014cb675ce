package quicnet

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"syscall"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"

	"github.com/tickwire/tickwire/internal/base/defaults"
	"github.com/tickwire/tickwire/internal/transport/offload"
)

// ServerConfig configures [Listen]. A zero field takes its default.
type ServerConfig struct {
	// Certificate is the server's. The default is a fresh self-signed one, which clients pin by
	// [Listener.Fingerprint]. Browsers accept it by that hash for 13 days.
	Certificate *tls.Certificate
	// MaxConns bounds the connections, with those in a handshake. Past it, clients are refused with
	// the reason Full. The default is 4,096.
	MaxConns int
	// MaxHandshakes bounds the handshakes in progress, likewise. From a quarter of it, a client must
	// first prove its address, at the cost of a round trip. The default is 1,024.
	MaxHandshakes int
	// MaxBacklog bounds the stream bytes that wait for one peer. Past it, Send fails with the reason
	// TooSlow. The default is 8 MiB.
	MaxBacklog int
	// WebOrigins lets pages of these origins, such as "https://play.example.com", join over WebTransport
	// on the same port. "*" stands for any. With none, the default, the server does not speak HTTP/3.
	WebOrigins []string
	// Socket, if set, is used instead of the address. It is closed with the listener.
	Socket net.PacketConn
}

// Listen starts a server on addr, a UDP address such as ":4433".
func Listen(addr string, c ServerConfig) (*Listener, error) {
	if err := c.fill(); err != nil {
		return nil, err
	}
	socket, err := c.socket(addr)
	if err != nil {
		return nil, err
	}
	l := &Listener{
		fingerprint: fingerprint(c.Certificate.Certificate[0]),
		pinnedUntil: pinnedUntil(c.Certificate.Certificate[0]),
		webOrigins:  c.WebOrigins,
		maxBacklog:  c.MaxBacklog,
		courier:     newCourier(),
		admission:   admission{maxConns: c.MaxConns, maxHandshakes: c.MaxHandshakes},
	}
	l.transport = &quic.Transport{
		Conn: accelerate(quieten(socket), offload.ForServer), ConnContext: l.admit, VerifySourceAddress: l.admission.underLoad,
	}
	protocols, config := c.protocols()
	l.mu.Lock() // a client that is already knocking must wait until the listener is whole
	l.quic, err = l.transport.Listen(&tls.Config{
		Certificates: []tls.Certificate{*c.Certificate},
		NextProtos:   protocols,
		MinVersion:   tls.VersionTLS13,
	}, config)
	l.open, l.stop = context.WithCancel(context.Background())
	l.mu.Unlock()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot listen on %s: %w", socket.LocalAddr(), err), closeTransport(l.transport))
	}
	l.workers.Go(l.acceptAll)
	return l, nil
}

// fill checks the configuration and puts in its defaults.
func (c *ServerConfig) fill() (err error) {
	if min(c.MaxConns, c.MaxHandshakes, c.MaxBacklog) < 0 {
		return fmt.Errorf("a limit is negative (MaxConns %d, MaxHandshakes %d, MaxBacklog %d): use 0 for the default",
			c.MaxConns, c.MaxHandshakes, c.MaxBacklog)
	}
	c.MaxConns = cmp.Or(c.MaxConns, defaults.MaxConns)
	c.MaxHandshakes = cmp.Or(c.MaxHandshakes, defaults.MaxHandshakes)
	c.MaxBacklog = cmp.Or(c.MaxBacklog, defaults.MaxBacklog)
	if c.WebOrigins, err = cleanOrigins(c.WebOrigins); err != nil {
		return err
	}
	if c.Certificate == nil {
		if c.Certificate, err = selfSigned(); err != nil {
			return fmt.Errorf("cannot make a certificate: %w", err)
		}
	}
	if len(c.Certificate.Certificate) == 0 || c.Certificate.PrivateKey == nil {
		return errors.New("the certificate lacks its chain or its key: load both with tls.LoadX509KeyPair")
	}
	return nil
}

// protocols returns the ALPNs on offer, and a configuration that suits them all.
func (c *ServerConfig) protocols() ([]string, *quic.Config) {
	if len(c.WebOrigins) == 0 {
		return []string{alpn}, newQUICConfig(1)
	}
	config := newQUICConfig(webStreams)
	config.MaxIncomingUniStreams, config.EnableStreamResetPartialDelivery = webUniStreams, true
	return []string{alpn, http3.NextProtoH3}, config
}

func (c *ServerConfig) socket(addr string) (net.PacketConn, error) {
	if c.Socket != nil {
		return c.Socket, nil
	}
	socket, err := net.ListenPacket("udp", addr)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("cannot listen on %s: %w; stop what uses that UDP port, or choose another", addr, syscall.EADDRINUSE)
	}
	if e, ok := errors.AsType[*net.OpError](err); ok {
		return nil, fmt.Errorf("cannot listen on %q: %w; give a local address and a port, as in :4433", addr, e.Err)
	}
	return socket, err
}

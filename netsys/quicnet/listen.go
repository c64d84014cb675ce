package quicnet

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"

	"github.com/tickwire/tickwire/internal/transport/admission"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/internal/transport/offload"
	"github.com/tickwire/tickwire/internal/transport/trust"
)

// ServerConfig configures [Listen]. A zero field takes its default.
type ServerConfig struct {
	// Certificate is the server's. The default is a fresh self-signed one, which clients pin by
	// [Listener.Fingerprint]. Browsers accept it by that hash for 13 days.
	Certificate *tls.Certificate
	// GetCertificate, if set, is asked at each handshake, so the certificate can change while connections
	// go on. It must be quick, and safe for any goroutine. If it returns nil, the last certificate
	// stays in use, which at first is Certificate.
	GetCertificate func() *tls.Certificate
	// MaxConns bounds the connections, including those in a handshake. Past it, clients are refused with
	// the reason Full. The default is 4,096.
	MaxConns int
	// MaxHandshakes bounds the handshakes in progress. Past it, clients are refused with the reason
	// Full. From a quarter of the limit, a client must first prove its address, at the cost of a
	// round trip. The default is 1,024.
	MaxHandshakes int
	// MaxAddressPending bounds one address's connections that the server has not answered, from the
	// handshake to the first Send, which is the engine's welcome. Past it, that address is refused with
	// the reason Full. An IPv6 /64 counts as one address. The default is 512: keep it well below
	// MaxConns and MaxHandshakes.
	MaxAddressPending int
	// MaxAddressDials bounds one address's new connections in a minute, which may all come at once.
	// Past it, that address is refused with the reason Full. The default is 4,096.
	MaxAddressDials int
	// MaxBacklog bounds the stream bytes that wait for one peer. Past it, Send fails with the reason
	// TooSlow. The default is 8 MiB.
	MaxBacklog int
	// WebOrigins lets pages of these origins, such as "https://play.example.com", join over WebTransport
	// on the same port. "*" stands for any. With none, the default, the server does not speak HTTP/3.
	WebOrigins []string
	// ResetSecret is at least 32 secret bytes that outlive the process. With them, a server that restarts
	// on the same host and address ends its old clients' connections at once, with the reason LinkFailed.
	// The default is the private key of Certificate, whatever GetCertificate returns. With neither, the
	// clients time out.
	ResetSecret []byte
	// Socket, if set, is used instead of the address. It is closed with the listener.
	Socket net.PacketConn
}

// Listen starts a server on addr, a UDP address such as ":4433".
func Listen(addr string, c ServerConfig) (*Listener, error) {
	limits := admission.Limits{
		MaxConns: c.MaxConns, MaxHandshakes: c.MaxHandshakes, MaxBacklog: c.MaxBacklog,
		MaxAddressPending: c.MaxAddressPending, MaxAddressDials: c.MaxAddressDials,
	}
	if err := limits.ApplyDefaults(); err != nil {
		return nil, err
	}
	if err := c.clean(); err != nil {
		return nil, err
	}
	certificates, err := trust.NewSource(c.Certificate, c.GetCertificate)
	if err != nil {
		return nil, err
	}
	socket, err := c.socket(addr)
	if err != nil {
		return nil, err
	}
	l := &Listener{
		certificates: certificates,
		webOrigins:   c.WebOrigins,
		maxBacklog:   limits.MaxBacklog,
		writer:       newSharedWriter(),
		gate:         admission.New(limits),
	}
	l.transport = &quic.Transport{
		Conn: withOffload(muteBufferWarning(socket), offload.ForServer), ConnContext: l.admit,
		// A Retry is asked for early, so that forged addresses can fill only a quarter of any limit.
		VerifySourceAddress: l.gate.PastQuarter,
	}
	if err := enableResets(l.transport, c.resetSecret()); err != nil {
		return nil, errors.Join(err, l.transport.Conn.Close())
	}
	protocols, config := c.protocols()
	l.mu.Lock() // admit may run at once, and must wait until l.quic and l.open are set
	l.quic, err = l.transport.Listen(certificates.ServerTLS(protocols...), config)
	l.open, l.stop = context.WithCancel(context.Background())
	l.mu.Unlock()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot listen on %s: %w", socket.LocalAddr(), err), closeTransport(l.transport))
	}
	l.workers.Go(l.acceptAll)
	return l, nil
}

// clean checks the secret, and puts the origins as browsers write them.
func (c *ServerConfig) clean() error {
	if n := len(c.ResetSecret); n > 0 && n < minResetSecret {
		return fmt.Errorf("ResetSecret has %d bytes and needs at least %d: make one with openssl rand -hex 32", n, minResetSecret)
	}
	origins, err := trust.CleanOrigins(c.WebOrigins)
	if err != nil {
		return err
	}
	c.WebOrigins = origins
	return nil
}

// protocols returns the ALPNs on offer, and a configuration that suits them all.
func (c *ServerConfig) protocols() ([]string, *quic.Config) {
	if len(c.WebOrigins) == 0 {
		return []string{alpn}, newQUICConfig(1)
	}
	config := newQUICConfig(webStreams)
	config.MaxIncomingUniStreams, config.EnableStreamResetPartialDelivery = webUniStreams, true
	config.Tracer = newWebInbox
	return []string{alpn, http3.NextProtoH3}, config
}

func (c *ServerConfig) socket(addr string) (net.PacketConn, error) {
	if c.Socket != nil {
		return c.Socket, nil
	}
	socket, err := net.ListenPacket("udp", addr)
	if err != nil {
		return nil, contract.ListenError("udp", addr, err)
	}
	return socket, nil
}

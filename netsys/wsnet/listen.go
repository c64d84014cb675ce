package wsnet

import (
	"crypto/tls"
	"errors"
	"net"

	"github.com/tickwire/tickwire/internal/transport/admission"
	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/internal/transport/trust"
)

// portTries is how often a port that the system has chosen for TCP may turn out to be taken for UDP.
const portTries = 16

// ServerConfig configures [Listen]. A zero field takes its default. The limits and their defaults are
// those of quicnet.ServerConfig, and count this listener's connections alone.
type ServerConfig struct {
	// Certificate is the server's. The default is a fresh self-signed one, which clients pin by
	// [Listener.Fingerprint]. A browser cannot pin here: it needs a certificate that it trusts.
	Certificate *tls.Certificate
	// GetCertificate, if set, is asked at each handshake, so that the certificate can change while the server runs.
	GetCertificate func() *tls.Certificate
	// Plain leaves TLS to a proxy in front. Tokens and the lane's keys then cross the way from the proxy
	// in the clear, and the limits for one address apply to the proxy's.
	Plain bool
	// NoUDP keeps the datagrams on the WebSocket. Otherwise the lane listens on the same port number.
	NoUDP bool

	// MaxConns bounds the connections, including those in a handshake, and MaxHandshakes those alone.
	// Past either, a new one is closed at once.
	MaxConns, MaxHandshakes int
	// MaxAddressPending bounds one address's connections that the server has not answered, and
	// MaxAddressDials its new connections in a minute.
	MaxAddressPending, MaxAddressDials int
	// MaxBacklog bounds the stream bytes that wait for one peer. Past it, Send fails with the reason TooSlow.
	MaxBacklog int
	// WebOrigins lets pages of these origins, such as "https://play.example.com", join. "*" stands for any.
	WebOrigins []string

	// Listener and Socket, if set, are used instead of the address. They are closed with the listener.
	Listener net.Listener
	Socket   net.PacketConn
}

// Listen starts a server on addr, a TCP address such as ":4434".
func Listen(addr string, c ServerConfig) (*Listener, error) {
	limits := admission.Limits{
		MaxConns: c.MaxConns, MaxHandshakes: c.MaxHandshakes, MaxBacklog: c.MaxBacklog,
		MaxAddressPending: c.MaxAddressPending, MaxAddressDials: c.MaxAddressDials,
	}
	origins, err := trust.CleanOrigins(c.WebOrigins)
	if err := errors.Join(err, limits.ApplyDefaults()); err != nil {
		return nil, err
	}
	var certificates *trust.Source
	if !c.Plain {
		certificates, err = trust.NewSource(c.Certificate, c.GetCertificate)
		if err != nil {
			return nil, err
		}
	}
	if err := c.bind(addr); err != nil {
		return nil, err
	}
	return newListener(&c, certificates, limits, origins), nil
}

// bind opens whichever of Listener and Socket is needed and not given.
func (c *ServerConfig) bind(addr string) error {
	_, port, _ := net.SplitHostPort(addr)
	for try := 1; ; try++ {
		tcp, err := c.Listener, error(nil)
		if tcp == nil {
			tcp, err = net.Listen("tcp", addr)
		}
		if err != nil {
			return contract.ListenError("tcp", addr, err)
		}
		if c.Socket == nil && !c.NoUDP {
			c.Socket, err = net.ListenPacket("udp", tcp.Addr().String())
		}
		if err == nil {
			c.Listener = tcp
			return nil
		}
		_ = tcp.Close()
		if port != "0" || c.Listener != nil || try == portTries {
			return contract.ListenError("udp", tcp.Addr().String(), err)
		}
	}
}

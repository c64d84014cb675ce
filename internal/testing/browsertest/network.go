package browsertest

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/transport/trust"
)

// Certificate returns a new self-signed certificate. A browser trusts it if [New] is given its Leaf.
func Certificate(t testing.TB) *tls.Certificate {
	certificate, err := trust.SelfSigned()
	require.NoError(t, err)
	certificate.Leaf, err = x509.ParseCertificate(certificate.Certificate[0])
	require.NoError(t, err)
	return certificate
}

// SilentUDP returns an address that takes packets and never answers, as when a firewall drops UDP.
func SilentUDP(t testing.TB) *net.UDPAddr {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, socket.Close()) })
	return socket.LocalAddr().(*net.UDPAddr)
}

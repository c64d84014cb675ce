// Package certstest makes certificate files for tests.
package certstest

import (
	"crypto/x509"
	"encoding/pem"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/transport/trust"
	"github.com/tickwire/tickwire/match/internal/certs"
)

// New returns a fresh certificate for localhost, which is its own authority, and its fingerprint.
func New(t *testing.T) (_ certs.PEM, fingerprint string) {
	t.Helper()
	c, err := trust.SelfSigned()
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(c.PrivateKey)
	require.NoError(t, err)
	return certs.PEM{
		Chain: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate[0]})),
		Key:   string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	}, trust.Fingerprint(c.Certificate[0])
}

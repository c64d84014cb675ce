package quicnet

import (
	"crypto/hkdf"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/quic-go/quic-go"
)

const (
	// minResetSecret keeps the secret from being searched for with a token that a client was given.
	// Listen refuses a shorter one.
	minResetSecret = 32
	// resettableIDLength makes a client's shortest datagram a packet of over 42 bytes. quic-go answers
	// no shorter packet with a reset, so with its usual 4 bytes an idle client would never get one.
	resettableIDLength = 17
)

// resetSecret returns a secret that outlives the process, or nil. quic-go takes one key for a
// transport's life, so the secret cannot follow GetCertificate.
func (c *ServerConfig) resetSecret() []byte {
	if len(c.ResetSecret) > 0 || c.Certificate == nil {
		return c.ResetSecret
	}
	key, _ := x509.MarshalPKCS8PrivateKey(c.Certificate.PrivateKey) // a key kept in hardware gives none
	return key
}

// enableResets lets a transport end the connections of an earlier process, by stateless resets (RFC 9000, 10.3).
func enableResets(t *quic.Transport, secret []byte) error {
	if len(secret) == 0 {
		return nil
	}
	// Servers often share a secret. If they shared the key, each would hand out the resets of the others'
	// live connections to anyone who saw a packet.
	host, _ := os.Hostname()
	key, err := hkdf.Key(sha256.New, secret, nil, fmt.Sprintf("tickwire stateless reset %q %s", host, t.Conn.LocalAddr()), len(quic.StatelessResetKey{}))
	if err != nil {
		return fmt.Errorf("cannot derive the key for stateless resets: %w", err)
	}
	t.StatelessResetKey, t.ConnectionIDLength = (*quic.StatelessResetKey)(key), resettableIDLength
	return nil
}

// Package trust holds what the transports share of TLS: certificates, pins, and the origins of pages.
package trust

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"errors"
	"net"
	"slices"
	"time"
)

const (
	// maxPinnedLife is the longest validity of a certificate that a browser accepts by its hash.
	maxPinnedLife = 14 * 24 * time.Hour
	// selfSignedLife keeps a certificate within maxPinnedLife. Once it expires, browsers refuse it.
	selfSignedLife = 13 * 24 * time.Hour
	// clockSkew backdates a certificate for clients whose clocks are behind.
	clockSkew = time.Hour
	// maxReplaced bounds the earlier certificates in a renewed one's chain, so that a handshake stays
	// within what QUIC may send to an unproven address. The first and the latest are kept; a pin of
	// any other is refused.
	maxReplaced = 4
)

// SelfSigned makes a certificate for localhost, which browsers accept by its hash for 13 days.
func SelfSigned() (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	return sign(key)
}

// Renew returns a self-signed certificate with the key of old and new dates. Its chain carries the
// certificates that it replaces, by which a client that pinned one of them still knows the server.
func Renew(old *tls.Certificate) (*tls.Certificate, error) {
	key, ok := old.PrivateKey.(crypto.Signer)
	if !ok {
		return nil, errors.New("the certificate's key cannot sign")
	}
	renewed, err := sign(key)
	if err != nil {
		return nil, err
	}
	replaced := old.Certificate
	if n := len(replaced); n > maxReplaced {
		replaced = slices.Concat(replaced[:maxReplaced-1], replaced[n-1:])
	}
	renewed.Certificate = append(renewed.Certificate, replaced...)
	return renewed, nil
}

func sign(key crypto.Signer) (*tls.Certificate, error) {
	now := time.Now()
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "tickwire"},
		NotBefore:   now.Add(-clockSkew),
		NotAfter:    now.Add(selfSignedLife),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, nil
}

// Fingerprint returns the SHA-256 hash of a certificate, in hexadecimal.
func Fingerprint(der []byte) string {
	sum := sha256.Sum256(der)
	return hex.EncodeToString(sum[:])
}

// PinnedUntil returns the expiry of a certificate that browsers accept by its hash, or else the zero time.
func PinnedUntil(der []byte) time.Time {
	c, err := x509.ParseCertificate(der)
	if err != nil || c.PublicKeyAlgorithm != x509.ECDSA || c.NotAfter.Sub(c.NotBefore) > maxPinnedLife {
		return time.Time{}
	}
	return c.NotAfter
}

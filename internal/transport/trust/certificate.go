// Package trust holds what the transports share of TLS: certificates, pins, and the origins of pages.
package trust

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"net"
	"time"
)

const (
	// maxPinnedLife is the longest validity of a certificate that a browser accepts by its hash.
	maxPinnedLife = 14 * 24 * time.Hour
	// selfSignedLife keeps a certificate within maxPinnedLife. Once it expires, browsers refuse it.
	selfSignedLife = 13 * 24 * time.Hour
	// clockSkew backdates a certificate for clients whose clocks are behind.
	clockSkew = time.Hour
)

// SelfSigned makes a certificate for localhost, which browsers accept by its hash for 13 days.
func SelfSigned() (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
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

package quicnet

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/tickwire/tickwire/netsys"
)

const (
	// maxPinnedLife is the longest validity of a certificate that a browser accepts by its hash.
	maxPinnedLife = 14 * 24 * time.Hour
	// selfSignedLife keeps a certificate within maxPinnedLife. Once it expires, browsers refuse it.
	selfSignedLife = 13 * 24 * time.Hour
	// clockSkew backdates a certificate for clients whose clocks are behind.
	clockSkew = time.Hour
)

func selfSigned() (*tls.Certificate, error) {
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

func fingerprint(der []byte) string {
	sum := sha256.Sum256(der)
	return hex.EncodeToString(sum[:])
}

// pinnedUntil returns the expiry of a certificate that browsers accept by its hash, or else the zero time.
func pinnedUntil(der []byte) time.Time {
	c, err := x509.ParseCertificate(der)
	if err != nil || c.PublicKeyAlgorithm != x509.ECDSA || c.NotAfter.Sub(c.NotBefore) > maxPinnedLife {
		return time.Time{}
	}
	return c.NotAfter
}

// clientTLS verifies the server by the pin if there is one, and by its chain and name otherwise.
func clientTLS(c ClientConfig) (*tls.Config, error) {
	config := &tls.Config{NextProtos: []string{alpn}, RootCAs: c.RootCAs, MinVersion: tls.VersionTLS13}
	if c.Fingerprint == "" {
		return config, nil
	}
	pin := strings.ToLower(strings.ReplaceAll(strings.TrimSpace(c.Fingerprint), ":", ""))
	if sum, err := hex.DecodeString(pin); err != nil || len(sum) != sha256.Size {
		return nil, disconnect(netsys.Untrusted,
			"the fingerprint %.100q is not 64 hexadecimal digits: copy the one that the server reports", c.Fingerprint)
	}
	config.InsecureSkipVerify = true // the pin takes the place of the chain, the name and the dates
	config.VerifyConnection = func(s tls.ConnectionState) error {
		if got := fingerprint(s.PeerCertificates[0].Raw); got != pin {
			return &tls.CertificateVerificationError{Err: fmt.Errorf("its fingerprint is %s, not %s", got, pin)}
		}
		return nil
	}
	return config, nil
}

package trust

import (
	"crypto/tls"
	"errors"
	"fmt"
	"sync/atomic"
)

// Source gives a listener its certificate, which may change while the listener runs.
// Any goroutine may call its methods.
type Source struct {
	get  func() *tls.Certificate
	last atomic.Pointer[tls.Certificate]
}

// NewSource takes a ServerConfig's Certificate and GetCertificate. With neither, it makes a self-signed certificate.
func NewSource(first *tls.Certificate, get func() *tls.Certificate) (*Source, error) {
	switch {
	case first != nil:
	case get != nil:
		first = get()
	default:
		var err error
		first, err = SelfSigned()
		if err != nil {
			return nil, fmt.Errorf("cannot make a certificate: %w", err)
		}
	}
	if !complete(first) {
		return nil, errors.New("the certificate lacks its chain or its key: load both with tls.LoadX509KeyPair")
	}
	s := &Source{get: get}
	s.last.Store(first)
	return s, nil
}

// Certificate returns what a handshake would use now. That is never nil: an incomplete answer of
// GetCertificate leaves the last complete one in use.
func (s *Source) Certificate() *tls.Certificate {
	if s.get != nil {
		if c := s.get(); complete(c) {
			s.last.Store(c)
			return c
		}
	}
	return s.last.Load()
}

// Fingerprint returns that of the present certificate.
func (s *Source) Fingerprint() string { return Fingerprint(s.Certificate().Certificate[0]) }

// ServerTLS asks the source at each handshake, and offers these ALPNs.
func (s *Source) ServerTLS(protocols ...string) *tls.Config {
	return &tls.Config{
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.Certificate(), nil },
		NextProtos:     protocols,
		MinVersion:     tls.VersionTLS13,
	}
}

func complete(c *tls.Certificate) bool {
	return c != nil && len(c.Certificate) > 0 && c.PrivateKey != nil
}

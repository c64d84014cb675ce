package trust

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tickwire/tickwire/internal/transport/contract"
	"github.com/tickwire/tickwire/netsys"
)

// ClientTLS verifies the server by the pin if there is one, and by its chain and name otherwise.
// It sets no ALPN. An error is a [*netsys.Disconnect].
func ClientTLS(fingerprint string, roots *x509.CertPool) (*tls.Config, error) {
	config := &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS13}
	if fingerprint == "" {
		return config, nil
	}
	pin := strings.ToLower(strings.ReplaceAll(strings.TrimSpace(fingerprint), ":", ""))
	if sum, err := hex.DecodeString(pin); err != nil || len(sum) != sha256.Size {
		return nil, contract.Disconnectf(netsys.Untrusted,
			"the fingerprint %.100q is not 64 hexadecimal digits: copy the one that the server reports", fingerprint)
	}
	config.InsecureSkipVerify = true // the pin takes the place of the chain, the name and the dates
	config.VerifyConnection = func(s tls.ConnectionState) error {
		if !matchesPin(s.PeerCertificates, pin) {
			got := Fingerprint(s.PeerCertificates[0].Raw)
			return &tls.CertificateVerificationError{Err: fmt.Errorf("its fingerprint is %s, not %s", got, pin)}
		}
		return nil
	}
	return config, nil
}

// matchesPin reports whether the server has the key of the pinned certificate. The handshake proves
// only the leaf's key, so a certificate further down the chain counts only if it has that same key.
func matchesPin(chain []*x509.Certificate, pin string) bool {
	return slices.ContainsFunc(chain, func(c *x509.Certificate) bool {
		return Fingerprint(c.Raw) == pin && bytes.Equal(c.RawSubjectPublicKeyInfo, chain[0].RawSubjectPublicKeyInfo)
	})
}

// Untrusted returns the disconnect for a handshake that failed because the client refused the certificate.
func Untrusted(err error) (error, bool) { //nolint:revive // the error is the result, as with errors.AsType
	if e, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return contract.Disconnectf(netsys.Untrusted, "the server's certificate was refused: %.300q; "+
			"pin the fingerprint that the server reports, or trust its authority", e.Err), true
	}
	return nil, false
}

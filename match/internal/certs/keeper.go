// Package certs keeps a running server's certificate current: it reloads one that comes from files,
// and renews one that is self-signed.
package certs

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tickwire/tickwire/internal/transport/trust"
)

// renewBefore is how long before browsers stop accepting a self-signed certificate it is renewed. That
// allows for clients whose clocks are ahead.
const renewBefore = 24 * time.Hour

// PEM is the text of a certificate chain and of its private key.
type PEM struct{ Chain, Key string }

// Keeper holds a certificate. Any goroutine may call [Keeper.Certificate], and one at a time the other methods.
type Keeper struct {
	current atomic.Pointer[tls.Certificate]
	// read is nil for a self-signed certificate.
	read func() (PEM, error)
	// seen is what the last look at the files found, and tried the last that was loaded or refused.
	seen, tried reading
}

// reading is the files' text, or why they could not be read.
type reading struct {
	PEM
	failure string
}

// SelfSigned returns a keeper of a fresh self-signed certificate.
func SelfSigned() (*Keeper, error) {
	certificate, err := trust.SelfSigned()
	if err != nil {
		return nil, fmt.Errorf("cannot make a certificate: %w", err)
	}
	k := &Keeper{}
	k.current.Store(certificate)
	return k, nil
}

// FromFiles returns a keeper of the certificate in first, which read reads again.
func FromFiles(first PEM, read func() (PEM, error)) (*Keeper, error) {
	certificate, err := tls.X509KeyPair([]byte(first.Chain), []byte(first.Key))
	if err != nil {
		return nil, err
	}
	k := &Keeper{read: read, seen: reading{PEM: first}, tried: reading{PEM: first}}
	k.current.Store(&certificate)
	return k, nil
}

// Certificate returns the present certificate.
func (k *Keeper) Certificate() *tls.Certificate { return k.current.Load() }

// IsSelfSigned reports whether the keeper made its certificate itself.
func (k *Keeper) IsSelfSigned() bool { return k.read == nil }

// Poll renews a self-signed certificate that is due, or loads files that have changed. It waits until
// two polls in a row find the same text, since a pair of files is not written in one moment.
// After an error the certificate is the old one. Bad files give their error once.
func (k *Keeper) Poll() (changed bool, err error) {
	if k.IsSelfSigned() {
		return k.renewIfDue()
	}
	before := k.seen
	k.look()
	if k.seen != before || k.seen == k.tried {
		return false, nil
	}
	return k.load()
}

// Reload loads the files now, changed or not. It leaves a self-signed certificate alone.
func (k *Keeper) Reload() (changed bool, err error) {
	if k.IsSelfSigned() {
		return false, nil
	}
	k.look()
	return k.load()
}

func (k *Keeper) look() {
	text, err := k.read()
	k.seen = reading{PEM: text}
	if err != nil {
		k.seen = reading{failure: err.Error()}
	}
}

func (k *Keeper) load() (changed bool, err error) {
	k.tried = k.seen
	if k.seen.failure != "" {
		return false, errors.New(k.seen.failure)
	}
	certificate, err := tls.X509KeyPair([]byte(k.seen.Chain), []byte(k.seen.Key))
	if err != nil {
		return false, err
	}
	// X509KeyPair passes over a block that is cut short, and clients would then lack a link of the chain.
	if begun := strings.Count(k.seen.Chain, "-----BEGIN CERTIFICATE-----"); begun > len(certificate.Certificate) {
		return false, fmt.Errorf("only %d of the chain's %d certificates are whole", len(certificate.Certificate), begun)
	}
	old := k.current.Swap(&certificate)
	return !slices.EqualFunc(old.Certificate, certificate.Certificate, bytes.Equal), nil
}

func (k *Keeper) renewIfDue() (changed bool, err error) {
	old := k.Certificate()
	if time.Until(trust.PinnedUntil(old.Certificate[0])) > renewBefore {
		return false, nil
	}
	renewed, err := trust.Renew(old)
	if err != nil {
		return false, err
	}
	k.current.Store(renewed)
	return true, nil
}

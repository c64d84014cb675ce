package quicnet_test

import (
	"crypto/tls"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/transport/trust"
	"github.com/tickwire/tickwire/netsys"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

// changing returns a configuration whose certificate is whatever the pointer holds, at first a self-signed one.
func changing(t *testing.T) (quicnet.ServerConfig, *atomic.Pointer[tls.Certificate]) {
	first, err := trust.SelfSigned()
	require.NoError(t, err)
	current := &atomic.Pointer[tls.Certificate]{}
	current.Store(first)
	return quicnet.ServerConfig{GetCertificate: current.Load}, current
}

func (w *world) pinning(fingerprint string) quicnet.ClientConfig {
	c := w.from("127.0.0.1")
	c.Fingerprint = fingerprint
	return c
}

func TestANewCertificateServesNewHandshakesAndLeavesConnectionsAlone(t *testing.T) {
	config, current := changing(t)
	next, _ := certificateFor(t, net.IPv4(127, 0, 0, 1))
	inVirtualTime(t, config, func(t *testing.T, w *world) {
		old := w.Fingerprint()
		client, server := w.join(w.pinning(old))
		current.Store(next)
		assert.Same(t, next, w.Certificate())
		w.join(w.pinning(trust.Fingerprint(next.Certificate[0])))
		_, err := w.dial(w.pinning(old))
		requireReason(t, netsys.Untrusted, err)

		require.NoError(t, server.Send([]byte("still here"), nil))
		pass(tick)
		assert.Equal(t, "still here", string(client.ReadStream(nil)))

		for _, incomplete := range []*tls.Certificate{nil, {}, {Certificate: next.Certificate}} {
			current.Store(incomplete)
			w.join(w.pinning(trust.Fingerprint(next.Certificate[0])))
		}
	})
}

func TestAPinOutlivesRenewalsOfItsCertificate(t *testing.T) {
	config, current := changing(t)
	inVirtualTime(t, config, func(t *testing.T, w *world) {
		pins := []string{w.Fingerprint()}
		for range 6 {
			renewed, err := trust.Renew(current.Load())
			require.NoError(t, err)
			current.Store(renewed)
			pins = append(pins, w.Fingerprint())
		}
		for _, kept := range []int{0, 3, 4, 5, 6} {
			w.join(w.pinning(pins[kept]))
		}
		_, err := w.dial(w.pinning(pins[2]))
		requireReason(t, netsys.Untrusted, err)
	})
}

func TestShowingThePinnedCertificateWithoutItsKeyIsUntrusted(t *testing.T) {
	config, current := changing(t)
	pinned, err := trust.SelfSigned()
	require.NoError(t, err)
	current.Load().Certificate = append(current.Load().Certificate, pinned.Certificate[0])
	inVirtualTime(t, config, func(t *testing.T, w *world) {
		_, err := w.dial(w.pinning(trust.Fingerprint(pinned.Certificate[0])))
		requireReason(t, netsys.Untrusted, err)
	})
}

func TestAListenerNeedsACertificateFromTheStart(t *testing.T) {
	_, err := quicnet.Listen("127.0.0.1:0", quicnet.ServerConfig{GetCertificate: func() *tls.Certificate { return nil }})
	assert.ErrorContains(t, err, "lacks its chain or its key")
}

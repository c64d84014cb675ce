package hosting_test

import (
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/testing/browsertest"
	"github.com/tickwire/tickwire/match/internal/certs"
	"github.com/tickwire/tickwire/match/internal/hosting"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/netsys/quicnet"
	"github.com/tickwire/tickwire/netsys/wsnet"
)

// startOverdue starts a host whose self-signed certificate was made in virtual time, and so expired long ago.
func startOverdue(t *testing.T, c hosting.Config) *hosting.Host {
	var err error
	synctest.Test(t, func(*testing.T) { c.Certificate, err = certs.SelfSigned() })
	require.NoError(t, err)
	c.Addr, c.WebSocket.Addr, c.Server.Logger = "127.0.0.1:0", "127.0.0.1:0", slog.New(slog.DiscardHandler)
	h, err := hosting.Start(t.Context(), testgame.New().Game, c)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, h.Close()) })
	return h
}

func TestAfterARenewalTheOldPinAndThePageBothGetIn(t *testing.T) {
	renewed := make(chan string, 1)
	h := startOverdue(t, hosting.Config{
		HTTPAddr: "127.0.0.1:0", Server: tickwire.ServerConfig{Spectators: true},
		OnCertificate: func(h *hosting.Site) { renewed <- h.Addresses().Fingerprint },
	})
	before := h.Addresses()
	var running sync.WaitGroup
	running.Go(func() { _, _ = h.Run(t.Context(), func(int) {}) })
	t.Cleanup(running.Wait)
	select {
	case fingerprint := <-renewed:
		assert.NotEqual(t, before.Fingerprint, fingerprint)
	case <-time.After(time.Minute):
		t.Fatal("the certificate was not renewed")
	}

	overQUIC, err := quicnet.Dial(t.Context(), before.Addr, quicnet.ClientConfig{Fingerprint: before.Fingerprint})
	require.NoError(t, err)
	overQUIC.Close()
	overWebSocket, err := wsnet.Dial(t.Context(), "wss://"+before.WebSocketAddr, wsnet.ClientConfig{Fingerprint: before.Fingerprint})
	require.NoError(t, err)
	overWebSocket.Close()

	p := browsertest.New(t)
	p.Do(chromedp.Navigate("http://" + before.HTTPAddr))
	p.Await(`document.getElementById("role").innerText === "watching"`)
	assert.Empty(t, p.Problems())
}

func TestAServerThatAdmitsNoPagesKeepsItsFingerprint(t *testing.T) {
	h := startOverdue(t, hosting.Config{Server: tickwire.ServerConfig{Ticks: 45}})
	before := h.Addresses()
	_, err := h.Run(t.Context(), func(int) {})
	require.NoError(t, err)
	assert.Equal(t, before, h.Addresses())
}

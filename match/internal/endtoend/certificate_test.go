//go:build linux

package endtoend_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/match/internal/certs"
	"github.com/tickwire/tickwire/match/internal/certs/certstest"
)

type certificateFiles struct{ chain, key string }

func newCertificateFiles(t *testing.T) certificateFiles {
	dir := t.TempDir()
	return certificateFiles{filepath.Join(dir, "chain.pem"), filepath.Join(dir, "key.pem")}
}

func (f certificateFiles) flags() []string { return []string{"--cert", f.chain, "--key", f.key} }

func (f certificateFiles) write(t *testing.T, text certs.PEM) {
	assert.NoError(t, os.WriteFile(f.chain, []byte(text.Chain), 0o600))
	assert.NoError(t, os.WriteFile(f.key, []byte(text.Key), 0o600))
}

func TestAMatchGoesOnWhileItsCertificateIsReplaced(t *testing.T) {
	slow(t)
	t.Parallel()
	files := newCertificateFiles(t)
	first, old := certstest.New(t)
	files.write(t, first)
	s := serve(t, ordinary, withWebSocket, files.flags()...)
	var swarms []*process
	join := func() {
		swarms = append(swarms, s.bots(ordinary, "--bots 1"), s.webSocketBots("--bots 1"))
		s.await("tickwire_joins_total", float64(len(swarms)))
	}
	join()

	next, fingerprint := certstest.New(t)
	files.write(t, certs.PEM{Chain: next.Chain, Key: first.Key})
	s.awaitLog("private key does not match public key")
	join()

	files.write(t, next)
	s.awaitLog(fingerprint)
	s.bots(ordinary, "--bots 1").failsWith("untrusted", "its fingerprint is "+fingerprint, "not "+old)
	s.webSocketBots("--bots 1").failsWith("untrusted", "its fingerprint is "+fingerprint, "not "+old)
	require.True(t, s.readReadyFile())
	assert.Equal(t, fingerprint, s.Fingerprint)
	_, page := s.get("/server.json")
	assert.Contains(t, page, fingerprint)
	join()

	assert.Equal(t, counts{"shutdown": len(swarms)}, s.stop().Disconnects)
	for _, bots := range swarms {
		assert.True(t, bots.report(0).Converged)
	}
}

// Bad files are reported once, so only the signal can cause the second warning.
func TestSIGHUPReadsTheCertificateAgain(t *testing.T) {
	slow(t)
	t.Parallel()
	files := newCertificateFiles(t)
	first, _ := certstest.New(t)
	files.write(t, first)
	s := serve(t, ordinary, "", files.flags()...)
	require.NoError(t, os.Remove(files.key))
	s.awaitLog("no such file")
	s.signal(syscall.SIGHUP)
	until(t, "a second warning", func() bool { return strings.Count(s.stderr.String(), "no such file") == 2 })
	s.stop()
}

func TestACertificateFromPipesIsReadOnce(t *testing.T) {
	t.Parallel()
	files := newCertificateFiles(t)
	require.NoError(t, syscall.Mkfifo(files.chain, 0o600))
	require.NoError(t, syscall.Mkfifo(files.key, 0o600))
	text, fingerprint := certstest.New(t)
	go files.write(t, text)
	s := serve(t, ordinary, "", files.flags()...)
	s.signal(syscall.SIGHUP)
	s.awaitTicks(15)
	s.stop()
	assert.Equal(t, fingerprint, s.Fingerprint)
	assert.NotContains(t, s.stderr.String(), "could not be replaced")
}

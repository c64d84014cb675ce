//go:build linux

package endtoend_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netsys/quicnet"
)

// gatedServer starts a server that needs a token. It returns the flags for another with the same secret, and a token.
func gatedServer(t *testing.T, flags string) (s *server, secretFlags []string, token string) {
	secretFlags = []string{"--token-secret-file", filepath.Join(t.TempDir(), "secret")}
	require.NoError(t, os.WriteFile(secretFlags[1], []byte(strings.Repeat("s3cret", 6)), 0o600))
	issuer := start(t, ordinary, "token --identity ada", secretFlags...)
	require.Zero(t, issuer.status())
	return serve(t, ordinary, flags, secretFlags...), secretFlags, strings.TrimSpace(issuer.stdout.String())
}

func TestATokensHolderJoinsWhileAnotherAddressKeepsDialling(t *testing.T) {
	t.Parallel()
	s, _, token := gatedServer(t, "--max-conns 16 --max-address-pending 4")
	for range 30 {
		socket, err := net.ListenPacket("udp", "127.0.0.2:0")
		require.NoError(t, err)
		if conn, err := quicnet.Dial(t.Context(), s.Addr, quicnet.ClientConfig{Fingerprint: s.Fingerprint, Socket: socket}); err == nil {
			t.Cleanup(func() { conn.Close(); <-conn.Done() })
		}
	}
	s.bots(ordinary, "--bots 2 --token "+token)
	s.await("tickwire_joins_total", 2)
	s.await(`tickwire_refusals_total{reason="address"}`, 1)
	refusals := s.stop().Refusals
	assert.Positive(t, refusals["address"])
	assert.Zero(t, refusals["full"])
}

func TestBotsLearnThatTheirServerHasRestarted(t *testing.T) {
	t.Parallel()
	s, secretFlags, token := gatedServer(t, "--resume-grace 0s")
	bots := s.bots(ordinary, "--bots 2 --token "+token)
	s.await("tickwire_joins_total", 2)
	s.signal(syscall.SIGKILL)
	s.status()
	serve(t, ordinary, "--listen "+s.Addr, secretFlags...)
	bots.failsWith("2 of 2 bots", "link_failed", "restarted")
}

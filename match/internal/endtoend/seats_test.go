//go:build linux

package endtoend_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/netsys/quicnet"
)

// serveWithTokens also returns a function that runs the token command with the server's secret.
func serveWithTokens(t *testing.T, flags string) (*server, func(flags string) string) {
	secretFile := fileWith(t, []byte(strings.Repeat("s3cret", 6)))
	return serve(t, ordinary, flags+" --token-secret-file", secretFile), func(flags string) string {
		issuer := start(t, ordinary, "token "+flags+" --token-secret-file", secretFile)
		require.Zero(t, issuer.status())
		return strings.TrimSpace(issuer.stdout.String())
	}
}

// watch returns why a spectator was refused. One that gets in stays until the test ends.
func (s *server) watch(token string) error {
	ctx, cancel := context.WithCancel(s.t.Context())
	conn, err := quicnet.Dial(ctx, s.Addr, quicnet.ClientConfig{Fingerprint: s.Fingerprint})
	s.t.Cleanup(cancel)
	require.NoError(s.t, err)
	client, err := tickwire.NewClient(testgame.New().Game, conn, tickwire.ClientConfig{Token: token, Spectator: true})
	require.NoError(s.t, err)
	result, done := make(chan error, 2), make(chan struct{})
	client.OnJoin(func() error { result <- nil; return nil })
	go func() {
		defer close(done)
		result <- client.Run(ctx)
	}()
	s.t.Cleanup(func() { <-done })
	return <-result
}

func TestWithRolesRequiredOnlyASpectatorsTokenWatches(t *testing.T) {
	t.Parallel()
	s, issue := serveWithTokens(t, "--spectators --require-role")
	player, spectator := issue("--role player"), issue("--role spectator")
	assert.ErrorContains(t, s.watch(player), "watching needs a token with the role spectator")
	assert.ErrorContains(t, s.watch(issue("")), "watching needs")
	assert.NoError(t, s.watch(spectator))
	s.bots(ordinary, "--bots 1 --token "+spectator).failsWith("unauthorized", "cannot play")
	s.bots(ordinary, "--bots 1 --token "+player)
	s.await("tickwire_joins_total", 1)
}

func TestByDefaultAnyTokenWatchesUpToTheCapAndServeSaysSo(t *testing.T) {
	t.Parallel()
	s, issue := serveWithTokens(t, "--spectators --max-spectators 1")
	assert.NoError(t, s.watch(issue("")))
	assert.ErrorContains(t, s.watch(issue("")), "full")
	s.stop()
	assert.Contains(t, s.stderr.String(), "--require-role")
}

func TestWithOneSeatPerIdentityATokenUsedAgainReplacesItsHolder(t *testing.T) {
	t.Parallel()
	s, issue := serveWithTokens(t, "--one-seat-per-identity")
	flags := "--bots 1 --token " + issue("--identity ada")
	first := s.bots(ordinary, flags)
	s.await("tickwire_joins_total", 1)
	s.bots(ordinary, flags)
	assert.Equal(t, counts{"replaced": 1}, first.report(1).Disconnects)
	assert.Equal(t, 1, s.stop().Joined)
}

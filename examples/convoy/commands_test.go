package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/examples/internal/commandtest"
	"github.com/tickwire/tickwire/match/cli"
)

func run[T any](t *testing.T, line string) T {
	t.Helper()
	return commandtest.Run[T](t, game, line, cli.Bots(driver, rider), controls)
}

func TestBotsHitBarrelsAndConverge(t *testing.T) {
	match := run[struct {
		Converged bool
		Scores    []struct{ Score float64 }
	}](t, "match --net sim --bots 4 --ticks 900 --latency 50ms --loss 2% --jitter 20ms")

	assert.True(t, match.Converged)
	require.Len(t, match.Scores, 4)
	assert.Positive(t, match.Scores[0].Score)
}

func TestTheServerAcceptsTheControls(t *testing.T) {
	served := run[struct{ Ticks int }](t, "serve --listen 127.0.0.1:0 --http 127.0.0.1:0 --ticks 2")
	assert.Equal(t, 2, served.Ticks)
}

func TestAMatchResimulates(t *testing.T) {
	file := filepath.Join(t.TempDir(), "match.twr")
	match := run[map[string]any](t, "match --net sim --bots 4 --ticks 200 --latency 50ms --loss 5% --jitter 20ms --record-inputs --record "+file)
	again := run[map[string]any](t, "replay --resimulate "+file)
	assert.Equal(t, match["state_hash"], again["resimulated_hash"])
	assert.Nil(t, again["diverged_at"])
}

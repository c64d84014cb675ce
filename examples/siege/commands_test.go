package main

import (
	"bufio"
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/examples/internal/commandtest"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match/cli"
)

func run[T any](t *testing.T, line string) T {
	t.Helper()
	return commandtest.Run[T](t, game, line, cli.Bots(defender, runner), controls)
}

func TestBotsKillMonstersAndConverge(t *testing.T) {
	fixture.SkipIfShort(t)
	match := run[struct {
		Converged bool
		Scores    []struct{ Score float64 }
	}](t, "match --net sim --bots 4 --monsters 40 --ticks 900 --latency 50ms --loss 2% --jitter 20ms")

	assert.True(t, match.Converged)
	require.Len(t, match.Scores, 4)
	assert.Positive(t, match.Scores[0].Score)
}

func TestTheServerAcceptsTheControls(t *testing.T) {
	served := run[struct{ Ticks int }](t, "serve --listen 127.0.0.1:0 --http 127.0.0.1:0 --ticks 2")
	assert.Equal(t, 2, served.Ticks)
}

func TestAHostPlaysRoomsOfFour(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	progress, stderr := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer stderr.Close()
		status <- cli.Run(ctx, game, strings.Fields("host --listen 127.0.0.1:0 --lobby 127.0.0.1:0 --room-size 4 --ticks 30"), io.Discard, stderr)
	}()
	var lobby string
	for lines := bufio.NewScanner(progress); lobby == "" && lines.Scan(); {
		if url, ok := strings.CutPrefix(lines.Text(), "lobby "); ok {
			lobby = strings.TrimSpace(url)
		}
	}
	go func() { _, _ = io.Copy(io.Discard, progress) }()

	bots := run[struct {
		Rooms     int
		Converged bool
	}](t, "bots --bots 8 --lobby "+lobby)
	assert.Equal(t, 2, bots.Rooms)
	assert.True(t, bots.Converged)
	stop()
	assert.Zero(t, <-status)
}

func TestAMatchResimulates(t *testing.T) {
	file := filepath.Join(t.TempDir(), "match.twr")
	match := run[map[string]any](t, "match --net sim --bots 4 --monsters 40 --ticks 200 --latency 50ms --loss 5% --jitter 20ms --record-inputs --record "+file)
	again := run[map[string]any](t, "replay --resimulate "+file)
	assert.Equal(t, match["state_hash"], again["resimulated_hash"])
	assert.Nil(t, again["diverged_at"])
}

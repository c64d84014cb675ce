package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/match/cli"
)

// run plays a command as main would, and decodes its result.
func run[T any](t *testing.T, line string, more ...string) (result T) {
	t.Helper()
	var stdout, stderr strings.Builder
	args := append(append(strings.Fields(line), more...), "--json")
	require.Zero(t, cli.Run(t.Context(), game, args, &stdout, &stderr, cli.Bots(jogger, sprinter), cli.Environment(env), controls), stderr.String())
	assert.NotContains(t, stderr.String(), "level=", "nothing is logged")
	require.NoError(t, json.Unmarshal([]byte(stdout.String()), &result))
	return result
}

type played struct {
	Converged bool
	StateHash string `json:"state_hash"`
	RPCs      map[string]struct{ Calls, Executed int }
}

func TestAMatchIsPlayedReportedAndReplayed(t *testing.T) {
	recording, report := filepath.Join(t.TempDir(), "tag.twr"), filepath.Join(t.TempDir(), "tag.html")
	match := run[played](t, "match --net sim --bots 4 --ticks 900 --latency 50ms --loss 5% --field 8",
		"--record", recording, "--report", report)

	assert.True(t, match.Converged)
	tags := match.RPCs["Runner.OnTagged"]
	assert.Positive(t, tags.Calls)
	assert.Equal(t, 4*tags.Calls, tags.Executed, "every player hears of every tag")

	page, err := os.ReadFile(report)
	require.NoError(t, err)
	assert.Contains(t, string(page), "sprinter-2")

	require.NotEmpty(t, match.StateHash)
	assert.Equal(t, match.StateHash, run[played](t, "replay", recording).StateHash)
}

func TestTheServerAcceptsTheControls(t *testing.T) {
	served := run[struct{ Ticks int }](t, "serve --listen 127.0.0.1:0 --http 127.0.0.1:0 --ticks 2")
	assert.Equal(t, 2, served.Ticks)
}

func TestTheSprinterWinsATournament(t *testing.T) {
	type standing struct {
		Bot          string
		Wins, Losses int
	}
	table := run[struct{ Standings []standing }](t, "tournament --matches 6").Standings
	require.Len(t, table, 2)
	assert.Equal(t, "sprinter", table[0].Bot)
	assert.Greater(t, table[0].Wins, table[0].Losses)
}

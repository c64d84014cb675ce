package compat_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/match/cli"
)

var update = flag.Bool("update", false, "add the commands' new flags to testdata/flags.txt")

// asCommand makes this binary the command line, for the tests that need it as a child process.
const asCommand = "TICKWIRE_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		cli.Main(arena.Game(), cli.Bots(arena.Bots()...))
	}
	os.Exit(m.Run())
}

// headless runs a line, split at its spaces, and returns what it printed.
func headless(t *testing.T, line string, more ...string) string {
	var stdout, stderr bytes.Buffer
	status := cli.Run(t.Context(), arena.Game(), append(strings.Fields(line), more...), &stdout, &stderr, cli.Bots(arena.Bots()...), cli.Environment(arena.Env()))
	assert.Zero(t, status, "%s: %s", line, &stderr)
	return stdout.String()
}

// awaitFile returns the content of a server's ready file, once it is there.
func awaitFile(t *testing.T, path string) []byte {
	require.Eventually(t, func() bool { _, err := os.Stat(path); return err == nil }, time.Minute, 10*time.Millisecond)
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return text
}

// completions returns the words that a shell is offered, less cobra's closing directive.
func completions(t *testing.T, words ...string) []string {
	offered := strings.Fields(headless(t, "__completeNoDesc", words...))
	return offered[:len(offered)-1]
}

func TestReleasedFlagsRemain(t *testing.T) {
	const path = "testdata/flags.txt"
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	released := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })

	now := completions(t, "--")
	for _, command := range completions(t, "") {
		for _, name := range completions(t, command, "--") {
			now = append(now, command+" "+name)
		}
	}
	for _, line := range released {
		assert.True(t, slices.Contains(now, line), "%s is gone, and scripts may use it", line)
	}
	if *update && !t.Failed() {
		slices.Sort(now)
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(slices.Compact(now), "\n")+"\n"), 0o644))
	}
}

// hasKeys asserts paths such as "scores/bot". A path goes into the first element of a list.
func hasKeys(t *testing.T, output, paths string) {
	t.Helper()
	var result any
	require.NoError(t, json.Unmarshal([]byte(output), &result), output)
	for path := range strings.FieldsSeq(paths) {
		value, found := result, false
		for key := range strings.SplitSeq(path, "/") {
			if list, ok := value.([]any); ok && len(list) > 0 {
				value = list[0]
			}
			object, _ := value.(map[string]any)
			value, found = object[key]
		}
		assert.True(t, found, "the key %s is gone, and scripts may read it", path)
	}
}

const playedKeys = ` game ticks wall_seconds reason state_hash datagrams_sent bytes_sent faults
	scores/bot scores/kind scores/score scores/details tick_us/p50 tick_us/p99 tick_us/max `

func TestReleasedKeysOfMatchAndReplayRemain(t *testing.T) {
	recording := filepath.Join(t.TempDir(), "match")
	hasKeys(t, headless(t, "match --json --net sim --ticks 90 --record-inputs --record", recording), playedKeys+`
		net seed bots interrupted converged forfeits bytes_down_per_client_second bytes_up_per_client_second
		inputs late_inputs predicted_ticks corrections
		rpcs/Tank.Fire/calls rpcs/Tank.Fire/expected rpcs/Tank.Fire/executed rpcs/Tank.Fire/dropped
		rpcs/Tank.Fire/refused rpcs/Tank.Fire/failed rpcs/Tank.Fire/bytes`)
	hasKeys(t, headless(t, "replay --json", recording), `game started ticks tick_rate complete reason state_hash
		scores/bot scores/kind scores/score scores/details`)
	hasKeys(t, headless(t, "replay --json --resimulate", recording), "resimulated_hash diverged_at warnings")
}

func TestReleasedKeysOfServeAndBotsRemain(t *testing.T) {
	readyFile, served := filepath.Join(t.TempDir(), "ready"), make(chan string, 1)
	go func() {
		served <- headless(t, "serve --json --listen 127.0.0.1:0 --http 127.0.0.1:0 --wait-for 1 --ticks 5 --ready-file", readyFile)
	}()
	text := awaitFile(t, readyFile)
	hasKeys(t, string(text), "addr fingerprint http_addr")
	var ready struct{ Addr, Fingerprint string }
	require.NoError(t, json.Unmarshal(text, &ready))

	hasKeys(t, headless(t, "bots --json --bots 1 --connect", ready.Addr, "--fingerprint", ready.Fingerprint),
		"bots joined converged interrupted reason wall_seconds disconnects resumes predicted_ticks corrections faults")
	require.False(t, t.Failed(), "the server may still be waiting for its bot")
	hasKeys(t, <-served, playedKeys+"skipped_ticks rpcs joined disconnects refusals/full refusals/busy refusals/unfit")
}

func TestReleasedKeysOfTournamentRemain(t *testing.T) {
	out := t.TempDir()
	hasKeys(t, headless(t, "tournament --json --matches 6 --ticks 5 --out", out), `game seed matches results_hash
		complete failed faults rerun pairings/bot pairings/opponent pairings/wins pairings/draws pairings/losses pairings/both_forfeited
		standings/bot standings/rating standings/low standings/high standings/wins standings/draws standings/losses standings/forfeits`)
	results, err := os.ReadFile(filepath.Join(out, "results.jsonl"))
	require.NoError(t, err)
	first, _, _ := strings.Cut(string(results), "\n")
	hasKeys(t, first, "index seed bots outcome scores state_hash")
}

func TestReleasedKeysOfTokenAndSchemaRemain(t *testing.T) {
	t.Setenv("TICKWIRE_TOKEN_SECRET", strings.Repeat("s", 32))
	hasKeys(t, headless(t, "token --json --role spectator"), "token identity expires role")

	manifest := filepath.Join(t.TempDir(), "manifest")
	require.NoError(t, os.WriteFile(manifest, []byte(headless(t, "schema")), 0o600))
	hasKeys(t, headless(t, "schema --json --check", manifest), "compatible breaks")
}

func TestReleasedKeysOfLevelRemain(t *testing.T) {
	hasKeys(t, headless(t, "level --json ../../../level/testdata/blender/yard.glb"),
		"triangles min max hash markers/name markers/position markers/game_position markers/half_size")
}

func TestReleasedKeysOfFanoutRemain(t *testing.T) {
	if testing.Short() {
		t.Skip("it warms up in real time")
	}
	t.Setenv(asCommand, "1")
	first, _, _ := strings.Cut(headless(t, "fanout --json --players 2,3 --ticks 3"), "\n")
	hasKeys(t, first, `players pattern delivery ticks runs expected executed hz bottleneck bytes_per_delivery
		server_cpu_us_per_tick client_cpu_us_per_tick plain_cpu_us_per_tick ratio_to_plain ratio_range plain_hz plain_received
		fit/us_per_player fit/us_per_pair fit/players_per_core fit/extrapolated net baseline fit/us_fixed`)
	for _, of := range []string{" traffic_per_tick/", " plain_traffic_per_tick/"} {
		hasKeys(t, first, of+"datagrams_out"+of+"packets_out"+of+"bytes_out"+of+"datagrams_in"+of+"bytes_in")
	}
}

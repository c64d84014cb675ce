package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/match/cli"
	"github.com/tickwire/tickwire/match/internal/testgame"
)

// ending is what a command left behind.
type ending struct {
	status         int
	stdout, stderr string
}

func callWith(ctx context.Context, g *testgame.Game, args ...string) ending {
	var stdout, stderr bytes.Buffer
	status := cli.Run(ctx, g.Game, args, &stdout, &stderr, cli.Bots(g.Bots()...), cli.Bots(g.Spoiler()), cli.Environment(g.Env()))
	return ending{status, stdout.String(), stderr.String()}
}

// call runs a command line, split at its spaces, in this process.
func call(t *testing.T, line string, more ...string) ending {
	return callWith(t.Context(), testgame.New(), append(strings.Fields(line), more...)...)
}

// failsWith asserts a status and a single line of error that has all the words.
func (e ending) failsWith(t *testing.T, status int, words ...string) {
	t.Helper()
	assert.Equal(t, status, e.status, e.stderr)
	assert.Equal(t, 1, strings.Count(e.stderr, "\n"), e.stderr)
	for _, word := range words {
		assert.Contains(t, e.stderr, word)
	}
}

// result is the JSON of match.
type result struct {
	Ticks                  int
	Converged, Interrupted bool
	StateHash              string `json:"state_hash"`
	BytesSent              int    `json:"bytes_sent"`
	RPCs                   map[string]struct{ Calls, Expected, Executed, Dropped int }
	Scores                 []struct {
		Bot, Kind string
		Score     float64
	}
}

func (e ending) result(t *testing.T, status int) (r result) {
	t.Helper()
	require.Equal(t, status, e.status, "%s%s", e.stdout, e.stderr)
	require.NoError(t, json.Unmarshal([]byte(e.stdout), &r), e.stdout)
	return r
}

func TestAWrongCallGetsOneLineThatSaysWhatIsAccepted(t *testing.T) {
	for line, want := range map[string]string{
		"play":                                         `unknown command "play"; the commands are`,
		"match now":                                    "match takes only flags",
		"match --bts 3":                                "--bts; match takes --bots, --bot,",
		"match --bots 0":                               "--bots takes a whole number from 1 to 4096",
		"match --bots":                                 "--bots needs a value: a whole number",
		"match --bot sniper":                           `--bot takes walker, shouter or spoiler, not "sniper"`,
		"match --net tcp":                              "--net takes quic, ws, ws+udp or sim",
		"match --seed -1":                              "--seed takes a whole number from 0",
		"match --loss 5":                               "--loss takes a rate from 0 to 1, such as 0.05 or 5%",
		"match --loss NaN":                             "--loss takes a rate",
		"match --latency 50":                           "--latency takes a time with its unit",
		"match --jitter -1ms":                          "--jitter takes a time",
		"match --bandwidth 3parsec":                    "--bandwidth takes a number of bytes",
		"match --outage 1s":                            "--outage works only with --net sim",
		"match --drift 1%":                             "--drift works only with --net sim",
		"match --log-level loud":                       "--log-level takes debug, info, warn or error",
		"match --map-size 256":                         "--map-size takes a whole number from 0 to 255",
		"match --start-hp many":                        "--start-hp takes a whole number from -2147483648 to 2147483647",
		"match --title far-too-big":                    "--title takes a value that the game allows",
		"match --lanes 1,2":                            "--lanes takes JSON for a []int32",
		"serve --listen 7777":                          "--listen takes a host and a port",
		"serve --wait-for 9 --max-peers 8":             "--wait-for takes at most the 8",
		"serve --max-bytes 0":                          "--max-bytes takes a number of bytes from 1",
		"serve --require-role":                         "--require-role needs the server's secret",
		"token --role admin":                           "--role takes player or spectator",
		"serve --one-seat-per-identity":                "--one-seat-per-identity needs the server's secret",
		"serve --max-spectators 0":                     "--max-spectators takes a whole number from 1",
		"serve --min-fan-out 0":                        "--min-fan-out takes a number of bytes from 1",
		"serve --pprof":                                "--pprof needs --http",
		"serve --cert a.pem":                           "--cert and --key go together",
		"serve --cert call_test.go --key call_test.go": "--cert and --key take a certificate and its private key",
		"serve --token-secret-file=":                   "--token-secret-file takes the path of a file",
		"bots":                                         "--connect is required",
		"bots --fingerprint abc":                       "--fingerprint takes the 64 hexadecimal digits",
		"bots --connect 127.0.0.1:0 --ca call_test.go": "--ca takes a file of certificates",
		"token":                   "give --token-secret-file",
		"token --ttl 0s":          "--ttl takes a time",
		"schema --check /no/such": "--check takes a readable file",
	} {
		t.Run(line, func(t *testing.T) {
			e := call(t, line)
			e.failsWith(t, 2, want)
			assert.Empty(t, e.stdout)
		})
	}
}

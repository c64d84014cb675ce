package tournamenttest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/cli"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/match/internal/tournament"
)

const (
	// childArgument makes the test binary the game's program. Its next argument is how many matches
	// it may begin before it hangs in one, which is where a test kills it.
	childArgument = "-child"
	hanging       = "hanging in a match"
	// patience is far more than any command here takes, even with -race on a busy machine.
	patience = 4 * time.Minute
)

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == childArgument {
		var allowed int
		if json.Unmarshal([]byte(os.Args[2]), &allowed) != nil {
			os.Exit(3) // as a bot, it crashes
		}
		os.Args = append(os.Args[:1], os.Args[3:]...)
		g := onMatch(testgame.New(), func(n int) {
			if n > allowed {
				os.Stderr.WriteString(hanging + "\n")
				time.Sleep(2 * patience)
				os.Exit(3)
			}
		})
		cli.Main(g.Game, cli.Bots(bots(g)...))
	}
	// These tests mostly wait, so more can run at once than there are cores.
	_ = flag.Set("test.parallel", "8")
	m.Run()
}

// onMatch calls f as each match begins, with its number from 1.
func onMatch(g *testgame.Game, f func(n int)) *testgame.Game {
	var mu sync.Mutex
	n, server := 0, g.Server
	g.Server = func(s *tickwire.Server) error {
		mu.Lock()
		n++
		mine := n
		mu.Unlock()
		f(mine)
		return server(s)
	}
	return g
}

// bots starts with three that score by luck, the strongest first.
func bots(g *testgame.Game) []match.Bot {
	lucky := func(name string, least int) match.Bot {
		return match.Bot{Name: name, Setup: func(c *tickwire.Client) error {
			return g.Shouter(name, least+c.World.Rand().IntN(4)).Setup(c)
		}}
	}
	quitter := g.Bot("quitter", func(*ecs.World, ecs.Entity) error { return errors.New("no <b>luck</b>") })
	return []match.Bot{lucky("strong", 2), lucky("fair", 1), lucky("weak", 0), quitter, g.Spoiler(), lucky("=1+1", 0), lucky("<img src=x>", 0)}
}

// crasher is a program that exits at once.
func crasher(name string) string { return name + "='" + os.Args[0] + "' " + childArgument + " crash" }

// three is the tournament of most tests.
const three = "tournament --bot strong,fair,weak --matches 60 --ticks 12 --json"

// output can be read while it is written.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// run is a command under way.
type run struct {
	t              *testing.T
	stdout, stderr output
	status         int
	done           chan struct{}
	// stop is Ctrl-C for a command in this process, and a kill for a child.
	stop context.CancelFunc
}

func begin(t *testing.T, command func(context.Context, *run) int) *run {
	ctx, stop := context.WithTimeout(t.Context(), patience)
	r := &run{t: t, done: make(chan struct{}), stop: stop}
	go func() {
		defer close(r.done)
		r.status = command(ctx, r)
	}()
	t.Cleanup(func() { r.end() })
	return r
}

// start runs a command line, split at its spaces, in this process.
func start(t *testing.T, g *testgame.Game, line string, more ...string) *run {
	return begin(t, func(ctx context.Context, r *run) int {
		return cli.Run(ctx, g.Game, append(strings.Fields(line), more...), &r.stdout, &r.stderr, cli.Bots(bots(g)...), cli.Environment(g.Env()))
	})
}

func call(t *testing.T, line string, more ...string) *run {
	return start(t, testgame.New(), line, more...).wait()
}

// spawn runs a command line in a process that hangs after so many matches.
func spawn(t *testing.T, allowed, line string, more ...string) *run {
	return begin(t, func(ctx context.Context, r *run) int {
		cmd := exec.CommandContext(ctx, os.Args[0], append(strings.Fields(childArgument+" "+allowed+" "+line), more...)...)
		cmd.Stdout, cmd.Stderr = &r.stdout, &r.stderr
		_ = cmd.Run()
		return cmd.ProcessState.ExitCode()
	})
}

func (r *run) wait() *run { <-r.done; return r }
func (r *run) end() *run  { r.stop(); return r.wait() }

func (r *run) says(words string) *run {
	r.t.Helper()
	require.EventuallyWithT(r.t, func(t *assert.CollectT) { assert.Contains(t, r.stderr.String(), words) }, patience, 5*time.Millisecond)
	return r
}

func (r *run) failsWith(status int, words ...string) {
	r.t.Helper()
	assert.Equal(r.t, status, r.wait().status, r.stderr.String())
	for _, word := range words {
		assert.Contains(r.t, r.stderr.String(), word)
	}
}

func decode[T any](r *run, status int) (v T) {
	r.t.Helper()
	require.Equal(r.t, status, r.wait().status, r.stderr.String())
	require.NoError(r.t, json.Unmarshal([]byte(r.stdout.String()), &v), r.stdout.String())
	return v
}

func (r *run) summary() tournament.Summary {
	r.t.Helper()
	return decode[tournament.Summary](r, 0)
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(text)
}

func write(t *testing.T, dir, name, text string) {
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

// awaitResults waits until a folder has so many lines.
func awaitResults(t *testing.T, dir string, n int) {
	t.Helper()
	require.Eventually(t, func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "results.jsonl"))
		return bytes.Count(text, []byte("\n")) >= n
	}, patience, 5*time.Millisecond)
}

// eachOnce asserts that a folder has one line for each of so many matches, and returns them in order.
func eachOnce(t *testing.T, dir string, n int) []tournament.Result {
	t.Helper()
	results, seen := make([]tournament.Result, n), map[int]bool{}
	for line := range strings.Lines(read(t, dir, "results.jsonl")) {
		var r tournament.Result
		require.NoError(t, json.Unmarshal([]byte(line), &r), line)
		require.False(t, seen[r.Index], "match %d is there twice", r.Index)
		results[r.Index], seen[r.Index] = r, true
	}
	require.Len(t, seen, n)
	return results
}

package csharp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netsys"
)

var buildHeadless, buildTag = goBuild("headless", "cmd/headless"), goBuild("tag", "examples/tag")

func goBuild(name, dir string, flags ...string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		program := filepath.Join(workDir, name)
		args := slices.Concat([]string{"build", "-o", program}, flags, []string{root + "/" + dir})
		if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("building %s: %w\n%s", dir, err, out)
		}
		return program, nil
	})
}

// start runs a command of a game's until the test ends.
func start(t *testing.T, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	cmd := exec.CommandContext(ctx, program, args...)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		cancel()
		_ = cmd.Wait() // it was killed, if it had not ended
	})
	return cmd
}

type served struct {
	*exec.Cmd
	Addr, Fingerprint string
	WebSocket         string `json:"ws_addr"`
}

func runServe(t *testing.T, program string, flags ...string) served {
	ready := filepath.Join(t.TempDir(), "ready.json")
	cmd := start(t, program, append(serveArgs(ready), flags...)...)
	s := awaitReady(t, ready)
	s.Cmd = cmd
	return s
}

func serveArgs(ready string) []string {
	return []string{"serve", "--listen", "127.0.0.1:0", "--ws", "127.0.0.1:0", "--ready-file", ready}
}

func awaitReady(t *testing.T, ready string) (s served) {
	require.Eventually(t, func() bool {
		text, err := os.ReadFile(ready)
		return err == nil && json.Unmarshal(text, &s) == nil
	}, patience, 10*time.Millisecond)
	return s
}

func TestTheSamplesPlayAgainstServe(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		t.Parallel()
		t.Run("arena", func(t *testing.T) { playArena(t, r, false) })
		t.Run("arena with UDP blocked", func(t *testing.T) { playArena(t, r, true) })
		t.Run("tag", func(t *testing.T) { playTag(t, r) })
	})
}

// playArena plays against one of the game's bots until the first kill.
func playArena(t *testing.T, r runtime, blocked bool) {
	bot := r.command(t, "arena")
	headless := must(buildHeadless())
	server := runServe(t, headless, "--size", "40", "--ticks", "3600")
	start(t, headless, "bots", "--connect", server.Addr, "--fingerprint", server.Fingerprint, "--bots", "1", "--bot", "rookie")
	way := newRelay(t, server.WebSocket, netsys.Conditions{})
	way.blocked.Store(blocked)
	bot.Args = append(bot.Args, way.addr, server.Fingerprint)
	lines := bufio.NewScanner(must(bot.StdoutPipe()))
	bot.Stderr = bot.Stdout
	require.NoError(t, bot.Start())
	var out []string
	for lines.Scan() {
		out = append(out, lines.Text())
		if lines.Text() == "kills: 1" {
			require.NoError(t, server.Process.Signal(os.Interrupt))
		}
	}
	t.Log(strings.Join(out, "\n"))
	require.NoError(t, bot.Wait())
	assert.Subset(t, out, []string{"kills: 1", "converged: yes"})
	if blocked {
		assert.NotContains(t, out, "datagrams: UDP")
		assert.Positive(t, way.swallowed.Load())
	} else {
		assert.Contains(t, out, "datagrams: UDP")
	}
}

// playTag plays through a link of 100 ms and 2% loss. On a busy machine its stalls cause corrections, so they are counted below.
func playTag(t *testing.T, r runtime) {
	runner := r.command(t, "tag")
	server := runServe(t, must(buildTag()), "--wait-for", "1", "--ticks", "120")
	runner.Args = append(runner.Args, newRelay(t, server.WebSocket, lossy).addr, server.Fingerprint)
	out, err := runner.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Subset(t, strings.Split(string(out), "\n"), []string{"Runner 1 is here", "datagrams: UDP", "converged: yes"})
}

// buildSteppedTag builds tag with testdata/tag_main.go.
var buildSteppedTag = sync.OnceValues(func() (string, error) {
	overlay := filepath.Join(workDir, "overlay.json")
	replace := map[string]string{must(filepath.Abs(root + "/examples/tag/main.go")): must(filepath.Abs("testdata/tag_main.go"))}
	must(0, os.WriteFile(overlay, must(json.Marshal(map[string]any{"Replace": replace})), 0o600))
	return goBuild("stepped-tag", "examples/tag", "-overlay", overlay)()
})

func TestAnUndisturbedRunnerIsRarelyCorrected(t *testing.T) {
	onBoth(t, func(t *testing.T, r runtime) {
		cmd := r.command(t, "puppet")
		cmd.Path = must(buildSteppedTag())
		cmd.Args, cmd.Stderr = append([]string{cmd.Path}, cmd.Args...), t.Output()
		out, err := cmd.Output()
		require.NoError(t, err)
		var ticks, corrections int
		var converged bool
		must(fmt.Sscan(string(out), &ticks, &corrections, &converged))
		t.Logf("%d corrections in %d ticks", corrections, ticks)
		assert.Greater(t, ticks, 2900)
		assert.Less(t, 100*corrections, ticks)
		assert.True(t, converged)
	})
}

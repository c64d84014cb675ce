package csharp_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/netsys"
)

var buildHeadless, buildTag = goBuild("cmd/headless"), goBuild("examples/tag")

func goBuild(dir string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		program := filepath.Join(workDir, filepath.Base(dir))
		if out, err := exec.Command("go", "build", "-o", program, root+"/"+dir).CombinedOutput(); err != nil {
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
	s := served{Cmd: start(t, program, append([]string{"serve", "--listen", "127.0.0.1:0", "--ws", "127.0.0.1:0", "--ready-file", ready}, flags...)...)}
	require.Eventually(t, func() bool {
		text, err := os.ReadFile(ready)
		return err == nil && json.Unmarshal(text, &s) == nil
	}, patience, 10*time.Millisecond)
	return s
}

// The samples play in real time, so all play at once, which -parallel would not let them.
func TestTheSamplesPlayAgainstServe(t *testing.T) {
	var all sync.WaitGroup
	for _, r := range []runtime{dotnet, mono} {
		all.Go(func() { t.Run("arena on "+string(r), func(t *testing.T) { playArena(t, r, false) }) })
		all.Go(func() { t.Run("arena on "+string(r)+" with UDP blocked", func(t *testing.T) { playArena(t, r, true) }) })
		all.Go(func() { t.Run("tag on "+string(r), func(t *testing.T) { playTag(t, r) }) })
	}
	all.Wait()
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

// playTag runs alone, so that nothing disturbs the runner, at 100 ms and 2% loss.
func playTag(t *testing.T, r runtime) {
	runner := r.command(t, "tag")
	server := runServe(t, must(buildTag()), "--wait-for", "1", "--ticks", "600")
	way := newRelay(t, server.WebSocket, lossy)
	runner.Args = append(runner.Args, way.addr, server.Fingerprint)
	out, err := runner.CombinedOutput()
	t.Logf("%s", out)
	require.NoError(t, err)
	_, figures, _ := strings.Cut(string(out), "prediction: ")
	var ticks, corrections int
	must(fmt.Sscanf(figures, "%d ticks, %d corrections", &ticks, &corrections))
	assert.Greater(t, ticks, 500)
	assert.Less(t, 100*corrections, ticks)
	assert.Positive(t, way.swallowed.Load())
}

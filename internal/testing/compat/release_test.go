package compat_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const release1 = "5645dbd0ec314fce6211f33524375b37f5f1e2e1"

// maxMatchTime is far longer than a match of two seconds takes. Past it both processes are killed.
const maxMatchTime = time.Minute

func TestRelease1AndThisBuildPlayTogether(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds release 1, and plays in real time")
	}
	released := buildCommit(t, release1)
	present, err := os.Executable()
	require.NoError(t, err)
	t.Setenv(asCommand, "1")

	t.Run("released bots on the present server", func(t *testing.T) { playTogether(t, present, released) })
	t.Run("present bots on the released server", func(t *testing.T) { playTogether(t, released, present) })
	t.Run("the released replay passes over inputs", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "match.twr")
		type result struct {
			Ticks int
			Hash  string `json:"state_hash"`
		}
		var played, replayed result
		startJSON(t.Context(), t, present, "match --net sim --bots 2 --ticks 330 --record-inputs --record", file)(&played)
		startJSON(t.Context(), t, released, "replay", file, "--report", file+".html")(&replayed)
		assert.Equal(t, result{330, played.Hash}, replayed)
	})
}

// buildCommit builds cmd/headless as it was at a commit, and returns the program's path.
func buildCommit(t *testing.T, commit string) string {
	const root = "../../.."
	if out, err := exec.Command("git", "-C", root, "cat-file", "-e", commit).CombinedOutput(); err != nil {
		t.Skipf("it needs git, and a clone whose history has commit %s: %v %s", commit, err, out)
	}
	export := exec.Command("git", "-C", root, "archive", "--format=zip", commit)
	export.Stderr = os.Stderr
	zipped, err := export.Output()
	require.NoError(t, err)
	source, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, source))

	program := filepath.Join(dir, "headless.exe") // Windows needs the suffix, and no other system minds it
	build := exec.CommandContext(t.Context(), "go", "build", "-C", dir, "-buildvcs=false", "-o", program, "./cmd/headless")
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return program
}

// playTogether runs one program's serve and another's bots on loopback, to the end of a match.
func playTogether(t *testing.T, serverProgram, botsProgram string) {
	ctx, cancel := context.WithTimeout(t.Context(), maxMatchTime)
	defer cancel()
	readyFile := filepath.Join(t.TempDir(), "ready")
	awaitServer := startJSON(ctx, t, serverProgram, "serve --listen 127.0.0.1:0 --wait-for 4 --ticks 60 --ready-file", readyFile)
	var ready struct{ Addr, Fingerprint string }
	require.NoError(t, json.Unmarshal(awaitFile(t, readyFile), &ready))

	var bots struct {
		Joined, Faults int
		Converged      bool
		PredictedTicks int `json:"predicted_ticks"`
	}
	startJSON(ctx, t, botsProgram, "bots --bots 4 --connect", ready.Addr, "--fingerprint", ready.Fingerprint)(&bots)
	assert.Equal(t, 4, bots.Joined)
	assert.True(t, bots.Converged)
	assert.Positive(t, bots.PredictedTicks)
	assert.Zero(t, bots.Faults)

	var server struct {
		Ticks, Joined, Faults int
		RPCs                  map[string]struct{ Executed int }
	}
	awaitServer(&server)
	assert.Equal(t, 60, server.Ticks)
	assert.Equal(t, 4, server.Joined)
	assert.Zero(t, server.Faults)
	executed := 0
	for _, method := range server.RPCs {
		executed += method.Executed
	}
	assert.Positive(t, executed, "the server ran none of the bots' RPCs")
}

// startJSON starts a command with --json. The function that it returns waits for the command to
// succeed, and decodes what it printed.
func startJSON(ctx context.Context, t *testing.T, program, line string, more ...string) (await func(result any)) {
	var stdout bytes.Buffer
	cmd := exec.CommandContext(ctx, program, append(append(strings.Fields(line), more...), "--json")...)
	cmd.Stdout, cmd.Stderr = &stdout, t.Output()
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // reaps a process that a failed test left to be killed
	return func(result any) {
		require.NoError(t, cmd.Wait(), "%s printed %s", line, &stdout)
		require.NoError(t, json.Unmarshal(stdout.Bytes(), result))
	}
}

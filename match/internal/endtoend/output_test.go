//go:build linux

package endtoend_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// runWith runs a command line to its end with the test's own outputs, and returns its status.
func runWith(t *testing.T, stdout, stderr *os.File, line string, more ...string) int {
	self, err := os.Executable()
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, self, append(strings.Fields(line), more...)...)
	cmd.Env = []string{roleVariable + "=" + string(ordinary), "GORACE=atexit_sleep_ms=0"}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	require.NoError(t, cmd.Start())
	_ = cmd.Wait() // the status reports it
	return cmd.ProcessState.ExitCode()
}

func pipe(t *testing.T) (from, to *os.File) {
	from, to, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { from.Close(); to.Close() })
	return from, to
}

const recordedServe = "serve --listen 127.0.0.1:0 --ticks 8 --record"

func assertWholeRecording(t *testing.T, path string) {
	replay := start(t, ordinary, "replay --json", path)
	assert.Equal(t, 8, replay.report(0).Ticks)
	assert.Empty(t, replay.stderr.String())
}

func TestAServerOutlivesTheReaderOfItsOutput(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "match.twr")
	reader, output := pipe(t)
	reader.Close()
	assert.Equal(t, 1, runWith(t, output, output, recordedServe, path))
	assertWholeRecording(t, path)
}

func TestAServerPlaysOnWhileStandardErrorIsAFullPipe(t *testing.T) {
	slow(t)
	t.Parallel()
	path := filepath.Join(t.TempDir(), "match.twr")
	_, stdout := pipe(t)
	_, stderr := pipe(t)
	size, err := unix.FcntlInt(stderr.Fd(), unix.F_GETPIPE_SZ, 0)
	require.NoError(t, err)
	_, err = stderr.Write(make([]byte, size))
	require.NoError(t, err)
	assert.Zero(t, runWith(t, stdout, stderr, recordedServe, path))
	assertWholeRecording(t, path)
}

func TestAReportReachesANamedPipe(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, unix.Mkfifo(path, 0o600))
	match := start(t, ordinary, "match --net sim --json --bots 2 --bot walker --ticks 300 --report", path)
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Contains(t, string(page), "</html>")
	assert.Zero(t, match.status())
}

func TestFanoutWritesItsFilesThoughNobodyReadsItsResult(t *testing.T) {
	slow(t)
	t.Parallel()
	plot, page := filepath.Join(t.TempDir(), "plot.svg"), filepath.Join(t.TempDir(), "page.html")
	const line = "fanout --json --players 1 --ticks 1 --plot"
	assert.Equal(t, 2, start(t, ordinary, line, plot, "--report", plot).status(), "one file for both")

	reader, output := pipe(t)
	reader.Close()
	assert.Equal(t, 1, runWith(t, output, output, line, plot, "--report", page))
	assert.FileExists(t, plot)
	assert.FileExists(t, page)
}

func TestBotsPrintsTheStackOfABotThatPanics(t *testing.T) {
	t.Parallel()
	bots := serve(t, ordinary, "").bots(ordinary, "--bots 1 --bot bomber")
	assert.Equal(t, 1, bots.status())
	assert.Regexp(t, `(?s)panic: out of fuse\n.*main_test\.go:\d+`, bots.stderr.String())
}

//go:build linux

package endtoend_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience is how long a test waits for anything. It is only reached by a failure.
const patience = 45 * time.Second

// process is the test binary in one of its roles.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr output
	done           chan struct{}
}

// output can be read while its process writes.
type output struct {
	mu   sync.Mutex
	text strings.Builder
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

// start takes a command line, split at its spaces, and then arguments that may hold some.
func start(t *testing.T, as role, line string, more ...string) *process {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	p := &process{t: t, cmd: exec.Command(self, append(strings.Fields(line), more...)...), done: make(chan struct{})}
	p.cmd.Env = []string{roleVariable + "=" + string(as), "GORACE=atexit_sleep_ms=0"}
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, p.cmd.Start())
	go func() {
		defer close(p.done)
		_ = p.cmd.Wait() // status reports it
	}()
	t.Cleanup(func() {
		_ = p.cmd.Process.Kill() // it may have ended
		<-p.done
		if t.Failed() {
			t.Logf("%s\n%s%s", line, &p.stdout, &p.stderr)
		}
	})
	return p
}

func (p *process) signal(s syscall.Signal) { require.NoError(p.t, p.cmd.Process.Signal(s)) }

func (p *process) status() int {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(patience):
		p.t.Fatalf("%v did not end", p.cmd.Args[1:])
	}
	return p.cmd.ProcessState.ExitCode()
}

// report is the JSON of serve, of host and of bots.
type report struct {
	Ticks, Bots, Joined, Resumes, Rooms int
	RoomsFailed                         int     `json:"rooms_failed"`
	SkippedTicks                        int     `json:"skipped_ticks"`
	WallSeconds                         float64 `json:"wall_seconds"`
	Converged                           bool
	Reason                              string
	Disconnects, Refusals, Lanes        counts
	IgnoredPackets                      counts `json:"ignored_packets"`
	RPCs                                map[string]struct{ Executed int }
	Scores                              []struct{ Bot, Kind string }
}

type counts = map[string]int

func (p *process) report(status int) (r report) {
	p.t.Helper()
	require.Equal(p.t, status, p.status())
	require.NoError(p.t, json.Unmarshal([]byte(p.stdout.String()), &r))
	return r
}

// failsWith asserts the status 1, and one line of error that has all the words.
func (p *process) failsWith(words ...string) {
	p.t.Helper()
	assert.Equal(p.t, 1, p.status())
	assert.Equal(p.t, 1, strings.Count(p.stderr.String(), "\n"), "one line")
	for _, word := range words {
		assert.Contains(p.t, p.stderr.String(), word)
	}
}

type server struct {
	*process
	Addr, Fingerprint string
	HTTPAddr          string `json:"http_addr"`
	WSAddr            string `json:"ws_addr"`
	LobbyURL          string `json:"lobby_url"`
	readyFile         string
}

func serve(t *testing.T, as role, flags string, more ...string) *server {
	t.Helper()
	return startServer(t, as, "serve "+flags, more...)
}

func startServer(t *testing.T, as role, line string, more ...string) *server {
	t.Helper()
	ready := filepath.Join(t.TempDir(), "ready.json")
	command, flags, _ := strings.Cut(line, " ")
	s := &server{process: start(t, as, command+" --json --listen 127.0.0.1:0 --http 127.0.0.1:0 "+flags, append(more, "--ready-file", ready)...)}
	s.readyFile = ready
	until(t, "the ready file", s.readReadyFile)
	return s
}

func (s *server) readReadyFile() bool {
	text, err := os.ReadFile(s.readyFile)
	return err == nil && assert.NoError(s.t, json.Unmarshal(text, s))
}

func (s *server) awaitLog(words string) {
	s.t.Helper()
	until(s.t, words, func() bool { return strings.Contains(s.stderr.String(), words) })
}

// bots starts walkers, unless the flags name other kinds.
func (s *server) bots(as role, flags string) *process {
	if !strings.Contains(flags, "--bot ") {
		flags += " --bot walker"
	}
	return start(s.t, as, "bots --json --connect "+s.Addr+" --fingerprint "+s.Fingerprint+" "+flags)
}

func (s *server) stop() report {
	s.t.Helper()
	s.signal(syscall.SIGTERM)
	return s.report(0)
}

func (s *server) get(path string) (status int, body string) {
	s.t.Helper()
	client := http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}
	reply, err := client.Get("http://" + s.HTTPAddr + path)
	require.NoError(s.t, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	require.NoError(s.t, err)
	return reply.StatusCode, string(text)
}

// metric returns the value of a series, named with its labels, or -1 if there is none.
func (s *server) metric(series string) float64 {
	s.t.Helper()
	_, all := s.get("/metrics")
	for line := range strings.Lines(all) {
		if text, found := strings.CutPrefix(line, series+" "); found {
			value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			require.NoError(s.t, err)
			return value
		}
	}
	return -1
}

func (s *server) await(series string, atLeast float64) {
	s.t.Helper()
	until(s.t, series, func() bool { return s.metric(series) >= atLeast })
}

func (s *server) awaitTicks(more float64) {
	s.t.Helper()
	s.await("tickwire_ticks_total", s.metric("tickwire_ticks_total")+more)
}

func disconnects(reason string) string { return `tickwire_disconnects_total{reason="` + reason + `"}` }

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); <-time.After(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

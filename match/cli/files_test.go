package cli_test

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/internal/testgame"
)

// contents returns the text of each file in a folder, by its name.
func contents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		require.NoError(t, err)
		files[entry.Name()] = string(text)
	}
	return files
}

func TestServeKeepsEachEarlierRecordingAndSaysWhere(t *testing.T) {
	path := fileWith(t, "the first match")
	dir := filepath.Dir(path)
	for range 2 {
		before := contents(t, dir)
		e := call(t, briefServe+"--record", path)
		require.Zero(t, e.status, e.stderr)
		after := contents(t, dir)
		require.Len(t, after, len(before)+1)
		for name, text := range after {
			if _, old := before[name]; !old {
				assert.Equal(t, before["file"], text)
				assert.Contains(t, e.stderr, filepath.Join(dir, name))
			}
		}
		assert.Equal(t, 2, call(t, "replay --json", path).result(t, 0).Ticks)
	}
}

func TestANewRecordingKeepsTheLinkAndTheModeOfTheEarlierOne(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs links and modes")
	}
	path, link := fileWith(t, "the first match"), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(path, link))
	require.Zero(t, call(t, briefServe+"--record", link).status)
	assert.Len(t, contents(t, filepath.Dir(path)), 2)
	assert.Equal(t, 2, call(t, "replay --json", path).result(t, 0).Ticks)
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode())
}

func TestAFailedStartTouchesNoFile(t *testing.T) {
	broken := testgame.New()
	broken.Server = func(*tickwire.Server) error { return errors.New("no map") }
	for name, c := range map[string]struct {
		game *testgame.Game
		line string
	}{
		"serve, with a bad ready file":       {testgame.New(), briefServe + "--ready-file no/ready"},
		"serve, with one file for two flags": {testgame.New(), briefServe + "--ready-file ./match.twr"},
		"serve, with a broken game":          {broken, briefServe},
		"match, with a broken game":          {broken, quickMatch},
		"match, which no bot can join":       {testgame.New(), quickMatch + "--loss 100% --report match.html"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			args := strings.Fields(c.line + " --record match.twr")
			assert.NotZero(t, callWith(t.Context(), c.game, args...).status)
			assert.Empty(t, contents(t, "."))

			require.NoError(t, os.WriteFile("match.twr", []byte("the first match"), 0o600))
			assert.NotZero(t, callWith(t.Context(), c.game, args...).status)
			assert.Equal(t, map[string]string{"match.twr": "the first match"}, contents(t, "."))
		})
	}
}

func TestMatchReplacesALongerRecordingWhole(t *testing.T) {
	path := fileWith(t, strings.Repeat("old ", 100_000))
	call(t, quickMatch+"--json --record", path).result(t, 0)
	assert.Equal(t, 40, call(t, "replay --json", path).result(t, 0).Ticks)
	assert.False(t, strings.Contains(contents(t, filepath.Dir(path))["file"], "old old"))
}

func TestAMatchThatFailsHalfWayStillGetsItsReport(t *testing.T) {
	g := withServer(testgame.New(), func(s *tickwire.Server) {
		s.World.AddSystem("Lava", func(*ecs.World) error { return errors.New("out of lava") }, ecs.Every(20))
	})
	page := filepath.Join(t.TempDir(), "match.html")
	callWith(t.Context(), g, append(strings.Fields(quickMatch+"--json --report"), page)...).failsWith(t, 1, "out of lava")
	assert.FileExists(t, page)
}

func TestFilesAreFinishedBeforeTheResultIsPrinted(t *testing.T) {
	recording, _ := recorded(t)
	for _, args := range [][]string{
		{quickMatch + "--record match.twr --report match.html"},
		{briefServe + "--record match.twr"},
		{"replay --report match.html", recording},
		{"tournament --matches 2 --ticks 5 --csv standings.csv --report report.html"},
	} {
		t.Run(args[0], func(t *testing.T) {
			t.Chdir(t.TempDir())
			atFirstByte := sync.OnceValue(func() map[string]string { return contents(t, ".") })
			stdout := writerFunc(func(p []byte) (int, error) {
				atFirstByte()
				return len(p), nil
			})
			require.Zero(t, runTo(t, testgame.New(), stdout, io.Discard, args[0], args[1:]...))
			assert.NotEmpty(t, atFirstByte())
			assert.True(t, assert.ObjectsAreEqual(contents(t, "."), atFirstByte()), "a file changed afterwards")
		})
	}
}

func TestTheManualsSecretsStayOutOfGitAndDocker(t *testing.T) {
	for _, list := range []string{".gitignore", ".dockerignore"} {
		// Git reads these patterns as Docker does, provided that each starts with **/ or /.
		patterns, err := os.ReadFile(filepath.Join("..", "..", list))
		require.NoError(t, err)
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, ".gitignore"), patterns, 0o600))
		require.NoError(t, exec.Command("git", "init", dir).Run())
		secrets := []string{"secret", "key.pem", "cmd/headless/secret", "deploy/key.pem", "worker.creds"}
		ignored, _ := exec.Command("git", append([]string{"-C", dir, "check-ignore", "go.mod"}, secrets...)...).Output()
		assert.Equal(t, secrets, strings.Fields(string(ignored)), list)
		if list == ".dockerignore" {
			assert.NotRegexp(t, `(?m)^([^#*/\s]|\*[^*])`, string(patterns))
		}
	}
}

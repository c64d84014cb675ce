package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/netsys/schema"
)

// offered returns what a shell is offered for the next word, and cobra's directive to the shell.
func offered(t *testing.T, line string) (words []string, directive string) {
	lines := strings.Split(strings.TrimSpace(call(t, "__completeNoDesc "+line, "").stdout), "\n")
	return lines[:len(lines)-1], lines[len(lines)-1]
}

func TestEveryCommandHasExamplesThatItAccepts(t *testing.T) {
	commands, _ := offered(t, "")
	require.Subset(t, commands, []string{"match", "completion"})
	for _, command := range append(commands, "") {
		if command == "help" {
			continue
		}
		_, text, _ := strings.Cut(call(t, command+" --help").stdout, "Examples:\n")
		found := 0
		for line := range strings.Lines(text) {
			line, ok := strings.CutPrefix(line, "  "+filepath.Base(os.Args[0])+" ")
			if !ok {
				continue
			}
			found++
			assert.True(t, strings.HasPrefix(line, command), "%q is no example of %s", line, command)
			args, err := shellwords.Parse(strings.ReplaceAll(line, "$FINGERPRINT", strings.Repeat("ab", 32)))
			require.NoError(t, err, line)
			// With --help, every flag and value is checked and nothing runs.
			e := call(t, "", append(args, "--help")...)
			assert.Zero(t, e.status, "%s%s", line, e.stderr)
		}
		assert.NotZero(t, found, "%q has no example", command)
	}
}

func TestAShellIsOfferedAFlagsValues(t *testing.T) {
	const files, noFiles, folders = ":0", ":4", ":16"
	for line, want := range map[string]string{
		"match --net":       "quic ws ws+udp sim" + noFiles,
		"match --bot":       "walker shouter spoiler" + noFiles,
		"tournament --bot":  "walker shouter spoiler" + noFiles,
		"fanout --pattern":  "distinct same scene mixed" + noFiles,
		"serve --log-level": "debug info warn error" + noFiles,
		"completion":        "bash zsh fish powershell" + noFiles,
		"match --ticks":     noFiles,
		"match":             noFiles,
		"match --record":    files,
		"fanout --plot":     files,
		"replay":            files,
		"level":             "gltf glb:8",
		"level a.glb":       noFiles,
		"tournament --out":  folders,
	} {
		words, directive := offered(t, line)
		assert.Equal(t, want, strings.Join(words, " ")+directive, line)
	}
}

func TestCompletionPrintsEachShellsScript(t *testing.T) {
	for shell, want := range map[string]string{
		"bash": "complete -o", "zsh": "#compdef", "fish": "complete -c", "powershell": "Register-ArgumentCompleter",
	} {
		assert.Contains(t, call(t, "completion", shell).stdout, want)
	}
	call(t, "completion").failsWith(t, 2, "bash, zsh, fish or powershell")
	call(t, "completion csh").failsWith(t, 2, `not "csh"`)
}

func TestVersionNamesTheProgramTheGameAndTheProtocol(t *testing.T) {
	e := callWith(t.Context(), testgame.New(schema.Version("2.1")), "--version")
	assert.Zero(t, e.status, e.stderr)
	assert.Regexp(t, `^\S+ \S+\ngame +runners, version 2\.1\nengine +Tickwire \S+\nprotocol +1\nbuilt +go`, e.stdout)
}

func TestReplaysExampleNamesARecordingAsTournamentsDo(t *testing.T) {
	record := strings.Fields(call(t, "tournament --show-match 0").stdout)
	require.NotEmpty(t, record)
	assert.Contains(t, call(t, "replay --help").stdout, "replay match"+filepath.Ext(record[len(record)-1])+" ")
}

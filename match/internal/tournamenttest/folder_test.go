package tournamenttest_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/netsys/schema"
)

func TestAKilledRunResumes(t *testing.T) {
	dir := t.TempDir()
	first := spawn(t, "25", three+" --jobs 2 --out", dir).says(hanging)
	awaitResults(t, dir, 25)
	call(t, three+" --out", dir).failsWith(1, "another run is writing")
	first.end()

	played := 0
	resumed := start(t, onMatch(testgame.New(), func(n int) { played = n }), three+" --jobs 1 --out", dir).summary()
	assert.Equal(t, call(t, three).summary(), resumed)
	assert.Equal(t, 35, played)
	eachOnce(t, dir, 60)
}

func TestAnInterruptedRunGivesTheStandingsSoFar(t *testing.T) {
	dir, reached, stopped := t.TempDir(), make(chan bool), make(chan bool)
	r := start(t, onMatch(testgame.New(), func(n int) {
		if n == 14 {
			reached <- true
			<-stopped
		}
	}), three+" --jobs 1 --out", dir)
	<-reached
	r.stop()
	close(stopped)
	s := r.summary()
	assert.False(t, s.Complete)
	eachOnce(t, dir, 13)
	assert.JSONEq(t, r.stdout.String(), read(t, dir, "standings.json"))
	s.Complete = true
	assert.Equal(t, call(t, three+" --matches 13").summary(), s)
}

func TestResultsAreReadHoweverTheyWereLeft(t *testing.T) {
	const line = three + " --matches 12 --jobs 1 --out"
	dir := t.TempDir()
	want := call(t, line, dir).summary()
	whole := read(t, dir, "results.jsonl")
	lines := slices.Collect(strings.Lines(whole))
	for name, text := range map[string]string{
		"a torn line":    whole[:len(whole)-20],
		"zeros":          whole[:len(whole)-20] + "\x00\x00\x00",
		"no last break":  strings.TrimSpace(strings.Join(lines[:5], "")),
		"a gap":          strings.Join(lines[:3], "") + strings.Join(lines[4:], ""),
		"twice, jumbled": strings.Join(lines[6:], "") + whole,
		"from Windows":   "\uFEFF" + strings.ReplaceAll(strings.Join(lines[:5], "\n"), "\n", "\r\n"),
	} {
		write(t, dir, "results.jsonl", text)
		for range 2 { // the second run reads what the first added
			assert.Equal(t, want, call(t, line, dir).summary(), name)
		}
	}
	for words, text := range map[string]string{
		"line 2 of":        lines[0] + lines[1][:30] + "\n" + lines[2],
		"line 1 of":        strings.ReplaceAll(whole, "\n", "\r"),
		"has no index":     "{}\n",
		`match 0 is ["str`: strings.Replace(whole, `"fair"`, `"foul"`, 1),
		"the outcome of":   strings.Replace(whole, `"outcome":"`, `"outcome":"x`, 1),
	} {
		write(t, dir, "results.jsonl", text)
		call(t, line, dir).failsWith(1, words)
		assert.Equal(t, text, read(t, dir, "results.jsonl"), "damage is left as it is")
	}
}

func TestAFolderRefusesADifferentTournament(t *testing.T) {
	const line = three + " --matches 2 --out"
	dir := t.TempDir()
	call(t, line, dir, "--bot", crasher("mine")).summary()
	for change, words := range map[string]string{
		"--seed=2":       "--seed is 1 there and 2 here",
		"--ticks=13":     "--ticks is 12 there and 13 here",
		"--tick-rate=10": "--tick-rate is 30 there and 10 here",
		"--gauntlet":     "--gauntlet is false there and true here",
		"--speed=2":      "the setting Speed is 1 there and 2 here",
		"--bot=quitter":  `"quitter"] here`,
	} {
		call(t, line, dir, "--bot", crasher("mine"), change).failsWith(2, "--out", words)
	}
	call(t, line, dir, "--bot", crasher("mine")+" harder").failsWith(2, "harder")
	start(t, testgame.New(schema.Version("2")), line, dir, "--bot", crasher("mine")).failsWith(2, "the schema is")
	call(t, line, dir, "--bot", crasher("mine"), "--speed=1").summary()

	write(t, dir, "tournament.json", `{"format": 3, "bots": 3}`)
	call(t, line, dir).failsWith(1, "format 3", "newer build")
	require.NoError(t, os.Remove(filepath.Join(dir, "tournament.json")))
	call(t, line, dir).failsWith(2, "no tournament.json")
}

package tournamenttest_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tickwire/tickwire/match/internal/testgame"
)

func memory() (stats runtime.MemStats) {
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats
}

func TestAHugeFileInTheFolderIsRefusedInLittleMemoryAndFewWords(t *testing.T) {
	const line = three + " --matches 2 --out"
	bots := func(n int) string { return `{"format":1,"id":"a","bots":[` + strings.Repeat("{},", n) + "{}]}" }
	for _, c := range []struct {
		file, text string
		status     int
		words      string
	}{
		{"tournament.json", bots(2 << 20), 1, "over 1 MiB"},
		{"tournament.json", bots(300_000), 1, "more than 256 bots"},
		{"tournament.json", `{"format":1,"id":"a","game":"` + strings.Repeat("x", 1e6) + `"}`, 2, "different tournament"},
		{"results.jsonl", bots(2 << 20), 1, "is over 1 MiB"},
		{"results.jsonl", `{"index":0,"bots":["` + strings.Repeat("x", 1e6) + "\"]}\n", 1, "line 1 of"},
	} {
		dir := t.TempDir()
		call(t, line, dir).summary()
		write(t, dir, c.file, c.text)
		before := memory().TotalAlloc
		r := call(t, line, dir)
		assert.Less(t, memory().TotalAlloc-before, uint64(150<<20), c.words)
		if assert.Less(t, len(r.stderr.String()), 5000, c.words) {
			r.failsWith(c.status, c.words)
		}
	}
}

func TestATournamentTooLargeToResumeIsNotBegun(t *testing.T) {
	call(t, three+" --matches 2 --out", t.TempDir(), "--bot", crasher("mine")+" "+strings.Repeat("x", 1<<20)).failsWith(1, "do not fit")
}

func TestTheResultsAfterAMissingLineStayOnDisk(t *testing.T) {
	const line = three + " --jobs 1 --out"
	dir := t.TempDir()
	want := call(t, line, dir).summary()
	_, rest, _ := strings.Cut(read(t, dir, "results.jsonl"), "\n")
	write(t, dir, "results.jsonl", strings.ReplaceAll(rest, `"state_hash":"`, fmt.Sprintf(`"state_hash":"%500000s`, "")))
	t.Setenv("GOGC", "100") // for no ballast
	before, during := memory().HeapAlloc, uint64(0)
	got := start(t, onMatch(testgame.New(), func(int) { during = memory().HeapAlloc }), line, dir).summary()
	assert.Less(t, during, before+5<<20, "the file has 30 MB")
	assert.Equal(t, want.Standings, got.Standings)
}

func TestResultsThatVanishDuringTheRunAreAnError(t *testing.T) {
	const line = three + " --jobs 1 --out"
	dir := t.TempDir()
	call(t, line, dir).summary()
	_, rest, _ := strings.Cut(read(t, dir, "results.jsonl"), "\n")
	write(t, dir, "results.jsonl", rest)
	start(t, onMatch(testgame.New(), func(int) { write(t, dir, "results.jsonl", "") }), line, dir).failsWith(1, "changed during the run")
}

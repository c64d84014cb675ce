package tournament_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/match/internal/tournament"
)

// FuzzResume takes up a folder with any results.jsonl. A file that is refused stays as it was. One
// that is taken loses at most a torn last line, can be summed up, and is ready for another result.
func FuzzResume(f *testing.F) {
	spec := tournament.Spec{Game: "pond", Seed: 1, Bots: []tournament.Entry{{Name: "a"}, {Name: "b"}, {Name: "c"}}}
	for _, seed := range seedLogs(f, spec) {
		f.Add(seed)
	}
	dir := f.TempDir()
	path := filepath.Join(dir, tournament.ResultsFile)
	folder, err := tournament.Open(dir, spec, nil)
	require.NoError(f, err)
	require.NoError(f, folder.Close())

	f.Fuzz(func(t *testing.T, log []byte) {
		require.NoError(t, os.WriteFile(path, log, 0o600))
		var found, again []tournament.Result
		ledger := tournament.NewLedger(spec, 12, nil)
		folder, err := tournament.Open(dir, spec, func(r tournament.Result, line tournament.Line) { ledger.AddStored(r, line); found = append(found, r) })
		kept, readErr := os.ReadFile(path)
		require.NoError(t, readErr)
		if err != nil {
			require.ErrorContains(t, err, "line ")
			require.Equal(t, log, kept)
			return
		}
		added := tournament.Failure(spec.Match(11), errors.New("added"))
		require.NoError(t, errors.Join(folder.Append(added), folder.Close()))
		require.True(t, bytes.HasPrefix(kept, log[:bytes.LastIndexByte(log, '\n')+1]), "a whole line was lost")

		summary, err := ledger.Summary()
		require.NoError(t, err)
		_, err = json.Marshal(summary)
		require.NoError(t, err)

		folder, err = tournament.Open(dir, spec, func(r tournament.Result, _ tournament.Line) { again = append(again, r) })
		require.NoError(t, err)
		require.NoError(t, folder.Close())
		require.False(t, folder.Torn)
		require.Equal(t, append(found, added), again)
	})
}

func TestALineThatAPowerFailureCutAnywhereIsDropped(t *testing.T) {
	spec, dir := tournament.Spec{Game: "pond", Bots: []tournament.Entry{{Name: "a"}, {Name: "b"}}}, t.TempDir()
	line, err := json.Marshal(tournament.Failure(spec.Match(0), errors.New("é")))
	require.NoError(t, err)
	for size := range len(line) + 2 {
		folder, err := tournament.Open(dir, spec, func(tournament.Result, tournament.Line) { t.Error("a torn line was counted") })
		require.NoError(t, err)
		require.NoError(t, folder.Close())
		torn := append(bytes.Clone(line[:min(size, len(line))]), 0, 0)
		require.NoError(t, os.WriteFile(filepath.Join(dir, tournament.ResultsFile), torn, 0o600))
	}
}

// seedLogs has each outcome, and what editors, kills and power failures do to a file.
func seedLogs(f *testing.F, spec tournament.Spec) [][]byte {
	low, high := 0.5, 2.0
	var log bytes.Buffer
	for index, r := range []tournament.Result{
		{Outcome: tournament.FirstWon, Scores: [2]*float64{&high, &low}, StateHash: "00ff"},
		{Outcome: tournament.Drawn, Scores: [2]*float64{&low, &low}, Faults: 1},
		{Outcome: tournament.SecondWon, Forfeits: [2]string{"é\n", ""}},
		{Outcome: tournament.BothForfeited, Forfeits: [2]string{"x", "y"}},
		{Outcome: tournament.Failed, Error: "z"},
	} {
		r.Match = spec.Match(index)
		require.NoError(f, json.NewEncoder(&log).Encode(r))
	}
	whole := log.String()
	var seeds [][]byte
	for _, text := range []string{
		"", "null\n", `{"index":9223372036854775807}`, whole, whole + whole, whole[:len(whole)-1], whole[:len(whole)-9],
		whole[:40] + "\x00\x00", whole[:len(whole)-1] + "\x00\x00", whole[:40] + "\n" + whole, "\uFEFF" + whole + "\r\n \n",
	} {
		seeds = append(seeds, []byte(text))
	}
	return seeds
}

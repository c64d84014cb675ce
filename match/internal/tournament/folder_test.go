package tournament_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/match/internal/tournament"
)

// The sample is never written again: it pins the files, the schedule and the hash.
func TestAFolderOfFormat1IsStillRead(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	spec := tournament.Spec{
		Game: "arena", Schema: "cd9487350f86679d", Seed: 1, Ticks: 300, TickRate: 30,
		Bots:     []tournament.Entry{{Name: "ace"}, {Name: "soldier"}, {Name: "broken", External: true, Command: `python3 -c "1/0"`}},
		Settings: json.RawMessage(`{"Size":60,"Nightfall":5,"Teams":0,"ViewDistance":0}`),
	}
	ledger := tournament.NewLedger(spec, 12, nil)
	folder, err := tournament.Open(dir, spec, ledger.AddStored)
	require.NoError(t, err)
	require.NoError(t, folder.Close())
	s, err := ledger.Summary()
	require.NoError(t, err)
	assert.True(t, s.Complete)
	assert.Equal(t, "2ceded6338bcf19edb083c5d0664cbd0", s.ResultsHash)
	assert.Equal(t, 8, s.Standings[2].Forfeits)
}

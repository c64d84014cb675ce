package tournament_test

import (
	"encoding/json"
	"os"
	"testing"
	"time"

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

func TestAFolderOfFormat2IsStillRead(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/format2")))
	const policy = "30dea12952098ba2df776973b1d47b11cc4319b93f2a8fe5bc68ce30e1be707e"
	spec := tournament.Spec{
		Game: "arena", Schema: "cd9487350f86679d", Seed: 1, Ticks: 300, TickRate: 30,
		Bots:     []tournament.Entry{{Name: "mine", External: true, Command: "policy:policy.json", Policy: policy}, {Name: "rookie"}},
		Settings: json.RawMessage(`{"Size":80,"Nightfall":5,"Teams":0,"ViewDistance":0}`),
		Link:     tournament.Link{Latency: 50 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05, Burst: 2, Duplicate: 0.01, Bandwidth: 50000},
	}
	ledger := tournament.NewLedger(spec, 4, nil)
	folder, err := tournament.Open(dir, spec, ledger.AddStored)
	require.NoError(t, err)
	require.NoError(t, folder.Close())
	assert.True(t, ledger.Done())
}

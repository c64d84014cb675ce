package tournamenttest_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/match/internal/testgame"
)

// savePolicy writes a policy that shouts so many times, and returns the flag for it.
func savePolicy(t *testing.T, dir, shouts string) string {
	write(t, dir, "policy.json", strings.Replace(read(t, "../../train/testdata", "policy1.json"), "9.5", shouts, 1))
	return "--bot=mine=policy:" + filepath.Join(dir, "policy.json")
}

func TestAFolderIsNotResumedWithAnotherPolicyOrLink(t *testing.T) {
	t.Parallel()
	const line = "tournament --json --ticks 30 --bot weak --latency 50ms --out"
	out, dir := t.TempDir(), t.TempDir()
	mine := savePolicy(t, dir, "9")
	call(t, line, out, mine, "--matches=2").summary()
	assert.Contains(t, read(t, out, "tournament.json"), `"format": 2`)

	call(t, line, out, mine, "--loss=5%").failsWith(2, "the link is --latency 50ms there and --latency 50ms --loss 0.05 here")
	call(t, line, out, savePolicy(t, dir, "20")).failsWith(2, "the SHA-256 of the policy of mine is")
	call(t, line, out, savePolicy(t, dir, "9"), "--matches=4").summary()
	eachOnce(t, out, 4)

	plain := t.TempDir()
	call(t, "tournament --json --ticks 5 --matches 2 --bot weak,strong --out", plain).summary()
	assert.Contains(t, read(t, plain, "tournament.json"), `"format": 1`, "older builds may go on with it")
}

func TestAMatchOnABadLinkIsPlayedAgainByItsCommand(t *testing.T) {
	t.Parallel()
	const line = "tournament --json --ticks 60 --matches 2 --bot weak"
	const link = " --latency 80ms --jitter 20ms --loss 10% --burst 2 --duplicate 1% --bandwidth 50kB"
	out, perfect, mine := t.TempDir(), t.TempDir(), savePolicy(t, t.TempDir(), "9")
	call(t, line+link, mine, "--out", out).summary()
	call(t, line, mine, "--out", perfect).summary()
	first := eachOnce(t, out, 2)[0]
	assert.NotEqual(t, eachOnce(t, perfect, 2)[first.Index].StateHash, first.StateHash)

	index, err := json.Marshal(first.Index)
	require.NoError(t, err)
	words, err := shellwords.Parse(decode[struct{ Rerun string }](call(t, line+link, mine, "--show-match", string(index)), 0).Rerun)
	require.NoError(t, err)
	again := decode[map[string]any](call(t, "", append(words[1:len(words)-2], "--json")...), 0)
	assert.Equal(t, first.StateHash, again["state_hash"])
}

func TestAWorkerPlaysOnlyTheSamePolicy(t *testing.T) {
	t.Parallel()
	const line = "tournament --matches 4 --ticks 30 --json --bot weak --latency 50ms"
	b, mine := newBroker(t, &server.Options{}), savePolicy(t, t.TempDir(), "9")
	r := start(t, testgame.New(), line, mine, "--nats", b.ClientURL()).says(waiting)
	for _, other := range []string{savePolicy(t, t.TempDir(), "20"), "--bot=" + crasher("mine"), "--bot=weak"} {
		start(t, testgame.New(), "worker"+b.flag(), other).says("declining").says("the file whose SHA-256 is")
	}
	start(t, testgame.New(), "worker"+b.flag(), savePolicy(t, t.TempDir(), "9"))
	assert.Equal(t, call(t, line, mine).summary().ResultsHash, r.summary().ResultsHash)
}

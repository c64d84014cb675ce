package cli_test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/netsys/replica"
	"github.com/tickwire/tickwire/netsys/schema"
	"github.com/tickwire/tickwire/netsys/token"
)

const briefServe = "serve --listen 127.0.0.1:0 --ticks 2 "

func TestServeTakesTheGamesSettings(t *testing.T) {
	var got testgame.Settings
	g := testgame.New()
	withServer(g, func(s *tickwire.Server) { got = g.Settings.Get(s.World) })
	e := callWith(t.Context(), g, strings.Fields(briefServe+"--speed 2.5")...)
	assert.Zero(t, e.status, e.stderr)
	assert.EqualValues(t, 2.5, got.Speed)
	assert.Regexp(t, `fingerprint +[0-9a-f]{64}\n`, e.stderr)
	assert.Contains(t, e.stdout, "runners: 2 ticks")
}

// settingsServed returns the settings that a game's server has when serve is given some flags.
func settingsServed[S any](t *testing.T, flags string) (got S) {
	t.Helper()
	s := schema.New("stadium")
	settings := replica.DeclareSettings(s, got)
	g := &testgame.Game{Game: tickwire.Game{Schema: s, Server: func(server *tickwire.Server) error {
		got = settings.Get(server.World)
		return nil
	}}}
	e := callWith(t.Context(), g, strings.Fields(briefServe+flags)...)
	assert.Zero(t, e.status, e.stderr)
	return got
}

func TestAGamesSettingTakesOverAFlagThatYields(t *testing.T) {
	assert.EqualValues(t, 7, settingsServed[struct{ MaxSpectators int32 }](t, "--max-spectators 7").MaxSpectators)
	assert.EqualValues(t, 7, settingsServed[struct{ RecordInputs int32 }](t, "--record-inputs 7").RecordInputs)
}

func TestAServerThatFailsStillReports(t *testing.T) {
	g := withServer(testgame.New(), func(s *tickwire.Server) {
		s.World.AddSystem("Lava", func(*ecs.World) error { return errors.New("out of lava") })
	})
	e := callWith(t.Context(), g, strings.Fields(briefServe+"--json")...)
	assert.Equal(t, 1, e.result(t, 1).Ticks)
	assert.Regexp(t, `the server failed in tick \d+: system "Lava": out of lava`, e.stderr)
}

func TestAReadyFileThatCannotBeWrittenStopsTheServer(t *testing.T) {
	call(t, briefServe+"--ready-file", filepath.Join(t.TempDir(), "no", "ready")).failsWith(t, 1, "cannot write --ready-file")
}

func TestAnEmptySecretDoesNotOpenTheServer(t *testing.T) {
	call(t, briefServe+"--token-secret-file", fileWith(t, "\n")).failsWith(t, 2, "--token-secret-file", "at least 32")
	t.Setenv("TICKWIRE_TOKEN_SECRET", "")
	call(t, briefServe).failsWith(t, 2, "$TICKWIRE_TOKEN_SECRET", "at least 32")
}

func TestTokenSignsWithTheSecretFromAFileOrTheEnvironment(t *testing.T) {
	secret := strings.Repeat("s3cret", 6)
	key, err := token.NewKey("runners", []byte(secret))
	require.NoError(t, err)
	fromFile := call(t, "token --identity ada --token-secret-file", fileWith(t, "\uFEFF"+secret+"\r\n"))
	t.Setenv("TICKWIRE_TOKEN_SECRET", secret)
	for _, e := range []ending{fromFile, call(t, "token --identity ada")} {
		identity, err := key.Verify(strings.TrimSpace(e.stdout))
		assert.NoError(t, err, e.stderr)
		assert.Equal(t, "ada", identity)
	}
}

func TestAGameWithoutTheCommandLineLinksNoneOfItsLibraries(t *testing.T) {
	linked, err := exec.Command("go", "list", "-deps", "../..", "..", "../matchtest", "../../netsys/...", "../../systems").Output()
	require.NoError(t, err)
	assert.Contains(t, string(linked), "quic-go")
	assert.NotRegexp(t, "cobra|pflag|prometheus|progressbar", string(linked))
}

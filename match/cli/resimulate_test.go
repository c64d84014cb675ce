package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/internal/testgame"
)

// gameWithRule is the test game with one more system, which acts in tick 20.
func gameWithRule(rule func(*ecs.World)) *testgame.Game {
	g := testgame.New()
	setUp := g.Server
	g.Server = func(s *tickwire.Server) error {
		s.World.AddSystem("rule", func(w *ecs.World) error {
			if w.Tick() == 20 {
				rule(w)
			}
			return nil
		}, ecs.In(ecs.AfterUpdate))
		return setUp(s)
	}
	return g
}

func keysOf(t *testing.T, e ending) (keys map[string]any) {
	require.NoError(t, json.Unmarshal([]byte(e.stdout), &keys), e.stderr)
	return keys
}

func TestResimulateGivesTheHashOrNamesTheDivergence(t *testing.T) {
	file := filepath.Join(t.TempDir(), "match.twr")
	played := keysOf(t, call(t, "match --net sim --bots 2 --bot walker --ticks 70 --loss 5% --json --record-inputs --record", file))
	assert.NotContains(t, keysOf(t, call(t, "replay --json", file)), "diverged_at")

	same := call(t, "replay --resimulate --json", file)
	assert.Zero(t, same.status, same.stderr)
	assert.Subset(t, keysOf(t, same), map[string]any{"resimulated_hash": played["state_hash"], "diverged_at": nil})
	assert.Regexp(t, `diverged +no`, call(t, "replay --resimulate", file).stdout)

	changed := callWith(t.Context(), gameWithRule(func(w *ecs.World) {
		for _, at := range ecs.Each[components.Transform](w) {
			at.Position.Y++
		}
	}), "replay", "--resimulate", "--json", file)
	changed.failsWith(t, 1, "tick 20", "component tickwire.Transform of entity 1")
	assert.EqualValues(t, 20, keysOf(t, changed)["diverged_at"])
	assert.Subset(t, keysOf(t, changed)["divergence"], map[string]any{"entity": 1.0, "component": "tickwire.Transform"})

	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, whole[:len(whole)*4/5], 0o600))
	cut := call(t, "replay --resimulate --json", file)
	assert.Zero(t, cut.status, cut.stderr)
	assert.Subset(t, keysOf(t, cut), map[string]any{"complete": false, "resimulated_hash": keysOf(t, cut)["state_hash"], "diverged_at": nil})
}

func TestResimulateShowsThePanicThatEndedAServer(t *testing.T) {
	file := filepath.Join(t.TempDir(), "match.twr")
	buggy := gameWithRule(func(*ecs.World) { panic("a bad rule") })
	require.Equal(t, 1, callWith(t.Context(), buggy, strings.Fields("match --net sim --bots 1 --bot walker --record-inputs --record "+file)...).status)
	again := callWith(t.Context(), buggy, "replay", "--resimulate", "--json", file)
	assert.Equal(t, 1, again.status)
	assert.Contains(t, again.stderr, "resimulate_test.go", "the stack is shown")
	keys := keysOf(t, again)
	assert.Subset(t, keys, map[string]any{"resimulated_hash": keys["state_hash"], "diverged_at": nil})
	assert.Regexp(t, "tick 20: .*a bad rule", keys["failure"])
}

func TestTheFlagsSayWhatTheyNeed(t *testing.T) {
	call(t, "match --record-inputs").failsWith(t, 2, "--record FILE")
	call(t, "serve --record-inputs").failsWith(t, 2, "--record FILE")
	call(t, "host --record-inputs").failsWith(t, 2, "--record-dir DIR")
	file := filepath.Join(t.TempDir(), "match.twr")
	require.Zero(t, call(t, "match --net sim --bots 1 --bot walker --ticks 2 --record", file).status)
	call(t, "replay --resimulate", file).failsWith(t, 1, "no inputs", "--record-inputs")
}

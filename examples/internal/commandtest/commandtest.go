// Package commandtest runs an example's commands in its tests.
package commandtest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/match/cli"
)

// Run plays a command as the example's main would, and decodes its result.
func Run[T any](t *testing.T, game tickwire.Game, line string, options ...cli.Option) (result T) {
	t.Helper()
	var stdout, stderr strings.Builder
	require.Zero(t, cli.Run(t.Context(), game, strings.Fields(line+" --json"), &stdout, &stderr, options...), stderr.String())
	assert.NotContains(t, stderr.String(), "level=", "nothing is logged")
	require.NoError(t, json.Unmarshal([]byte(stdout.String()), &result))
	return result
}

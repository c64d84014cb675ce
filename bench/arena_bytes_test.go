package bench_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/netsys"
)

// Release 1's bytes a second for each bot in the same match.
const releasedBytesDown, releasedBytesUp = 7359, 1958

func TestTheArenaTakesFewerBytesThanInRelease1(t *testing.T) {
	fixture.SkipIfShort(t)
	result, err := match.Run(t.Context(), arena.Game(), match.Config{
		Bots: arena.Bots(), Players: 16, Ticks: 1800, Seed: 1, Net: match.Sim,
		Links: []match.Link{{Conditions: netsys.Conditions{Latency: 50 * time.Millisecond}}},
	})
	require.NoError(t, err)
	assert.LessOrEqual(t, result.BytesDown, 0.6*releasedBytesDown)
	assert.LessOrEqual(t, result.BytesUp, 0.75*releasedBytesUp)
}

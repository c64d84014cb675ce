package tournamenttest_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match/cli"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/match/internal/tournament"
)

// startWithHanger is start with one more bot, which does not return until the test is over.
func startWithHanger(t *testing.T, line string, more ...string) *run {
	g := testgame.New()
	hanger := g.Bot("hanger", func(*ecs.World, ecs.Entity) error { <-t.Context().Done(); return nil })
	return begin(t, func(ctx context.Context, r *run) int {
		return cli.Run(ctx, g.Game, append(strings.Fields(line), more...), &r.stdout, &r.stderr, cli.Bots(append(bots(g), hanger)...))
	})
}

const withHanger = "tournament --bot strong,weak,hanger --matches 6 --ticks 12 --json"

func assertOnlyTheHangerForfeited(t *testing.T, s tournament.Summary) {
	t.Helper()
	assert.True(t, s.Complete)
	for _, standing := range s.Standings {
		assert.Equal(t, map[string]int{"hanger": 4}[standing.Bot], standing.Forfeits, standing.Bot)
	}
	require.NotEmpty(t, s.FirstForfeits)
	assert.Contains(t, s.FirstForfeits[0].Forfeits[1], "did not return within 1s")
}

func TestAGoBotThatHangsForfeitsItsMatches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startWithHanger(t, withHanger+" --bot-timeout 1s --jobs 1")
		assertOnlyTheHangerForfeited(t, r.summary())
		assert.Contains(t, r.stdout.String(), "--bot-timeout 1s", "the command that plays a match again")
		assert.Equal(t, r.summary(), startWithHanger(t, withHanger+" --bot-timeout 1s --jobs 4").summary())
	})
}

func TestAWorkerOutlivesAGoBotThatHangs(t *testing.T) {
	t.Parallel()
	b := newBroker(t, &server.Options{})
	startWithHanger(t, "worker --jobs 2 --bot-timeout 1s"+b.flag())
	assertOnlyTheHangerForfeited(t, startWithHanger(t, withHanger+b.flag()).summary())
}

func TestATournamentStopsBeforeHungBotsFillItsProcess(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		r := startWithHanger(t, "tournament --bot weak,hanger --matches 400 --ticks 12 --jobs 1 --bot-timeout 10ms --json --out", dir)
		r.failsWith(1, "256 bots or servers hang")
		eachOnce(t, dir, decode[tournament.Summary](r, 1).Matches)
	})
}

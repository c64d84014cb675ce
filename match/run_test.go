package match_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/netsys"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func config(net match.Net, bots ...match.Bot) match.Config {
	return match.Config{Bots: bots, Net: net, Ticks: 30, Seed: 1, Logger: slog.New(slog.DiscardHandler)}
}

func play(t *testing.T, g *testgame.Game, c match.Config) match.Result {
	t.Helper()
	result, err := match.Run(t.Context(), g.Game, c)
	require.NoError(t, err)
	return result
}

func onBothNets(t *testing.T, test func(*testing.T, *testgame.Game, match.Net)) {
	t.Parallel()
	for _, net := range []match.Net{match.Sim, match.QUIC} {
		t.Run(string(net), func(t *testing.T) {
			t.Parallel()
			test(t, testgame.New(), net)
		})
	}
}

func TestMatchConvergesOnABadLink(t *testing.T) {
	onBothNets(t, func(t *testing.T, g *testgame.Game, net match.Net) {
		c := config(net, g.Bots()...)
		c.Players, c.Ticks = 5, 60
		c.Links = []match.Link{{Conditions: netsys.Conditions{
			Latency: 30 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05, Duplicate: 0.05, Burst: 2, Bandwidth: 100_000,
		}}}
		r := play(t, g, c)

		assert.True(t, r.Converged)
		assert.Equal(t, 60, r.Ticks)
		assert.Len(t, r.Standings, 5)
		assert.Equal(t, []string{"shouter-4", "walker"}, []string{r.Players[3].Name, r.Players[4].Kind})
		assert.Greater(t, r.Players[0].Stats.Traffic.RTT, 50*time.Millisecond, "the link's delay must apply")
		assert.Positive(t, r.PredictedTicks)
		assert.Positive(t, r.BytesDown)
		assert.Positive(t, r.BytesUp)

		echo := r.Calls["Runner.Echo"]
		assert.Positive(t, echo.Calls)
		assert.Equal(t, 5*echo.Calls, echo.Expected)
		assert.Equal(t, echo.Expected, echo.Executed)
	})
}

func TestASpoiledReplicaDoesNotConverge(t *testing.T) {
	onBothNets(t, func(t *testing.T, g *testgame.Game, net match.Net) {
		r := play(t, g, config(net, g.Bots()[0], g.Spoiler()))
		assert.False(t, r.Converged)
		assert.True(t, r.Players[0].Converged)
		assert.False(t, r.Players[1].Converged)
	})
}

func TestOthersPlayOnWhenABotFails(t *testing.T) {
	onBothNets(t, func(t *testing.T, g *testgame.Game, net match.Net) {
		r := play(t, g, config(net, g.Bots()[0], g.Bot("broken", func(*ecs.World, ecs.Entity) error { panic("lost my way") })))
		assert.Equal(t, 30, r.Ticks)
		assert.False(t, r.Converged)
		assert.True(t, r.Players[0].Converged)
		assert.NoError(t, r.Players[0].Err)
		assert.ErrorContains(t, r.Players[1].Err, "lost my way")
	})
}

func TestABotThatCannotJoinFailsTheMatch(t *testing.T) {
	onBothNets(t, func(t *testing.T, g *testgame.Game, net match.Net) {
		broken := match.Bot{Name: "broken", Setup: func(*tickwire.Client) error { return errors.New("no model file") }}
		_, err := match.Run(t.Context(), g.Game, config(net, g.Bots()[0], broken))
		assert.ErrorContains(t, err, "broken-2 could not join")
		assert.ErrorContains(t, err, "no model file")
	})
}

func TestAnErrorOfTheServerFailsTheMatch(t *testing.T) {
	onBothNets(t, func(t *testing.T, g *testgame.Game, net match.Net) {
		cause, game := errors.New("out of lava"), g.Game
		game.Server = func(s *tickwire.Server) error {
			s.World.AddSystem("Lava", func(*ecs.World) error { return cause })
			return nil
		}
		_, err := match.Run(t.Context(), game, config(net, g.Bots()...))
		assert.ErrorIs(t, err, cause)
	})
}

func TestCancellingGivesTheResultsSoFar(t *testing.T) {
	onBothNets(t, func(t *testing.T, g *testgame.Game, net match.Net) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c := config(net, g.Bots()...)
		c.Ticks = 0
		c.Progress = func(ticks int) {
			if ticks == 20 {
				cancel()
			}
		}
		r, err := match.Run(ctx, g.Game, c)
		require.NoError(t, err)
		assert.True(t, r.Interrupted)
		assert.True(t, r.Converged)
		assert.Equal(t, 20, r.Ticks)
		assert.Len(t, r.Standings, 2)

		r, err = match.Run(ctx, g.Game, c)
		require.NoError(t, err)
		assert.True(t, r.Interrupted)
		assert.Zero(t, r.Ticks, "a context that has ended already")
	})
}

func TestABotThatNeverLoadsFailsTheMatch(t *testing.T) {
	stuck := match.Bot{Setup: func(c *tickwire.Client) error {
		c.OnLoad(func(string, func()) {})
		return nil
	}}
	_, err := match.Run(t.Context(), testgame.New().Game, config(match.Sim, stuck))
	assert.ErrorContains(t, err, "only 0 of 1 bots had loaded")
}

func TestABadConfigNamesItsFault(t *testing.T) {
	g := testgame.New()
	for want, spoil := range map[string]func(*match.Config){
		"no bots":           func(c *match.Config) { c.Bots = nil },
		"Players is -1":     func(c *match.Config) { c.Players = -1 },
		"TimeLimit is -1ns": func(c *match.Config) { c.TimeLimit = -1 },
		`no net "tcp"`:      func(c *match.Config) { c.Net = "tcp" },
		"Links[1]: loss is": func(c *match.Config) { c.Links = []match.Link{{}, {Conditions: netsys.Conditions{Loss: 5}}} },
		"needs the net sim": func(c *match.Config) { c.Links = []match.Link{{Drift: 0.01}} },
		"drift is -1":       func(c *match.Config) { c.Links = []match.Link{{Drift: -1}} },
		`"Gravity"`:         func(c *match.Config) { c.Settings = []byte(`{"Gravity": 1}`) },
	} {
		c := config(match.QUIC, g.Bots()...)
		spoil(&c)
		_, err := match.Run(t.Context(), g.Game, c)
		assert.ErrorContains(t, err, want)
	}
}

package arena_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/internal/arena"
	"github.com/tickwire/tickwire/internal/testing/fixture"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/matchtest"
	"github.com/tickwire/tickwire/netsys"
)

// botMatch starts a match in which the given kinds of bot take turns to fill the places.
func botMatch(t testing.TB, config matchtest.Config, places int, kinds ...match.Bot) *matchtest.Match {
	config.Server.WaitFor = places
	m := matchtest.NewWith(t, arena.Game(), config)
	for i := range places {
		kind := kinds[i%len(kinds)]
		m.Connect(arena.Game(), tickwire.ClientConfig{Name: kind.Name, Setup: kind.Setup})
	}
	m.Await(m.Clients...)
	return m
}

func seeded(seed uint64) matchtest.Config {
	return matchtest.Config{Server: tickwire.ServerConfig{Seed: seed}}
}

func playOut(t *testing.T, m *matchtest.Match) tickwire.Outcome {
	m.Step(300)
	require.True(t, m.Finish(), "the replicas converge")
	assert.NotRegexp(t, "level=(WARN|ERROR)", m.Log())
	outcome, _ := m.Server.Outcome()
	return outcome
}

func total(o tickwire.Outcome, detail string) (sum float64) {
	for _, s := range o.Standings {
		sum += s.Details[detail]
	}
	return sum
}

func meanScore(o tickwire.Outcome, kind string) float64 {
	var sum, n float64
	for _, s := range o.Standings {
		if s.Name == kind {
			sum, n = sum+s.Score, n+1
		}
	}
	return sum / n
}

func TestBotsRankInOrderInACrowd(t *testing.T) {
	fixture.SkipIfShort(t)
	bots, crates, ordered := arena.Bots(), 0.0, 0
	for seed := range uint64(8) {
		o := playOut(t, botMatch(t, seeded(seed), 16, bots...))
		ace, soldier, rookie := meanScore(o, "ace"), meanScore(o, "soldier"), meanScore(o, "rookie")
		t.Logf("seed %d: ace %.1f, soldier %.1f, rookie %.1f; %v kills, %v crates", seed, ace, soldier, rookie, total(o, "kills"), total(o, "crates"))
		assert.Greater(t, ace, rookie, "seed %d", seed)
		if ace > soldier && soldier > rookie {
			ordered++
		}
		assert.Greater(t, total(o, "kills"), 15.0, "seed %d", seed)
		assert.Equal(t, total(o, "kills"), total(o, "deaths"), "seed %d", seed)
		crates += total(o, "crates")
	}
	assert.GreaterOrEqual(t, ordered, 7, "ten seconds leave room for a rare upset")
	assert.Positive(t, crates)
}

func TestTheStrongerBotWinsMostDuels(t *testing.T) {
	fixture.SkipIfShort(t)
	const duels = 30
	bots := arena.Bots()
	for i, strong := range bots {
		for _, weak := range bots[i+1:] {
			wins, losses := 0, 0
			for seed := range uint64(duels) {
				pair := []match.Bot{strong, weak, strong}[seed%2:]
				o := playOut(t, botMatch(t, seeded(seed), 2, pair...))
				if lead := meanScore(o, strong.Name) - meanScore(o, weak.Name); lead > 0 {
					wins++
				} else if lead < 0 {
					losses++
				}
			}
			t.Logf("%s against %s: %d won and %d lost of %d", strong.Name, weak.Name, wins, losses, duels)
			assert.Greater(t, wins, duels/2)
			assert.Greater(t, wins, 3*losses)
		}
	}
}

func TestASeedFixesTheMatch(t *testing.T) {
	play := func(seed uint64) (tickwire.Outcome, uint64) {
		config := seeded(seed)
		config.Link = netsys.Conditions{Latency: 30 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.05}
		m := botMatch(t, config, 6, arena.Bots()...)
		return playOut(t, m), m.Server.Stats().Traffic.BytesSent
	}
	first, firstBytes := play(1)
	again, againBytes := play(1)
	other, _ := play(2)
	assert.Equal(t, first, again)
	assert.Equal(t, firstBytes, againBytes)
	assert.NotEqual(t, first.StateHash, other.StateHash)
}

func TestBotsPlayQuietlyOnBadLinksAndWithAnySettings(t *testing.T) {
	fixture.SkipIfShort(t)
	lossy := netsys.Conditions{Latency: 40 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.2, Duplicate: 0.05}
	for name, config := range map[string]matchtest.Config{
		"lossy":       {Link: lossy},
		"slow":        {Link: netsys.Conditions{Latency: 150 * time.Millisecond, Loss: 0.05, Burst: 4}, Server: tickwire.ServerConfig{Limits: tickwire.Limits{Rewind: time.Second}}},
		"short sight": {Link: lossy, Server: tickwire.ServerConfig{Settings: json.RawMessage(`{"Size":150,"ViewDistance":25,"Teams":2}`)}},
		"cramped":     {Server: tickwire.ServerConfig{Settings: json.RawMessage(`{"Size":40,"Teams":8}`)}},
		"fast ticks":  {Server: tickwire.ServerConfig{TickRate: 60}},
		"slow ticks":  {Server: tickwire.ServerConfig{TickRate: 10}},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Positive(t, total(playOut(t, botMatch(t, config, 16, arena.Bots()...)), "kills"))
		})
	}
}

// BenchmarkMatch times a tick of the server and 16 bots together.
func BenchmarkMatch(b *testing.B) {
	m := botMatch(b, seeded(1), 16, arena.Bots()...)
	b.ReportAllocs()
	for b.Loop() {
		m.Step(1)
	}
	b.ReportMetric(float64(b.N)/30/b.Elapsed().Seconds(), "x-real-time")
}

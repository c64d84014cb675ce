package match_test

import (
	"bytes"
	"context"
	"os/exec"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/match"
	"github.com/tickwire/tickwire/match/internal/testgame"
	"github.com/tickwire/tickwire/netsys"
)

// hangers returns bots that call hang, each in another part of a client's life.
func hangers(hang func()) map[string]match.Bot {
	bot := func(setup func(*tickwire.Client)) match.Bot {
		return match.Bot{Name: "hanger", Setup: func(c *tickwire.Client) error { setup(c); return nil }}
	}
	return map[string]match.Bot{
		"Setup":        bot(func(*tickwire.Client) { hang() }),
		"OnLoad":       bot(func(c *tickwire.Client) { c.OnLoad(func(string, func()) { hang() }) }),
		"OnJoin":       bot(func(c *tickwire.Client) { c.OnJoin(func() error { hang(); return nil }) }),
		"OnDisconnect": bot(func(c *tickwire.Client) { c.OnDisconnect(func(*netsys.Disconnect) { hang() }) }),
		"a system": bot(func(c *tickwire.Client) {
			c.World.AddSystem("Hang", func(*ecs.World) error { hang(); return nil }, ecs.Every(10))
		}),
	}
}

// hangUntilEnd returns a function that returns only once the test is over.
func hangUntilEnd(t *testing.T) func() { return func() { <-t.Context().Done() } }

func TestAGoBotThatHangsForfeitsAndTheOthersPlayOn(t *testing.T) {
	onBothNets(t, func(t *testing.T, g *testgame.Game, net match.Net) {
		for place, hanger := range hangers(hangUntilEnd(t)) {
			t.Run(place, func(t *testing.T) {
				t.Parallel()
				c := config(net, g.Bots()[1], hanger, g.Bots()[1])
				c.TimeLimit = 500 * time.Millisecond
				r := play(t, g, c)
				require.NotNil(t, r.Players[1].Forfeit())
				assert.Contains(t, r.Players[1].Forfeit().Cause, "did not return within")
				assert.Equal(t, 30, r.Ticks)
				assert.True(t, r.Converged)
				assert.True(t, r.Players[0].Converged && r.Players[2].Converged)
				assert.Greater(t, r.Standings[1].Score, 100.0)
			})
		}
	})
}

func TestBotsThatHangInSeveralJobsForfeitAsInOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New()
		for place, hanger := range hangers(hangUntilEnd(t)) {
			c := config(match.Sim, hanger, g.Bots()[1], hanger, hanger, g.Bots()[1])
			c.TimeLimit = time.Second
			one := play(t, g, c)
			c.Jobs = 2
			two := play(t, g, c)
			assert.Equal(t, one.Outcome, two.Outcome, place)
			for i, p := range two.Players {
				assert.Equal(t, one.Players[i].Err, p.Err, place)
			}
		}
	})
}

func TestABotThatHangsBeforeAnotherHasConnectedForfeits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New()
		c := config(match.Sim, hangers(hangUntilEnd(t))["Setup"], g.Bots()[1])
		c.TimeLimit, c.Links = time.Second, []match.Link{{}, {Conditions: netsys.Conditions{Latency: 200 * time.Millisecond}}}
		r := play(t, g, c)
		assert.EqualError(t, r.Players[0].Err, "forfeit: its Go code did not return within 3s")
		assert.True(t, r.Players[1].Converged)
	})
}

func TestABotThatWakesAfterItsForfeitChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New()
		wakingAt := func(tick int) match.Result {
			woken, wake := context.WithCancel(t.Context())
			defer wake()
			c := config(match.Sim, g.Bots()[1], match.Bot{Setup: func(c *tickwire.Client) error {
				c.World.AddSystem("Hang", func(*ecs.World) error { <-woken.Done(); return nil }, ecs.Every(10))
				return g.Bots()[1].Setup(c)
			}})
			c.TimeLimit, c.Links = time.Second, []match.Link{{Conditions: netsys.Conditions{Latency: 90 * time.Millisecond, Loss: 0.1}}}
			c.Progress = func(ticks int) {
				if ticks == tick {
					wake()
					synctest.Wait()
				}
			}
			return play(t, g, c)
		}
		never := wakingAt(-1)
		for tick := 12; tick < 20; tick++ {
			r := wakingAt(tick)
			assert.Equal(t, never.Players[1], r.Players[1])
			assert.Equal(t, never.Outcome, r.Outcome)
			assert.Equal(t, never.Server.Traffic, r.Server.Traffic)
		}
	})
}

func TestATimeLimitThatNoTickPassesChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New()
		slow := g.Bot("slow", func(*ecs.World, ecs.Entity) error { time.Sleep(990 * time.Millisecond); return nil })
		c := config(match.Sim, g.Bots()[1], slow)
		c.Links = []match.Link{{Conditions: netsys.Conditions{Loss: 0.2, Jitter: 30 * time.Millisecond}}}
		free := play(t, g, c)
		c.TimeLimit = 2 * time.Second // a step may run the systems twice
		limited := play(t, g, c)
		assert.True(t, limited.Players[1].Converged)
		assert.Equal(t, free.Outcome, limited.Outcome)
		assert.Equal(t, free.Server.Traffic, limited.Server.Traffic)
	})
}

func TestAProgramKeepsItsOwnTimeLimit(t *testing.T) {
	if _, err := exec.LookPath("sleep"); err != nil {
		t.Skip("there is no sleep command")
	}
	t.Parallel()
	g := testgame.New()
	c := config(match.Sim, g.Bots()[0], match.Command("mute", []string{"sleep", "60"}, match.CommandConfig{TimeLimit: 500 * time.Millisecond}))
	c.TimeLimit = 200 * time.Millisecond
	assert.ErrorContains(t, play(t, g, c).Players[1].Err, "did not answer within 1.5s")
}

func TestStoppingDoesNotWaitOutTheLimitOfABotThatHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		c := config(match.Sim, g.Bots()[1], hangers(hangUntilEnd(t))["a system"])
		c.TimeLimit = time.Hour
		r, err := match.Run(ctx, g.Game, c)
		require.NoError(t, err)
		assert.True(t, r.Interrupted)
		assert.True(t, r.Players[0].Converged)
		assert.Less(t, r.Wall, time.Minute+10*time.Second)
	})
}

// failsWithAServerThatHangs calls hang in the server's set-up, or else in its tenth tick of play.
func failsWithAServerThatHangs(t *testing.T, net match.Net, inSetup bool, want string) {
	g, hang := testgame.New(), hangUntilEnd(t)
	game, left := g.Game, make(chan bool, 1)
	game.Server = func(s *tickwire.Server) error {
		if inSetup {
			hang()
		}
		s.World.AddSystem("Hang", func(*ecs.World) error { hang(); return nil }, ecs.Every(10))
		return g.Server(s)
	}
	c := config(net, match.Bot{Setup: func(c *tickwire.Client) error {
		c.OnDisconnect(func(*netsys.Disconnect) { left <- true })
		return nil
	}})
	c.TimeLimit, c.Record = time.Second, new(bytes.Buffer)
	_, err := match.Run(t.Context(), game, c)
	assert.EqualError(t, err, "the server hangs: the game's code did not return within "+want)
	assert.Equal(t, !inSetup, len(left) == 1, "a bot that was set up is closed")
}

func TestAServerThatHangsFailsTheMatch(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { failsWithAServerThatHangs(t, match.Sim, true, "30s") })
	synctest.Test(t, func(t *testing.T) { failsWithAServerThatHangs(t, match.Sim, false, "10s") })
	if !testing.Short() {
		failsWithAServerThatHangs(t, match.QUIC, false, "10s")
	}
}

func TestAPanicInASetUpReachesTheCallerUnderATimeLimit(t *testing.T) {
	c := config(match.Sim, match.Bot{Setup: func(*tickwire.Client) error { panic("no map") }})
	c.TimeLimit = time.Minute
	assert.PanicsWithValue(t, "no map", func() { play(t, testgame.New(), c) })
}

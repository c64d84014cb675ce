package behaviour_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/netsys"
)

// rankByID gives each peer its ID as its score, and counts how often it is asked.
func rankByID(s *tickwire.Server) (asked *int) {
	asked = new(int)
	s.Standings(func() (standings []tickwire.Standing) {
		*asked++
		for _, p := range s.Peers() {
			standings = append(standings, tickwire.Standing{Peer: p.ID, Score: float64(p.ID)})
		}
		return standings
	})
	return asked
}

func TestEveryEndingTakesTheStandingsOnceAndTellsEveryone(t *testing.T) {
	insideTick := func(f func(*tickwire.Server)) func(*tickwire.Server) {
		return func(s *tickwire.Server) { s.World.After(ecs.Entity{}, 1, func() { f(s) }) }
	}
	end := func(s *tickwire.Server) { s.End("checkmate"); s.End("the second reason is ignored") }
	shut := func(s *tickwire.Server) { assert.NoError(t, errors.Join(s.Close(), s.Close())) }
	for name, c := range map[string]struct {
		end     func(*tickwire.Server)
		goodbye string
	}{
		"the ticks run out":   {func(*tickwire.Server) {}, "match_ended: all ticks were played"},
		"End between ticks":   {end, "match_ended: checkmate"},
		"End inside a tick":   {insideTick(end), "match_ended: checkmate"},
		"Close between ticks": {shut, "shutdown: the server was closed"},
		"Close inside a tick": {insideTick(shut), "shutdown: the server was closed"},
		"End and then Close":  {func(s *tickwire.Server) { end(s); shut(s) }, "match_ended: checkmate"},
	} {
		t.Run(name, func(t *testing.T) {
			m, w := openYardWith(t, tickwire.ServerConfig{Ticks: 20})
			asked, played := rankByID(m.Server), 0
			w.AddSystem("count", func(*ecs.World) error { played++; return nil })
			m.Await(m.Connect(yardGame(), tickwire.ClientConfig{Name: "Ada"}), m.Connect(yardGame(), tickwire.ClientConfig{Name: "Bo"}))
			_, over := m.Server.Outcome()
			require.False(t, over)
			require.NoError(t, say.Broadcast(w, 1))
			c.end(m.Server)
			m.Step(40)

			outcome, over := m.Server.Outcome()
			require.True(t, over)
			assert.Equal(t, []tickwire.Standing{{Peer: 2, Name: "Bo", Score: 2}, {Peer: 1, Name: "Ada", Score: 1}}, outcome.Standings)
			assert.Equal(t, 1, *asked)
			assert.Equal(t, played, outcome.Ticks)
			assert.Equal(t, name == "the ticks run out", played == 20)
			reason, detail, _ := strings.Cut(c.goodbye, ": ")
			assert.Equal(t, detail, outcome.Reason)
			assert.Equal(t, []string{"join 1", "join 2", "leave 1 " + reason, "leave 2 " + reason}, diaryOf(w).read())
			for _, client := range m.Clients {
				assert.Equal(t, []string{"say 1", "bye " + c.goodbye}, diaryOf(client.World).read())
			}
		})
	}
}

func TestTheEndingStopsSystemsTimersAndCallsWhileTheLinksSettle(t *testing.T) {
	m, w := openYardWith(t, tickwire.ServerConfig{Limits: tickwire.Limits{Timeout: 2 * time.Second}})
	c := m.Join()
	m.Join().Frozen = true
	m.Server.End("time")
	m.Step(1)
	for _, side := range []*ecs.World{w, c.World} {
		side.AddSystem("late", func(*ecs.World) error { return errors.New("a system ran") })
		side.After(ecs.Entity{}, 1, func() { t.Error("a timer ran") })
	}
	assert.ErrorContains(t, say.Send(c.World, 1), "the match is over")
	m.Step(30)
	_, over := m.Server.Outcome()
	assert.False(t, over, "it waits for the client that hangs")
	m.Step(35)
	_, over = m.Server.Outcome()
	assert.True(t, over, "but not for ever")
	assert.True(t, c.Converged())
}

func TestAClientThatMissedStateHasNotConverged(t *testing.T) {
	m, w := openYardWith(t, tickwire.ServerConfig{Limits: tickwire.Limits{Timeout: time.Second}})
	e := spawnCrate(w, 1)
	behind, level := m.Join(), m.Join()
	behind.Link.Down.LoseDatagrams(true)
	valueOf[Health](w, e).HP = 2
	assert.False(t, m.Finish())
	assert.False(t, behind.Converged())
	assert.True(t, level.Converged())
}

func TestAClientsCloseSendsItsLastCalls(t *testing.T) {
	for _, insideTick := range []bool{false, true} {
		m, w := openYard(t)
		c := m.Join()
		leave := func() {
			assert.NoError(t, say.Send(c.World, 1))
			c.Close()
			assert.Equal(t, insideTick, c.Disconnected() == nil)
		}
		if insideTick {
			c.World.After(ecs.Entity{}, 1, leave)
		} else {
			leave()
		}
		m.Step(4)
		c.Close()
		assert.Equal(t, []string{"join 1", "say 1", "leave 1 left"}, diaryOf(w).read())
		assert.Equal(t, []string{"bye left"}, diaryOf(c.World).read())
		assert.ErrorContains(t, say.Send(c.World, 2), "not connected")
	}
}

func TestClosingFromTheLastCallbacksIsHarmless(t *testing.T) {
	m, w := openYard(t)
	c := m.Join()
	c.OnDisconnect(func(*netsys.Disconnect) { c.Close() })
	m.Server.OnLeave(func(tickwire.Peer, *netsys.Disconnect) error { return m.Server.Close() })
	assert.True(t, m.Finish())
	assert.Equal(t, []string{"join 1", "leave 1 match_ended"}, diaryOf(w).read())
}

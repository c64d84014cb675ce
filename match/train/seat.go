package train

import (
	"fmt"
	"slices"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
	"github.com/tickwire/tickwire/internal/base/panics"
	"github.com/tickwire/tickwire/netsys"
)

// seat is one agent in an episode. Its observation, action and result point into the batch.
type seat struct {
	episode             *episode
	observation, action []float32
	result              *Result

	agent Agent
	peer  components.PeerID
	// ticked is set once the client has run the game's systems, and left once the server has let it go.
	ticked, left bool
	// earned is what Env.Reward returned last.
	earned float64
}

func (s *seat) setUp(c *tickwire.Client) error {
	s.agent, s.peer = s.episode.batch.env.NewAgent(c.World), c.ID()
	c.World.AddSystem("train.Act", func(*ecs.World) error {
		s.ticked = true
		if s.episode.nextPause == 0 {
			return nil
		}
		err := s.act()
		s.episode.fail(err)
		return err
	})
	c.OnDisconnect(func(*netsys.Disconnect) {
		if !s.finished() {
			s.episode.fail(s.observe()) // the replica despawns after this callback
			s.result.Terminated = true
		}
	})
	return nil
}

func (s *seat) finished() bool { return s.result.Terminated || s.result.Truncated }

func (s *seat) joining() bool { return !s.ticked && !s.finished() }

func (s *seat) act() (err error) {
	defer panics.Catch[ecs.PanicError](&err)
	return s.agent.Act(s.action)
}

func (s *seat) observe() (err error) {
	defer panics.Catch[ecs.PanicError](&err)
	return observe(s.agent, s.observation)
}

// collectReward adds what the agent has earned since the last tick. What it had before its first
// action is no reward.
func (s *seat) collectReward(begun bool) error {
	if s.left {
		return nil
	}
	earned := s.episode.batch.env.Reward(s.episode.server.World, s.peer)
	if begun {
		s.result.Reward += float32(earned - s.earned)
	}
	s.earned = earned
	if !finite(float32(earned)) || !finite(s.result.Reward) {
		return fmt.Errorf("the game made the reward of peer %d %v: it must be finite", s.peer, earned)
	}
	return nil
}

// score takes standings that are sorted, best first.
func (s *seat) score(standings []tickwire.Standing) {
	own := slices.IndexFunc(standings, func(t tickwire.Standing) bool { return t.Peer == s.peer })
	if own < 0 {
		return
	}
	s.result.Scored, s.result.Score = true, standings[own].Score
	if rival := slices.IndexFunc(standings, func(t tickwire.Standing) bool { return t.Peer != s.peer }); rival >= 0 {
		s.result.Lead = s.result.Score - standings[rival].Score
	}
}

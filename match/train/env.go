package train

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tickwire/tickwire"
	"github.com/tickwire/tickwire/components"
	"github.com/tickwire/tickwire/ecs"
)

// These limits are far above what a policy can learn from. More is an error.
const (
	maxObservation = 1 << 20
	maxAction      = 1 << 10
	maxOptions     = 1 << 16
	maxRepeat      = 1 << 10
)

// Env is a game as a learner sees it. Matches run at once, so its functions must keep their state
// in the [Agent] or in the world.
type Env struct {
	// Name is kept in policy files. Change it when an observation or an action changes its meaning,
	// and the old policies are refused.
	Name string
	// Observations is how many numbers an agent observes.
	Observations int
	// Choices makes actions discrete. An action has a whole number for each entry, from 0 to below it.
	Choices []int
	// Axes makes actions continuous: so many numbers from -1 to 1. Set either Choices or Axes.
	Axes int
	// NewAgent makes the agent of one client's world. It runs after Game.Client.
	NewAgent func(client *ecs.World) Agent
	// Reward returns all that a peer has earned so far, such as its score. A step's reward is the
	// change. Only training calls it, in each tick while the peer is in the match, and on the
	// server's world, so it may know what the agent cannot see.
	Reward func(server *ecs.World, peer components.PeerID) float64
}

// Agent joins a policy to one client's world. Its entities may be missing from that world.
type Agent interface {
	// Observe fills an observation, which starts as zeros, with finite numbers. It runs between two
	// ticks, before each action, and may run more often. Most learners do best with numbers from about -1 to 1.
	Observe(observation []float32)
	// Act sets inputs and makes calls. It runs as a system, in each of the client's ticks while the action
	// is held. The action is within the environment's Choices or Axes, and must not be changed.
	Act(action []float32) error
}

// spaces is what a policy must agree with, as files and programs have it in JSON.
type spaces struct {
	Game         string `json:"game"`
	Env          string `json:"env"`
	Observations int    `json:"observations"`
	Choices      []int  `json:"choices"`
	Axes         int    `json:"axes"`
}

func (e Env) spaces(game tickwire.Game) spaces {
	return spaces{game.Schema.Game(), e.Name, e.Observations, append([]int{}, e.Choices...), e.Axes}
}

func (e Env) actionSize() int { return len(e.Choices) + e.Axes }

func (e Env) check() error {
	switch {
	case e.Name == "" || e.NewAgent == nil || e.Reward == nil:
		return errors.New("train: an Env needs a Name, a NewAgent and a Reward")
	case e.Observations < 1 || e.Observations > maxObservation:
		return fmt.Errorf("train: Env.Observations is %d: it must be from 1 to %d", e.Observations, maxObservation)
	case e.Axes < 0 || (e.Axes > 0) == (len(e.Choices) > 0) || e.actionSize() > maxAction:
		return fmt.Errorf("train: the Env has %d Choices and %d Axes: give it from 1 to %d of one, and none of the other", len(e.Choices), e.Axes, maxAction)
	case slices.ContainsFunc(e.Choices, func(options int) bool { return options < 1 || options > maxOptions }):
		return fmt.Errorf("train: Env.Choices is %v: each must be from 1 to %d", e.Choices, maxOptions)
	}
	return nil
}

func (e Env) checkAction(action []float32) error {
	if len(action) != e.actionSize() {
		return fmt.Errorf("the action has %d numbers, not %d", len(action), e.actionSize())
	}
	for i, x := range action {
		switch {
		case e.Axes > 0 && !(x >= -1 && x <= 1):
			return fmt.Errorf("action[%d] is %v: it must be from -1 to 1", i, x)
		case e.Axes == 0 && !(x >= 0 && x < float32(e.Choices[i]) && x == float32(int(x))):
			return fmt.Errorf("action[%d] is %v: it must be a whole number from 0 to %d", i, x, e.Choices[i]-1)
		}
	}
	return nil
}

func checkRepeat(repeat int) error {
	if repeat < 1 || repeat > maxRepeat {
		return fmt.Errorf("repeat is %d: it must be from 1 to %d ticks", repeat, maxRepeat)
	}
	return nil
}

// observe refuses a number that would silently ruin a policy's weights.
func observe(agent Agent, observation []float32) error {
	clear(observation)
	agent.Observe(observation)
	if i := slices.IndexFunc(observation, func(x float32) bool { return !finite(x) }); i >= 0 {
		return fmt.Errorf("the game made observation[%d] %v: it must be finite", i, observation[i])
	}
	return nil
}

func finite(x float32) bool { return x >= -math.MaxFloat32 && x <= math.MaxFloat32 }
